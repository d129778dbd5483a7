import type { Construct } from 'constructs';
import { OS } from '../../src/model/keys';
import type { PodSpec } from '../../src/model/kubernetes.generated';
import { minorOf } from '../../src/model/version';
import { spreadDeployment } from '../scheduling/replicas';
import { addManifest, addNamespace } from '../support/manifest';
import { harden } from '../support/pod';
import { addPriorityQuota } from '../support/priority-quota';
import { checkProps, inspectIdentity, onBehalfOf } from '../support/props';
import { addServiceAccount } from '../support/rbac';
import { autoscalerArgs } from './args';
import type { ClusterAutoscalerProps } from './props';
import { clusterRules, namespaceRules } from './rights';

const PORT = 8085;

/** Renders the Deployment and its RBAC, and returns their namespace. */
export function addSelfManagedAutoscaler(
  scope: Construct,
  { cluster, options = {}, deployment = {} }: ClusterAutoscalerProps,
): string {
  const { name = 'fleet-autoscaler', namespace = options.namespace ?? 'fleet-autoscaler' } = deployment;
  checkProps(scope, (report) => {
    inspectIdentity({ name, namespace }, report);
    if (!options.cloudProvider)
      report(['options', 'cloudProvider'], 'is required, such as "aws": the autoscaler would assume gce');
    if (options.cloudProvider === 'openshift')
      report(['options', 'cloudProvider'], 'cannot be "openshift" in the upstream image');
    if (options.cloudProvider === 'aws' && !options.nodes?.length && !options.nodeGroupAutoDiscovery?.length) {
      report(['options'], 'must give nodes or nodeGroupAutoDiscovery, or there is nothing to scale');
    }
    if ((options.namespace ?? namespace) !== namespace)
      report(['options', 'namespace'], `must be "${namespace}", where its rights are`);
  });
  // The flag does not follow the pod, and decides where the lease and both ConfigMaps are.
  const args = onBehalfOf(scope, () =>
    autoscalerArgs({ ...options, namespace }, cluster.kubernetesVersion, deployment.extraArgs),
  );
  const pod: PodSpec = {
    serviceAccountName: name,
    priorityClassName: 'system-cluster-critical',
    ...deployment.pod,
    nodeSelector: { [OS]: 'linux', ...deployment.pod?.nodeSelector },
    containers: [
      {
        name: 'cluster-autoscaler',
        image:
          deployment.image ??
          `registry.k8s.io/autoscaling/cluster-autoscaler:v1.${minorOf(cluster.kubernetesVersion)}.0`,
        // The image has no entry point.
        command: ['/cluster-autoscaler'],
        args,
        ports: [{ name: 'http', containerPort: Number(options.address?.split(':').at(-1) ?? PORT) }],
        livenessProbe: { httpGet: { path: '/health-check', port: 'http' } },
        resources: { requests: { cpu: '100m', memory: '600Mi' } },
        ...deployment.container,
      },
    ],
  };
  addNamespace(scope, namespace, 'restricted', { cluster, createNamespace: deployment.createNamespace });
  addPriorityQuota(scope, { name, namespace }, 'system-cluster-critical', cluster);
  addServiceAccount(
    scope,
    { name, namespace, annotations: deployment.serviceAccountAnnotations },
    { inNamespace: namespaceRules(options), clusterWide: clusterRules(options, cluster) },
  );
  const podAnnotations = { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' };
  addManifest(scope, spreadDeployment({ name, namespace, pod, podAnnotations }, harden({ pod }, cluster), 1));
  return namespace;
}
