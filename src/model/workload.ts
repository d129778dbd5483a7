import { valueAt } from './collections';
import { HELM_HOOK } from './keys';
import type { Container, PodSpec, PodTemplateSpec } from './kubernetes.generated';
import { annotationOf, groupOf, type KubeObject, type Labels, nameOf, namespaceOf, readLabels, specOf } from './object';
import { hookOf } from './sync-options';

const TEMPLATE = ['spec', 'template'] as const;

/** For each kind that runs pods: its API group, and where its pod template is. */
const WORKLOAD_KINDS = new Map<string, readonly [group: string, templatePath: readonly string[]]>([
  ['Deployment', ['apps', TEMPLATE]],
  ['StatefulSet', ['apps', TEMPLATE]],
  ['DaemonSet', ['apps', TEMPLATE]],
  ['ReplicaSet', ['apps', TEMPLATE]],
  ['ReplicationController', ['', TEMPLATE]],
  ['DeploymentConfig', ['apps.openshift.io', TEMPLATE]],
  ['Rollout', ['argoproj.io', TEMPLATE]],
  ['Job', ['batch', TEMPLATE]],
  ['CronJob', ['batch', ['spec', 'jobTemplate', ...TEMPLATE]]],
  ['Pod', ['', []]],
]);

/** An object that runs pods. */
export interface Workload {
  readonly object: KubeObject;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly templatePath: readonly string[];
  readonly podLabels: Labels;
  readonly pod: PodSpec;
  /** How many pods it wants at once. A DaemonSet's number depends on the nodes, and is 1 here. */
  readonly replicas: number;
  /** The most that an autoscaler may scale it to. */
  readonly maxReplicas: number;
}

interface ReplicaLimits {
  readonly min: number;
  readonly max: number;
}

/** A HorizontalPodAutoscaler's, or that of a ScaledObject, for which KEDA makes one. */
interface AutoscalerSpec {
  readonly scaleTargetRef: Partial<Reference>;
  readonly minReplicas: number;
  readonly maxReplicas: number;
  readonly minReplicaCount: number;
  readonly maxReplicaCount: number;
}

interface Reference {
  readonly kind: string;
  readonly name: string;
}

export function workloadKey(namespace: string, { kind, name }: Partial<Reference>): string {
  return `${kind}/${namespace}/${name}`;
}

export function controllerOf({ metadata }: KubeObject): Reference | undefined {
  return metadata?.ownerReferences?.find(({ controller }) => controller);
}

export function hasEnded(object: KubeObject): boolean {
  const phase = valueAt(object, ['status', 'phase']);
  return phase === 'Succeeded' || phase === 'Failed';
}

export function templatePathOf(object: KubeObject): readonly string[] | undefined {
  const [group, path] = WORKLOAD_KINDS.get(object.kind) ?? [];
  return group !== undefined && group === groupOf(object) ? path : undefined;
}

export function containersOf(pod: PodSpec): readonly Container[] {
  return pod.initContainers ? [...pod.initContainers, ...pod.containers] : pod.containers;
}

export function runsToCompletion({ kind }: Workload): boolean {
  return kind === 'Job' || kind === 'CronJob';
}

/** Its pods end by themselves, so it takes no lasting room. */
export function isTransient(workload: Workload): boolean {
  const { kind, object, pod } = workload;
  return (
    runsToCompletion(workload) ||
    (kind === 'Pod' && (hookOf(object) !== undefined || (pod.restartPolicy || 'Always') !== 'Always'))
  );
}

function declaredReplicas(object: KubeObject, templatePath: readonly string[]): number | undefined {
  if (object.kind !== 'Job' && object.kind !== 'CronJob') return specOf<{ replicas: number }>(object).replicas;
  const job = valueAt(object, templatePath.slice(0, -1)) as { parallelism?: number; completions?: number };
  return Math.min(job.parallelism ?? 1, job.completions ?? Infinity);
}

/** `source` holds the pod template. It is another object for a Rollout with a `workloadRef`. */
export function workloadOf(object: KubeObject, limits?: ReplicaLimits, source = object): Workload | undefined {
  const templatePath = templatePathOf(object);
  const template = templatePath && (valueAt(source, templatePath) as PodTemplateSpec | undefined);
  if (!templatePath || !Array.isArray(template?.spec?.containers)) return undefined;
  const declared = declaredReplicas(object, templatePath) ?? 1;
  // An autoscaler leaves alone what has been scaled to zero.
  const replicas = declared === 0 ? 0 : Math.max(declared, limits?.min ?? 0);
  return {
    object,
    kind: object.kind,
    namespace: namespaceOf(object),
    name: nameOf(object),
    templatePath,
    podLabels: readLabels(template.metadata?.labels),
    pod: template.spec,
    replicas,
    maxReplicas: Math.max(replicas, limits?.max ?? 0),
  };
}

/** Only `helm test` makes these. */
export function isTestHook(object: KubeObject): boolean {
  const phases = annotationOf(object, HELM_HOOK)?.split(',');
  return phases?.every((phase) => /^test(?:-success|-failure)?$/.test(phase.trim())) ?? false;
}

function replicaLimitsIn(objects: readonly KubeObject[]): Map<string, ReplicaLimits> {
  const limits = new Map<string, ReplicaLimits>();
  for (const object of objects) {
    if (object.kind !== 'HorizontalPodAutoscaler' && object.kind !== 'ScaledObject') continue;
    const spec = specOf<AutoscalerSpec>(object);
    limits.set(workloadKey(namespaceOf(object), { kind: 'Deployment', ...spec.scaleTargetRef }), {
      min: Number(spec.minReplicas ?? spec.minReplicaCount) || 0,
      max: Number(spec.maxReplicas ?? spec.maxReplicaCount) || 0,
    });
  }
  return limits;
}

export function workloadsOf(objects: readonly KubeObject[]): Workload[] {
  const limits = replicaLimitsIn(objects);
  const keyOf = (object: KubeObject): string =>
    workloadKey(namespaceOf(object), { kind: object.kind, name: nameOf(object) });
  const candidates = objects.filter((object) => templatePathOf(object) && !hasEnded(object) && !isTestHook(object));
  let byKey: Map<string, KubeObject> | undefined;
  const find = (from: KubeObject, reference: Reference | undefined): KubeObject | undefined => {
    if (!reference) return undefined;
    byKey ??= new Map(candidates.map((object) => [keyOf(object), object]));
    return byKey.get(workloadKey(namespaceOf(from), reference));
  };
  // A dump of a live cluster also holds what controllers made of the workloads.
  const isDerived = (object: KubeObject): boolean => {
    const controller = controllerOf(object);
    return object.kind === 'Pod' ? WORKLOAD_KINDS.has(controller?.kind ?? '') : find(object, controller) !== undefined;
  };
  return candidates.flatMap((object) => {
    if (isDerived(object)) return [];
    const source = find(object, specOf<{ workloadRef: Reference }>(object).workloadRef);
    return workloadOf(object, limits.size > 0 ? limits.get(keyOf(object)) : undefined, source) ?? [];
  });
}
