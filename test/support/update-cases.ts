/** For each kind, updates that the API server refuses and look-alikes that it allows. `plan` must agree, and so must the real server. */
import { daemonSet, deployment, edited, job, object, POD, workload } from './objects';

const cluster = (apiVersion, kind, fields, name = 'subject') => object(apiVersion, kind, name, fields, {});
const storage = (size) => ({ accessModes: ['ReadWriteOnce'], resources: { requests: { storage: size } } });
const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' };
const labelled = (each) => edited(each, 'spec.template.metadata.labels.tier', 'web');
const IMAGE = ['spec.template.spec.containers.0.image', 'example.com/main:2'];
const SELECTOR = ['spec.selector.matchLabels.tier', 'web'];
const controller = (before) => ({
  before: labelled(before),
  refused: [SELECTOR],
  allowed: [['spec.template.metadata.labels.tier', 'api'], IMAGE],
});
const binding = (before) => ({
  before,
  refused: [['roleRef.name', 'edit']],
  allowed: [
    ['roleRef.apiGroup', undefined],
    ['subjects', [{ kind: 'User', name: 'a' }]],
  ],
});
const volume = (source, ...refused) => ({
  before: cluster('v1', 'PersistentVolume', {
    spec: { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], ...source },
  }),
  refused,
  allowed: [['spec.capacity.storage', '2Gi']],
});
const onNode = (name) => ({
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'host', operator: 'In', values: [name] }] }] },
});
const indexed = job('subject', {}, { completionMode: 'Indexed', completions: 2, parallelism: 3 });

