/** Which changes a long plan must still spell out, and which it gives up first. */
import { groupOf, type KubeObject } from '../model/object';
import { isCrd } from '../model/scope';
import { isSkipped } from '../model/sync-options';
import type { Importance } from './change';
import { isInSchema } from './crd';
import type { FieldChange } from './diff';

/** All that these say decides who may do what, where traffic goes, or what becomes of data. */
const CRITICAL_GROUP =
  /^(?:rbac\.authorization|admissionregistration|apiregistration|storage|(?:gateway\.)?networking)\.k8s\.io$|^(?:policy|autoscaling|argoproj\.io|(?:security|route)\.openshift\.io)$/;
const CRITICAL_KINDS = [
  'Service',
  'Secret',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'ResourceQuota',
  'LimitRange',
];

const CRITICAL_FIELD =
  /^(?:apiVersion|image|version|replicas|paused|suspend|schedule|command|args|resources|\w*[sS]elector|affinity|tolerations|priorityClassName|(?:s|updateS)trategy|securityContext|host(?:Network|PID|IPC|Path|Port)|(?:s|automountS)erviceAccount\w*|storage\w*|retention\w*|\w*RetentionPolicy|conversion|finalizers)$/;

/** Labels and annotations that only say which release an object is from. */
const RELEASE_KEY = /(?:^|[/.-])(?:version|chart|revision|commit)$|checksum|hash/i;
/** Those that controllers act on. */
const CONTROLLER_KEY =
  /(?<!\bapp\.)(?:kubernetes\.io|k8s\.io|argoproj\.io|openshift\.io|istio\.io|cert-manager\.io)\/|^helm\.sh\/(?!chart$)/;

export function importanceOf({ fields, before, after, form }: FieldChange, object: KubeObject): Importance | undefined {
  if (isCrd(object) && isInSchema(fields)) return 'detail';
  // Somebody has to apply it by hand.
  if (isSkipped(object)) return 'high';
  const [parent, key = ''] = fields.slice(-2);
  if (/metadata$/i.test(fields.at(-3) ?? '') && (parent === 'labels' || parent === 'annotations')) {
    if (CONTROLLER_KEY.test(key) || (parent === 'labels' && after == null)) return 'high';
    return RELEASE_KEY.test(key) ? 'low' : undefined;
  }
  if (CRITICAL_GROUP.test(groupOf(object)) || CRITICAL_KINDS.includes(object.kind)) return 'high';
  const isRemoval = after == null && form !== 'order';
  const isSwitch = typeof before === 'boolean' || typeof after === 'boolean';
  return isRemoval || isSwitch || fields.some((field) => CRITICAL_FIELD.test(field)) ? 'high' : undefined;
}
