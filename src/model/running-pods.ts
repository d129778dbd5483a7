/** The Pods of a dump, and the workloads that they stand for. */
import { compareText, groupBy } from './collections';
import { HOSTNAME, PER_POD_LABEL, REVISION_LABELS } from './keys';
import type { PodSpec } from './kubernetes.generated';
import { isKind, type KubeObject, type Labels, nameOf, namespaceOf, readLabels, specOf } from './object';
import { containersOf, controllerOf, hasEnded, isTestHook, type Workload, workloadKey } from './workload';

/** Like pods of one controller, as a workload. Its `pod` is what a replacement would be. */
export interface PodGroup {
  readonly workload: Workload;
  readonly pods: readonly KubeObject[];
}

/** The kinds that name their children by adding one part to their own name. */
const PARENT_KINDS: Readonly<Record<string, readonly string[]>> = {
  ReplicaSet: ['Deployment', 'Rollout'],
  ReplicationController: ['DeploymentConfig'],
  Job: ['CronJob'],
};

export function isLivePod(object: KubeObject): boolean {
  return (
    isKind(object, '', 'Pod') &&
    Array.isArray(podSpecOf(object).containers) &&
    !hasEnded(object) &&
    !isTestHook(object) &&
    !object.metadata?.deletionTimestamp
  );
}

/** Whether it holds room for longer than an inventory is kept. */
export function isLastingPod(object: KubeObject): boolean {
  return isLivePod(object) && Boolean(podSpecOf(object).nodeName) && controllerOf(object)?.kind !== 'Job';
}

export function podSpecOf(pod: KubeObject): PodSpec {
  return specOf<PodSpec>(pod) as PodSpec;
}

/** The workloads that a pod may belong to, the nearest first. */
function ownersOf(pod: KubeObject): { kind: string; name: string }[] {
  const controller = controllerOf(pod);
  if (!controller || controller.kind === 'Node') return [{ kind: 'Pod', name: nameOf(pod) }];
  const name = controller.name.replace(/-[^-]+$/, '');
  return [controller, ...(PARENT_KINDS[controller.kind] ?? []).map((kind) => ({ kind, name }))];
}

/** Gives the workload that a pod belongs to, if it is one of these. */
export function ownerFinder(workloads: readonly Workload[]): (pod: KubeObject) => Workload | undefined {
  const byKey = new Map(workloads.map((workload) => [workloadKey(workload.namespace, workload), workload]));
  return (pod) =>
    [{ kind: 'Pod', name: nameOf(pod) }, ...ownersOf(pod)]
      .map((owner) => byKey.get(workloadKey(namespaceOf(pod), owner)))
      .find(Boolean);
}

/** The workload that a person would name, which a pod's labels tell. */
export function topOwnerOf(pod: KubeObject): { kind: string; name: string } {
  const owners = ownersOf(pod);
  const labels = readLabels(pod.metadata?.labels);
  return owners.findLast(({ kind }, index) => index === 0 || (REVISION_LABELS[kind] ?? '') in labels) as {
    kind: string;
    name: string;
  };
}

export function isPendingDaemonPod(pod: KubeObject): boolean {
  return controllerOf(pod)?.kind === 'DaemonSet' && !podSpecOf(pod).nodeName;
}

/** The kubelet runs it from a file, so no drain moves it. */
export function isMirrorPod(pod: KubeObject): boolean {
  return controllerOf(pod)?.kind === 'Node';
}

/** OpenShift's operators keep one on each master, for a budget to count, and make it again when the node is back. */
export function isGuardPod(pod: KubeObject): boolean {
  return pod.metadata?.labels?.app === 'guard' && namespaceOf(pod).startsWith('openshift-') && !controllerOf(pod);
}

/** NaN if the name ends in no number. */
export function ordinalOf(pod: KubeObject): number {
  return Number(/-(\d+)$/.exec(nameOf(pod))?.[1]);
}

function sharedLabelsOf(pod: KubeObject): Labels {
  const labels = Object.entries(readLabels(pod.metadata?.labels)).filter(([key]) => !PER_POD_LABEL.test(key));
  return Object.fromEntries(labels);
}

function replacementOf(pod: KubeObject, kind: string): PodSpec {
  const { nodeName = '', ...spec } = podSpecOf(pod);
  if (isGuardPod(pod)) return { ...spec, nodeSelector: { [HOSTNAME]: nodeName } };
  // Each pod of a DaemonSet is tied to its own node, which matters only while it waits for it.
  return kind === 'DaemonSet' && nodeName ? { ...spec, affinity: { ...spec.affinity, nodeAffinity: undefined } } : spec;
}

export function groupPods(pods: readonly KubeObject[]): PodGroup[] {
  const alike = groupBy(pods, (pod) =>
    JSON.stringify([
      workloadKey(namespaceOf(pod), topOwnerOf(pod)),
      isPendingDaemonPod(pod) && nameOf(pod),
      sharedLabelsOf(pod),
      containersOf(podSpecOf(pod)).map(({ resources }) => resources),
    ]),
  );
  return Array.from(alike.values(), (members) => {
    const [first] = members.sort(
      (left, right) => ordinalOf(left) - ordinalOf(right) || compareText(nameOf(left), nameOf(right)),
    );
    const { kind, name } = topOwnerOf(first);
    const namespace = namespaceOf(first);
    const workload: Workload = {
      object: kind === 'Pod' ? first : { apiVersion: '', kind, metadata: { name, namespace } },
      kind,
      namespace,
      name,
      templatePath: [],
      podLabels: sharedLabelsOf(first),
      pod: replacementOf(first, kind),
      replicas: members.length,
      maxReplicas: members.length,
    };
    return { workload, pods: members };
  });
}
