import { CLAIM, claimTemplatesOf } from '../model/claims';
import { gather } from '../model/collections';
import type { ConfigMapProjection, Container, PodSpec, Volume } from '../model/kubernetes.generated';
import { type FieldPath, nameOf } from '../model/object';
import { containersOf, type Workload } from '../model/workload';
import type { Reference } from './reference';

export const SERVICE_ACCOUNT = '/ServiceAccount';
export const CONFIG_MAP = '/ConfigMap';
export const SECRET = '/Secret';

export function accountNameOf(pod: PodSpec): string {
  return pod.serviceAccountName || pod.serviceAccount || 'default';
}

export function accountReferenceOf({ object, namespace, pod, templatePath }: Workload): Reference {
  const field = [...templatePath, 'spec', pod.serviceAccountName ? 'serviceAccountName' : 'serviceAccount'];
  return { from: object, field, groupKind: SERVICE_ACCOUNT, name: accountNameOf(pod), namespace };
}

interface Source extends ConfigMapProjection {
  readonly key?: string;
}

type Note = (groupKind: string, source: Source | undefined, path: FieldPath, isUnmounted?: boolean) => void;

function noteEnvironment({ env, envFrom }: Container, path: FieldPath, note: Note): void {
  envFrom?.forEach(({ configMapRef, secretRef }, index) => {
    note(CONFIG_MAP, configMapRef, [...path, 'envFrom', index, 'configMapRef']);
    note(SECRET, secretRef, [...path, 'envFrom', index, 'secretRef']);
  });
  env?.forEach(({ valueFrom }, index) => {
    if (!valueFrom) return;
    note(CONFIG_MAP, valueFrom.configMapKeyRef, [...path, 'env', index, 'valueFrom', 'configMapKeyRef']);
    note(SECRET, valueFrom.secretKeyRef, [...path, 'env', index, 'valueFrom', 'secretKeyRef']);
  });
}

/** The kubelet sets up only the volumes that are mounted, but the scheduler waits for every claim. */
function noteVolume(volume: Volume, path: FieldPath, isUnmounted: boolean, note: Note): void {
  const { configMap, secret, projected, persistentVolumeClaim: claim } = volume;
  if (claim) note(CLAIM, { name: claim.claimName }, [...path, 'persistentVolumeClaim']);
  if (configMap) note(CONFIG_MAP, configMap, [...path, 'configMap'], isUnmounted);
  if (secret) note(SECRET, { ...secret, name: secret.secretName }, [...path, 'secret'], isUnmounted);
  projected?.sources?.forEach((source, index) => {
    note(CONFIG_MAP, source.configMap, [...path, 'projected', 'sources', index, 'configMap'], isUnmounted);
    note(SECRET, source.secret, [...path, 'projected', 'sources', index, 'secret'], isUnmounted);
  });
}

/** What must exist before a workload's pods can start. */
export function podReferencesOf(workload: Workload): Reference[] {
  const { object: from, namespace, pod, templatePath } = workload;
  const found = accountNameOf(pod) === 'default' ? [] : [accountReferenceOf(workload)];
  const note: Note = (groupKind, source, path, isUnmounted) => {
    if (!source?.name) return;
    const field = [...templatePath, 'spec', ...path];
    const slack = source.optional ? 'optional' : isUnmounted ? 'unmounted' : undefined;
    for (const { key } of source.items?.length ? source.items : [source])
      found.push({ from, field, groupKind, name: source.name, namespace, key, slack });
  };
  for (const list of ['initContainers', 'containers'] as const) {
    pod[list]?.forEach((container, index) => {
      if (container.env || container.envFrom) noteEnvironment(container, [list, index], note);
    });
  }
  if (pod.volumes) {
    const mounted = new Set(
      gather(containersOf(pod), ({ volumeMounts }) => volumeMounts?.map(({ name }) => name) ?? []),
    );
    const replaced = claimTemplatesOf(from).map(nameOf);
    pod.volumes.forEach((volume, index) => {
      if (!replaced.includes(volume.name)) noteVolume(volume, ['volumes', index], !mounted.has(volume.name), note);
    });
  }
  for (const [field, groupKind] of [
    ['priorityClassName', 'scheduling.k8s.io/PriorityClass'],
    ['runtimeClassName', 'node.k8s.io/RuntimeClass'],
  ] as const) {
    const name = pod[field];
    if (name) found.push({ from, field: [...templatePath, 'spec', field], groupKind, name });
  }
  return found;
}
