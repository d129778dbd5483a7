/** What a dump of a cluster holds, though nobody wrote it. */
import { valueAt } from '../model/collections';
import { annotationOf, groupKindOf, isFromCluster, type KubeObject, nameOf } from '../model/object';
import { controllerOf } from '../model/workload';
import type { FieldChange } from './diff';
import { LAST_APPLIED } from './secrets';

const SERVER_METADATA = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];

/** Keys of labels and annotations that controllers and tools add. */
const ADDED_KEYS = [
  /^(?:deployment|pv|batch)\.kubernetes\.io\//,
  /^volume\.(?:beta\.)?kubernetes\.io\/(?:storage-provisioner|storage-resizer|selected-node)$/,
  /^kubectl\.kubernetes\.io\/(?:last-applied-configuration|restartedAt)$/,
  /^openshift\.io\/(?:sa\.scc\.|scc$|requester$|host\.generated$|internal-registry-)/,
  /^(?:deprecated\.daemonset\.template\.generation|controller-uid|job-name)$/,
  /^argocd\.argoproj\.io\/tracking-id$|^meta\.helm\.sh\//,
];

const CA_BUNDLE = /\.caBundle$/;

/** Fields that the cluster assigns where a manifest leaves them out. */
const ASSIGNED = new Map([
  ['/Service', /^spec\.(?:clusterIPs?|ipFamilies|ipFamilyPolicy|healthCheckNodePort|ports\.nodePort)$/],
  ['/PersistentVolumeClaim', /^spec\.(?:volumeName|storageClassName)$/],
  ['/PersistentVolume', /^spec\.claimRef\b/],
  ['/Namespace', /^spec\.finalizers$/],
  ['/ServiceAccount', /^secrets$/],
  ['/Pod', /^spec\.(?:nodeName|priority|preemptionPolicy)$/],
  ['batch/Job', /^spec\.selector\b/],
  ['admissionregistration.k8s.io/MutatingWebhookConfiguration', CA_BUNDLE],
  ['admissionregistration.k8s.io/ValidatingWebhookConfiguration', CA_BUNDLE],
  ['apiextensions.k8s.io/CustomResourceDefinition', /^spec\.conversion\..*\.caBundle$/],
  ['apiregistration.k8s.io/APIService', CA_BUNDLE],
  ['route.openshift.io/Route', /^spec\.host$/],
]);

/** A dump may have been stripped of its uids, so what only the cluster writes counts too. */
function isDumped(object: KubeObject): boolean {
  return (
    isFromCluster(object) ||
    Boolean(object.metadata?.resourceVersion) ||
    (object.kind === 'Service' && valueAt(object, ['spec', 'clusterIPs']) !== undefined) ||
    (object.kind === 'PersistentVolumeClaim' && /^pvc-[\da-f-]+$/.test(String(valueAt(object, ['spec', 'volumeName']))))
  );
}

function wasApplied(fields: readonly string[], object: KubeObject): boolean {
  try {
    return valueAt(JSON.parse(annotationOf(object, LAST_APPLIED) ?? '{}'), fields) !== undefined;
  } catch {
    return false;
  }
}

/** Without the metadata that the server writes, whatever a manifest says. */
export function withoutServerMetadata(object: KubeObject): KubeObject {
  const { metadata } = object;
  if (!metadata || !SERVER_METADATA.some((field) => Object.hasOwn(metadata, field))) return object;
  const fields = Object.entries(metadata).filter(([field]) => !SERVER_METADATA.includes(field));
  return { ...object, metadata: Object.fromEntries(fields) };
}

/** Whether the cluster put this into `object`, which is the side that has it. */
export function isSetByCluster({ fields, before, after, item }: FieldChange, object: KubeObject): boolean {
  if (!isDumped(object) || wasApplied(fields, object)) return false;
  const [parent, field = ''] = fields.slice(-2);
  if ((parent === 'labels' || parent === 'annotations') && ADDED_KEYS.some((key) => key.test(field))) return true;
  const path = fields.join('.');
  if (path === 'metadata.finalizers' || path === 'metadata.ownerReferences') return true;
  // A Job with no labels gets those of its pods.
  if (object.kind === 'Job' && path === `metadata.labels.${field}`)
    return valueAt(object, ['spec', 'template', ...fields]) === (before ?? after);
  if (path === 'rules') return object.aggregationRule !== undefined;
  if (path === 'imagePullSecrets') return /-dockercfg-\w+$/.test(item ?? '');
  if (object.kind === 'Pod' && ['volumes', 'volumeMounts', 'tolerations'].includes(field)) {
    const name = valueAt(before ?? after, [field === 'tolerations' ? 'key' : 'name']);
    return /^kube-api-access-|^node\.kubernetes\.io\/(?:not-ready|unreachable)$/.test(String(name));
  }
  return ASSIGNED.get(groupKindOf(object))?.test(path) ?? false;
}

const IN_EVERY_NAMESPACE = [
  'ServiceAccount/default',
  'ConfigMap/kube-root-ca.crt',
  'ConfigMap/openshift-service-ca.crt',
];

/** Whether a controller made the object, so that no manifest would have it. */
export function isMadeByCluster(object: KubeObject): boolean {
  if (!isFromCluster(object)) return false;
  return (
    (Array.isArray(object.metadata?.ownerReferences) && controllerOf(object) !== undefined) ||
    IN_EVERY_NAMESPACE.includes(`${object.kind}/${nameOf(object)}`) ||
    object.metadata?.labels?.['endpoints.kubernetes.io/managed-by'] !== undefined
  );
}
