import { Construct } from 'constructs';
import { contentHash } from '../../src/model/hash';
import { APP_NAME } from '../../src/model/keys';
import type { SELinuxOptions } from '../../src/model/kubernetes.generated';
import type { KubeObject } from '../../src/model/object';
import { ExactPoolDaemonSet } from '../exact-pool/daemon-set';
import { addConfigMap, addManifest, addNamespace, CONFIG_HASH, configText } from '../support/manifest';
import { addPriorityQuota } from '../support/priority-quota';
import { checkProps, inspectIdentity } from '../support/props';
import { type Account, addServiceAccount, allow, clusterWideName } from '../support/rbac';
import { NODE_RESOURCE_TOPOLOGY_CRD, TOPOLOGY_GROUP, TOPOLOGY_RESOURCE } from './crd';
import { exporterPod, seLinuxOptionsOf } from './pod';
import { inspectExporter, type NodeGroup, type ResourceTopologyExporterProps } from './props';

function securityContextConstraints(account: Account, seLinuxOptions: SELinuxOptions): KubeObject {
  const anyId = { type: 'RunAsAny' };
  return {
    apiVersion: 'security.openshift.io/v1',
    kind: 'SecurityContextConstraints',
    metadata: { name: clusterWideName(account) },
    priority: 0,
    allowHostDirVolumePlugin: true,
    allowHostIPC: false,
    allowHostNetwork: false,
    allowHostPID: false,
    allowHostPorts: false,
    allowPrivilegedContainer: false,
    allowPrivilegeEscalation: false,
    allowedCapabilities: [],
    defaultAddCapabilities: [],
    requiredDropCapabilities: ['ALL'],
    readOnlyRootFilesystem: false,
    runAsUser: anyId,
    fsGroup: anyId,
    supplementalGroups: anyId,
    seLinuxContext: { type: 'MustRunAs', seLinuxOptions },
    seccompProfiles: ['runtime/default'],
    volumes: ['configMap', 'downwardAPI', 'emptyDir', 'hostPath', 'projected', 'secret'],
    users: [`system:serviceaccount:${account.namespace}:${account.name}`],
  };
}

function configurationOf(group: NodeGroup, { podExcludes, resourceExcludes }: ResourceTopologyExporterProps): string {
  const { topologyManagerPolicy, topologyManagerScope = 'container' } = group;
  return configText({
    // The exporter ignores either of the two without the other.
    kubelet: topologyManagerPolicy && { topologyManagerPolicy, topologyManagerScope },
    podExclude: podExcludes?.map(({ namespace, name }) => ({ namespacePattern: namespace, namePattern: name })),
    resourceExclude: resourceExcludes,
  });
}

/** The resource topology exporter: exactly one pod on each node of the chosen pools (CNF-17300). */
export class ResourceTopologyExporter extends Construct {
  constructor(scope: Construct, id: string, props: ResourceTopologyExporterProps) {
    super(scope, id);
    const { cluster, name = 'topology-exporter', namespace = 'topology-exporter' } = props;
    const account = { name, namespace };
    checkProps(this, (report) => {
      inspectIdentity(account, report);
      inspectExporter(props, report);
    });
    const isOpenShift = cluster.platform !== 'kubernetes';

    addNamespace(this, namespace, 'privileged', props);
    addPriorityQuota(this, account, 'system-node-critical', cluster);
    if (props.createCrd ?? true) addManifest(this, NODE_RESOURCE_TOPOLOGY_CRD);
    addServiceAccount(this, account, {
      // It sets its own readiness gates.
      inNamespace: [allow(['get'], '', ['pods']), allow(['update'], '', ['pods/status'])],
      clusterWide: [
        allow(['create', 'get', 'list', 'patch', 'update'], TOPOLOGY_GROUP, [TOPOLOGY_RESOURCE]),
        allow(['get', 'list', 'watch'], '', ['nodes']),
      ],
    });
    if (isOpenShift) addManifest(this, securityContextConstraints(account, seLinuxOptionsOf(props)));

    for (const group of props.nodeGroups) {
      const groupName = `${name}-${String(group.poolName).replaceAll('.', '-')}`;
      const configuration = configurationOf(group, props);
      addConfigMap(this, namespace, groupName, { 'config.yaml': configuration });
      new ExactPoolDaemonSet(this, groupName, {
        cluster,
        pool: group.poolName,
        name: groupName,
        namespace,
        selectorLabels: { [APP_NAME]: name, 'app.kubernetes.io/component': group.poolName },
        podAnnotations: {
          [CONFIG_HASH]: contentHash(configuration),
          ...(isOpenShift && { 'openshift.io/required-scc': clusterWideName(account) }),
        },
        pod: exporterPod(group, props, { serviceAccount: name, configMap: groupName }),
      });
    }
  }
}