const CASES = [
  controller(deployment('subject', 0)),
  controller(daemonSet('subject')),
  controller(workload('ReplicaSet', 'subject', {}, { replicas: 0 })),
  {
    before: labelled(
      workload(
        'StatefulSet',
        'subject',
        {},
        { replicas: 0, serviceName: 'a', volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: storage('1Gi') }] },
      ),
    ),
    refused: [
      SELECTOR,
      ['spec.serviceName', 'b'],
      ['spec.podManagementPolicy', 'Parallel'],
      ['spec.volumeClaimTemplates.0.spec', storage('2Gi')],
    ],
    allowed: [
      IMAGE,
      ['spec.podManagementPolicy', 'OrderedReady'],
      ['spec.volumeClaimTemplates.0.spec', storage('1024Mi')],
      ['spec.volumeClaimTemplates.0.spec.volumeMode', 'Filesystem'],
      ['spec.revisionHistoryLimit', 3],
    ],
  },
  {
    before: job('subject', {}, { completions: 1 }),
    refused: [
      IMAGE,
      ['spec.completions', 2],
      ['spec.completionMode', 'Indexed'],
      ['spec.template.spec.nodeSelector', { a: 'b' }],
      ['spec.managedBy', 'example.com/other'],
      [
        'spec.podFailurePolicy',
        { rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] }] },
      ],
      ['spec.selector', { matchLabels: { a: 'b' } }],
    ],
    allowed: [
      ['spec.parallelism', 2],
      ['spec.backoffLimit', 1],
      ['spec.template.spec.containers.0.imagePullPolicy', 'IfNotPresent'],
    ],
  },
  {
    before: job('subject', {}, { suspend: true }),
    refused: [IMAGE],
    allowed: [['spec.template.spec.nodeSelector', { a: 'b' }]],
  },
  {
    before: indexed,
    refused: [
      ['spec.completions', 4],
      ['spec.backoffLimitPerIndex', 1],
      ['spec.successPolicy', { rules: [{ succeededCount: 1 }] }],
    ],
    allowed: [['spec.completions', 3]],
  },
  {
    before: object('v1', 'Pod', 'subject', {
      spec: { ...POD, automountServiceAccountToken: false, activeDeadlineSeconds: 600 },
    }),
    refused: [
      ['spec.containers.0.args', ['a']],
      ['spec.activeDeadlineSeconds', 900],
    ],
    allowed: [
      ['spec.containers.0.image', 'example.com/main:2'],
      ['spec.activeDeadlineSeconds', 300],
    ],
  },
  {
    before: object('v1', 'Service', 'subject', { spec: { ports: [{ port: 80 }] } }),
    refused: [['spec.clusterIP', 'None']],
    allowed: [
      ['spec.selector', { a: 'b' }],
      ['spec.type', 'NodePort'],
    ],
  },
  {
    before: object('v1', 'Service', 'subject', {
      spec: { clusterIP: 'None', selector: { a: 'b' }, ports: [{ port: 80 }] },
    }),
    refused: [['spec.clusterIP', '10.96.0.9']],
    allowed: [['spec.clusterIP', undefined]],
  },
  {
    before: object('v1', 'ConfigMap', 'subject', { immutable: true, data: { a: '1' } }),
    refused: [
      ['data.a', '2'],
      ['immutable', false],
      ['binaryData', { b: 'AA==' }],
    ],
    allowed: [['metadata.labels', { a: 'b' }]],
  },
  {
    before: object('v1', 'ConfigMap', 'subject', { data: { a: '1' } }),
    refused: [],
    allowed: [
      ['data.a', '2'],
      ['immutable', true],
    ],
  },
  {
    before: object('v1', 'Secret', 'subject', { immutable: true, stringData: { a: '1' } }),
    refused: [['stringData.a', '2']],
    allowed: [['data', { a: 'MQ==' }]],
  },
  {
    before: object('v1', 'Secret', 'subject', { stringData: { a: '1' } }),
    refused: [['type', 'example.com/other']],
    allowed: [
      ['type', 'Opaque'],
      ['stringData.a', '2'],
    ],
  },
  {
    before: object('v1', 'PersistentVolumeClaim', 'subject', {
      spec: { ...storage('2Gi'), storageClassName: 'a', volumeName: 'a' },
    }),
    refused: [
      ['spec.storageClassName', 'b'],
      ['spec.volumeName', 'b'],
      ['spec.accessModes', ['ReadWriteMany']],
      ['spec.volumeMode', 'Block'],
      ['spec.selector', { matchLabels: { a: 'b' } }],
      ['spec.dataSource', { kind: 'PersistentVolumeClaim', name: 'b' }],
      ['spec.dataSourceRef', { kind: 'PersistentVolumeClaim', name: 'b' }],
      ['spec.resources.requests.storage', '1Gi'],
    ],
    allowed: [['spec.resources.requests.storage', '2048Mi']],
  },
  {
    before: object('v1', 'PersistentVolumeClaim', 'subject', { spec: storage('1Gi') }),
    refused: [],
    allowed: [['spec.storageClassName', 'a']],
  },
  volume({ hostPath: { path: '/a' } }, ['spec.hostPath.path', '/b'], ['spec.volumeMode', 'Block']),
  volume({ nfs: { server: 'a', path: '/a' } }, ['spec.nfs.server', 'b']),
  volume(
    { local: { path: '/a' }, nodeAffinity: onNode('a') },
    ['spec.local.path', '/b'],
    ['spec.nodeAffinity', onNode('b')],
  ),
  volume({ iscsi: { targetPortal: 'a', iqn: 'iqn.2001-04.com.example:a', lun: 0 } }, ['spec.iscsi.lun', 1]),
  volume({ fc: { wwids: ['a'] } }, ['spec.fc.wwids', ['b']]),
  volume(
    { csi: { driver: 'a', volumeHandle: 'a' } },
    ['spec.csi.driver', 'b'],
    ['spec.csi.volumeHandle', 'b'],
    ['spec.csi.fsType', 'xfs'],
    ['spec.csi.volumeAttributes', { a: 'b' }],
  ),
  {
    before: object('v1', 'ResourceQuota', 'subject', { spec: { hard: { pods: '99' }, scopes: ['BestEffort'] } }),
    refused: [['spec.scopes', ['Terminating']]],
    allowed: [['spec.hard.pods', '98']],
  },
  binding(object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'subject', { roleRef })),
  binding(cluster('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', { roleRef })),
  {
    before: cluster('storage.k8s.io/v1', 'StorageClass', { provisioner: 'a' }),
    refused: [
      ['provisioner', 'b'],
      ['parameters', { a: 'b' }],
      ['reclaimPolicy', 'Retain'],
      ['volumeBindingMode', 'WaitForFirstConsumer'],
    ],
    allowed: [
      ['reclaimPolicy', 'Delete'],
      ['allowVolumeExpansion', true],
    ],
  },
  {
    before: cluster('storage.k8s.io/v1', 'CSIDriver', { spec: {} }),
    refused: [
      ['spec.attachRequired', false],
      ['spec.volumeLifecycleModes', ['Ephemeral']],
    ],
    allowed: [
      ['spec.attachRequired', true],
      ['spec.volumeLifecycleModes', ['Persistent']],
      ['spec.storageCapacity', true],
    ],
  },
  {
    before: cluster('scheduling.k8s.io/v1', 'PriorityClass', { value: 1 }),
    refused: [
      ['value', 2],
      ['preemptionPolicy', 'Never'],
    ],
    allowed: [['description', 'a']],
  },
  {
    before: cluster('node.k8s.io/v1', 'RuntimeClass', { handler: 'a' }),
    refused: [['handler', 'b']],
    allowed: [['scheduling', { nodeSelector: { a: 'b' } }]],
  },
  {
    before: cluster('networking.k8s.io/v1', 'IngressClass', { spec: { controller: 'example.com/a' } }),
    refused: [['spec.controller', 'example.com/b']],
    allowed: [['spec.parameters', { kind: 'A', name: 'a' }]],
  },
  {
    before: cluster(
      'apiextensions.k8s.io/v1',
      'CustomResourceDefinition',
      {
        spec: {
          group: 'example.com',
          scope: 'Cluster',
          names: { kind: 'Thing', plural: 'things' },
          versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
        },
      },
      'things.example.com',
    ),
    refused: [
      ['spec.scope', 'Namespaced'],
      ['spec.names.kind', 'Other'],
    ],
    allowed: [['spec.names.shortNames', ['th']]],
  },
];

export const UPDATE_CASES = CASES.map(({ before, refused, allowed }) => ({
  before,
  updates: [...refused, ...allowed].map(([path, value], index) => ({
    path,
    after: edited(before, path, value),
    isRefused: index < refused.length,
  })),
}));
