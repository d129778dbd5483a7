import { valueAt } from '../model/collections';
import { groupKindOf, type KubeObject } from '../model/object';
import { amountOf } from '../model/quantity';
import type { FieldChange } from './diff';

/** Whether the API server refuses a change. `path` is the dotted path without list items. */
type Refuses = (path: string, change: FieldChange, before: KubeObject, after: KubeObject) => boolean;

const isUnder = (path: string, roots: string): boolean =>
  roots.split(' ').some((root) => path === root || path.startsWith(`${root}.`));
const under =
  (roots: string): Refuses =>
  (path) =>
    isUnder(path, roots);
const spec = (object: KubeObject, field: string): unknown => valueAt(object, ['spec', field]);

const frozenData: Refuses = (path, _, before) =>
  before.immutable === true && isUnder(path, 'data binaryData stringData immutable');

const job: Refuses = (path, _, before, after) => {
  if (isUnder(path, 'spec.template')) {
    // A Job that has been suspended from the start may still be told where to run.
    const steering =
      'spec.template.metadata spec.template.spec.nodeSelector spec.template.spec.tolerations spec.template.spec.affinity.nodeAffinity spec.template.spec.schedulingGates';
    return !(spec(before, 'suspend') === true && isUnder(path, steering));
  }
  if (path === 'spec.completions')
    return !(spec(before, 'completionMode') === 'Indexed' && spec(after, 'completions') === spec(after, 'parallelism'));
  return isUnder(
    path,
    'spec.selector spec.completionMode spec.podFailurePolicy spec.successPolicy spec.backoffLimitPerIndex spec.managedBy',
  );
};

const pod: Refuses = (path, { before, after }) => {
  if (!path.startsWith('spec.') || /^spec\.(?:c|initC)ontainers\.image$/.test(path)) return false;
  if (path === 'spec.tolerations') return before != null;
  if (path === 'spec.schedulingGates') return after != null;
  if (path === 'spec.activeDeadlineSeconds') return before != null && !(Number(after ?? Infinity) <= Number(before));
  return path !== 'spec.tolerations.tolerationSeconds';
};

const claim: Refuses = (path, { before, after }) => {
  if (path === 'spec.resources.requests.storage')
    return amountOf('storage', String(after)) < amountOf('storage', String(before));
  // These two may be set once.
  if (path === 'spec.storageClassName' || path === 'spec.volumeName') return before != null;
  return isUnder(path, 'spec.accessModes spec.volumeMode spec.selector spec.dataSource spec.dataSourceRef');
};

/** An address that the manifest leaves out is kept by the server. */
const service: Refuses = (path, { after }, ...versions) =>
  path === 'spec.clusterIP' && Boolean(after) && versions.every((version) => spec(version, 'type') !== 'ExternalName');

const RULES = new Map<string, Refuses>([
  ['apps/Deployment', under('spec.selector')],
  ['apps/DaemonSet', under('spec.selector')],
  ['apps/ReplicaSet', under('spec.selector')],
  ['apps/StatefulSet', under('spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy')],
  ['batch/Job', job],
  ['/Pod', pod],
  ['/Service', service],
  ['/ConfigMap', frozenData],
  ['/Secret', (path, ...rest) => path === 'type' || frozenData(path, ...rest)],
  ['/PersistentVolumeClaim', claim],
  [
    '/PersistentVolume',
    (path, _, before) =>
      isUnder(
        path,
        'spec.volumeMode spec.csi.driver spec.csi.volumeHandle spec.csi.volumeAttributes spec.csi.fsType spec.hostPath spec.local spec.nfs spec.iscsi spec.fc',
      ) ||
      (isUnder(path, 'spec.nodeAffinity') && spec(before, 'nodeAffinity') !== undefined),
  ],
  ['/ResourceQuota', under('spec.scopes')],
  ['rbac.authorization.k8s.io/RoleBinding', under('roleRef')],
  ['rbac.authorization.k8s.io/ClusterRoleBinding', under('roleRef')],
  ['storage.k8s.io/StorageClass', under('provisioner parameters reclaimPolicy volumeBindingMode')],
  ['storage.k8s.io/CSIDriver', under('spec.attachRequired spec.volumeLifecycleModes')],
  ['scheduling.k8s.io/PriorityClass', under('value preemptionPolicy')],
  ['node.k8s.io/RuntimeClass', under('handler')],
  ['networking.k8s.io/IngressClass', under('spec.controller')],
  ['apiextensions.k8s.io/CustomResourceDefinition', under('spec.scope spec.names.kind')],
]);

export const KINDS_WITH_IMMUTABLE_FIELDS: readonly string[] = [...RULES.keys()];

export function isImmutable(change: FieldChange, before: KubeObject, after: KubeObject): boolean {
  return RULES.get(groupKindOf(after))?.(change.fields.join('.'), change, before, after) ?? false;
}
