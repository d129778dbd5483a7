import { valueAt } from './collections';
import type { Container, PodSpec, PodTemplateSpec } from './kubernetes.generated';
import { groupOf, type KubeObject, type Labels, nameOf, namespaceOf, readLabels, specOf } from './object';

const TEMPLATE = ['spec', 'template'] as const;

/** For each kind that runs pods: its API group, and where its pod template is. */
const WORKLOAD_KINDS = new Map<string, readonly [group: string, templatePath: readonly string[]]>([
  ['Deployment', ['apps', TEMPLATE]],
  ['StatefulSet', ['apps', TEMPLATE]],
  ['DaemonSet', ['apps', TEMPLATE]],
  ['ReplicaSet', ['apps', TEMPLATE]],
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
  /** The most that a HorizontalPodAutoscaler may scale it to. */
  readonly maxReplicas: number;
}

interface AutoscalerSpec {
  readonly scaleTargetRef: { readonly kind: string; readonly name: string };
  readonly minReplicas: number;
  readonly maxReplicas: number;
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

function declaredReplicas(object: KubeObject, templatePath: readonly string[]): number | undefined {
  if (object.kind !== 'Job' && object.kind !== 'CronJob') return specOf<{ replicas: number }>(object).replicas;
  const job = valueAt(object, templatePath.slice(0, -1)) as { parallelism?: number; completions?: number };
  return Math.min(job.parallelism ?? 1, job.completions ?? Infinity);
}

export function workloadOf(object: KubeObject, autoscaler?: Partial<AutoscalerSpec>): Workload | undefined {
  const templatePath = templatePathOf(object);
  const template = templatePath && (valueAt(object, templatePath) as PodTemplateSpec | undefined);
  if (!templatePath || !Array.isArray(template?.spec?.containers)) return undefined;
  const replicas = declaredReplicas(object, templatePath) ?? autoscaler?.minReplicas ?? 1;
  return {
    object,
    kind: object.kind,
    namespace: namespaceOf(object),
    name: nameOf(object),
    templatePath,
    podLabels: readLabels(template.metadata?.labels),
    pod: template.spec,
    replicas,
    maxReplicas: Math.max(replicas, autoscaler?.maxReplicas ?? 0),
  };
}

/** A dump of a live cluster also holds what controllers made of the workloads, and pods that have ended. */
function isDerived(object: KubeObject): boolean {
  const phase = valueAt(object, ['status', 'phase']);
  const owners = object.metadata?.ownerReferences;
  return (
    phase === 'Succeeded' ||
    phase === 'Failed' ||
    Boolean(owners?.some((owner) => owner.controller && WORKLOAD_KINDS.has(owner.kind)))
  );
}

export function workloadsOf(objects: readonly KubeObject[]): Workload[] {
  const autoscalers = new Map<string, Partial<AutoscalerSpec>>();
  for (const object of objects) {
    if (object.kind !== 'HorizontalPodAutoscaler') continue;
    const spec = specOf<AutoscalerSpec>(object);
    autoscalers.set(`${spec.scaleTargetRef?.kind}/${namespaceOf(object)}/${spec.scaleTargetRef?.name}`, spec);
  }
  return objects
    .filter((object) => templatePathOf(object) && !isDerived(object))
    .flatMap(
      (object) => workloadOf(object, autoscalers.get(`${object.kind}/${namespaceOf(object)}/${nameOf(object)}`)) ?? [],
    );
}
