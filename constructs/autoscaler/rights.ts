import type { AutoscalerOptions } from '../../src/model/autoscaler/options';
import { type ClusterFacts, isAtLeast } from '../../src/model/cluster';
import type { PolicyRule } from '../../src/model/kubernetes.generated';
import { allow, READ } from '../support/rbac';

/** One of the autoscaler's own resources, whose status it writes. */
const ownResource = (resource: string): PolicyRule =>
  allow([...READ, 'patch', 'update'], 'autoscaling.x-k8s.io', [resource, `${resource}/status`]);

function clusterApiRules(): PolicyRule[] {
  const scalable = ['machinedeployments', 'machinepools', 'machinesets'];
  return [
    allow([...READ, 'update'], 'cluster.x-k8s.io', [...scalable, 'machines'].sort()),
    allow(
      ['get', 'patch', 'update'],
      'cluster.x-k8s.io',
      scalable.map((resource) => `${resource}/scale`),
    ),
    // It learns the size of a group at zero from its machine template, whose kind each provider names.
    allow(READ, 'infrastructure.cluster.x-k8s.io', ['*']),
  ];
}

function capacityBufferRules(cluster: ClusterFacts): PolicyRule[] {
  return [
    ownResource('capacitybuffers'),
    allow(READ, 'apps', ['deployments']),
    allow(READ, '', ['podtemplates', ...(isAtLeast(cluster, 35) ? ['resourcequotas'] : [])]),
  ];
}

export function clusterRules(options: AutoscalerOptions, cluster: ClusterFacts): PolicyRule[] {
  const hasBuffers = options.capacityBufferControllerEnabled || options.capacityBufferPodInjectionEnabled;
  return [
    allow(READ, '', [
      'namespaces',
      'nodes',
      'persistentvolumeclaims',
      'persistentvolumes',
      'pods',
      'replicationcontrollers',
      'services',
    ]),
    allow(READ, 'apps', ['daemonsets', 'replicasets', 'statefulsets']),
    allow(READ, 'batch', ['jobs']),
    allow(READ, 'policy', ['poddisruptionbudgets']),
    allow(READ, 'storage.k8s.io', [
      'csidrivers',
      'csinodes',
      'csistoragecapacities',
      'storageclasses',
      'volumeattachments',
    ]),
    allow(READ, 'resource.k8s.io', ['deviceclasses', 'resourceclaims', 'resourceslices']),
    allow(['update'], '', ['nodes', 'pods/status']),
    allow(['create'], '', ['pods/eviction']),
    allow(['create', 'patch'], '', ['events']),
    ...(options.cloudProvider === 'clusterapi' ? clusterApiRules() : []),
    ...(options.enableProvisioningRequests
      ? [allow(READ, '', ['podtemplates']), ownResource('provisioningrequests')]
      : []),
    ...(hasBuffers ? capacityBufferRules(cluster) : []),
    ...(options.capacityQuotasEnabled ? [ownResource('capacityquotas')] : []),
  ];
}

export function namespaceRules({ statusConfigMapName, leaderElectResourceName }: AutoscalerOptions): PolicyRule[] {
  return [
    allow(['create', 'list', 'watch'], '', ['configmaps']),
    allow(['delete', 'get', 'update'], '', ['configmaps'], [statusConfigMapName ?? 'cluster-autoscaler-status']),
    allow(['create'], 'coordination.k8s.io', ['leases']),
    allow(['get', 'update'], 'coordination.k8s.io', ['leases'], [leaderElectResourceName ?? 'cluster-autoscaler']),
  ];
}
