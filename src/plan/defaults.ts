import { isRecord } from '../model/collections';
import type { KubeObject } from '../model/object';
import { amountOf } from '../model/quantity';
import { containersOf, workloadOf } from '../model/workload';
import type { FieldChange } from './diff';

/** What the API server fills in, by the end of a field's path. */
const DEFAULTS: readonly (readonly [ending: RegExp, value: unknown])[] = [
  [/\.protocol$/, 'TCP'],
  [/\.volumeMode$/, 'Filesystem'],
  [/^spec\.podManagementPolicy$/, 'OrderedReady'],
  [/^spec\.completionMode$/, 'NonIndexed'],
  [/spec\.dnsPolicy$/, 'ClusterFirst'],
  [/spec\.restartPolicy$/, 'Always'],
  [/spec\.schedulerName$/, 'default-scheduler'],
  [/spec\.terminationGracePeriodSeconds$/, 30],
  [/\.terminationMessagePath$/, '/dev/termination-log'],
  [/\.terminationMessagePolicy$/, 'File'],
  [/\.defaultMode$/, 0o644],
  [/\.httpGet\.scheme$/, 'HTTP'],
  [/\.fieldRef\.apiVersion$/, 'v1'],
  [/Probe\.periodSeconds$/, 10],
  [/Probe\.failureThreshold$/, 3],
  [/Probe\.(?:timeoutSeconds|successThreshold)$/, 1],
  [/Probe\.initialDelaySeconds$/, 0],
  [/\.(?:hostNetwork|hostPID|hostIPC|readOnly|stdin|tty)$/, false],
  [/\.env\.value$/, ''],
  [/^spec\.volumeClaimTemplates\.apiVersion$/, 'v1'],
  [/^spec\.volumeClaimTemplates\.kind$/, 'PersistentVolumeClaim'],
  [/^spec\.volumeClaimTemplates\.status\.phase$/, 'Pending'],
  [/^roleRef\.apiGroup$/, 'rbac.authorization.k8s.io'],
  [/^type$/, 'Opaque'],
  [/^reclaimPolicy$/, 'Delete'],
  [/^volumeBindingMode$/, 'Immediate'],
  [/^preemptionPolicy$/, 'PreemptLowerPriority'],
  [/^spec\.attachRequired$/, true],
  [/^spec\.volumeLifecycleModes$/, 'Persistent'],
];

function defaultPullPolicy(label: string, object: KubeObject): string {
  const pod = workloadOf(object)?.pod;
  const image = (pod && containersOf(pod).find(({ name }) => label.endsWith(`[${name}].imagePullPolicy`))?.image) ?? '';
  return /:latest(?:@|$)|^(?:.*\/)?[^:@/]*$/.test(image) ? 'Always' : 'IfNotPresent';
}

/** Whether the API server stores the same either way: a default spelled out, `1000m` for `1`, `[]` for nothing. */
export function isOnlySpelling({ fields, label, before, after }: FieldChange, object: KubeObject): boolean {
  const [parent, field = ''] = fields.slice(-2);
  if (before != null && after != null) {
    return (
      (parent === 'requests' || parent === 'limits') &&
      amountOf('cpu', String(before)) === amountOf('cpu', String(after))
    );
  }
  const value = before ?? after;
  if (Array.isArray(value)) return value.length === 0;
  if (isRecord(value))
    return JSON.stringify(value) === '{}' && !/^emptyDir$|(?:label|namespace)Selector$|^selector$/.test(field);
  if (field === 'imagePullPolicy') return value === defaultPullPolicy(label, object);
  const path = fields.join('.');
  return DEFAULTS.some(([ending, standard]) => value === standard && ending.test(path));
}
