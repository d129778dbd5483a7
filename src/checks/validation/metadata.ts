import type { ObjectMeta } from '../../model/kubernetes.generated';
import {
  dnsLabel,
  dnsSubdomain,
  dnsSubdomainUpTo,
  labelKey,
  pathSegment,
  type Syntax,
  serviceName,
} from '../../model/names';
import { type FieldPath, groupKindOf, groupOf, type KubeObject } from '../../model/object';
import { inspectLabels, inspectSyntax, type Report } from '../../model/problem';

const MAX_ANNOTATION_BYTES = 262_144;

const NAME_SYNTAX = new Map<string, Syntax>([
  ['/Namespace', dnsLabel],
  ['/Service', serviceName],
  ['apps/StatefulSet', dnsLabel],
  ['batch/CronJob', dnsSubdomainUpTo(52)],
  ['batch/Job', dnsSubdomainUpTo(63)],
  ...['/Event', 'networking.k8s.io/IPAddress', 'policy/PodDisruptionBudget', 'storage.k8s.io/CSIDriver'].map(
    (kind) => [kind, pathSegment] as const,
  ),
]);

/** Groups that allow names such as `system:reader`. */
const FREE_NAMES =
  /^(?:(?:apiregistration|certificates|rbac\.authorization)\.k8s\.io|(?:authorization|image|oauth|user)\.openshift\.io)$/;

export function inspectLabelsAndAnnotations(metadata: ObjectMeta | undefined, path: FieldPath, report: Report): void {
  if (metadata?.labels) inspectLabels(metadata.labels, [...path, 'labels'], report);
  let bytes = 0;
  for (const key in metadata?.annotations) {
    if (!labelKey.accepts(key.toLowerCase()))
      report([...path, 'annotations', key], `is not a valid key: it must be ${labelKey.expected}`);
    bytes += key.length + Buffer.byteLength(metadata.annotations[key] ?? '');
  }
  if (bytes > MAX_ANNOTATION_BYTES)
    report([...path, 'annotations'], `hold ${bytes} bytes, and the limit is ${MAX_ANNOTATION_BYTES}`);
}

export function inspectMetadata(object: KubeObject, report: Report): void {
  const { name, generateName, namespace } = object.metadata ?? {};
  if (name) {
    const syntax =
      NAME_SYNTAX.get(groupKindOf(object)) ?? (FREE_NAMES.test(groupOf(object)) ? pathSegment : dnsSubdomain);
    inspectSyntax(name, syntax, ['metadata', 'name'], report);
  } else if (!generateName) report(['metadata', 'name'], 'is required');
  if (namespace) inspectSyntax(namespace, dnsLabel, ['metadata', 'namespace'], report);
  inspectLabelsAndAnnotations(object.metadata, ['metadata'], report);
}
