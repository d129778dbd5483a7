/** What the agent remembers of its node's pods. Pure: times are passed in, in seconds. */
import { exclusiveCpus } from '../model/exclusive-cpus';
import type { ObjectMeta, PodSpec } from '../model/kubernetes.generated';
import { COMPONENT_LABEL, SENTINEL } from './settings';

interface ContainerStatus {
  readonly restartCount?: number;
  readonly state?: { readonly running?: object; readonly terminated?: object };
}

export interface ApiPod {
  readonly metadata: ObjectMeta;
  readonly spec: PodSpec;
  readonly status?: {
    readonly phase?: string;
    readonly startTime?: string;
    readonly initContainerStatuses?: readonly ContainerStatus[];
    readonly containerStatuses?: readonly ContainerStatus[];
  };
}

export interface Pod {
  readonly uid: string;
  readonly name: string;
  readonly isSentinel: boolean;
  /** The kubelet has seen it. Admitting any pod frees what the one before left behind. */
  readonly isAdmitted: boolean;
  readonly isRunning: boolean;
  readonly isTerminating: boolean;
  /** Its processes are known to have stopped. */
  readonly hasStopped: boolean;
  readonly cpus: { readonly atLeast: number; readonly atMost: number };
  readonly graceSeconds: number;
}

export interface PodView {
  readonly pods: ReadonlyMap<string, Pod>;
  /** A pod with exclusive CPUs has ended, and no pod has been admitted since. */
  readonly mayHaveLeaked: boolean;
  /** Until then, a pod that is gone from the API may still be running on its CPUs. */
  readonly forcedUntil: number;
  /** The same, for a pod that may have come and gone while the agent was not watching. */
  readonly unseenUntil: number;
  /** How many sentinels have been admitted while the agent watched. */
  readonly sentinelsAdmitted: number;
}

export const NO_PODS: PodView = {
  pods: new Map(),
  mayHaveLeaked: false,
  forcedUntil: 0,
  unseenUntil: 0,
  sentinelsAdmitted: 0,
};

/** The kubelet learns of a deletion a little late, and gives a slow preStop hook two more seconds. */
const GRACE_MARGIN_SECONDS = 10;

export function podOf({ metadata, spec, status }: ApiPod, install: { name: string; namespace: string }): Pod {
  const { labels = {} } = metadata;
  const hasEnded = status?.phase === 'Succeeded' || status?.phase === 'Failed';
  const statuses = status?.containerStatuses ?? [];
  const isAnyRunning = [...statuses, ...(status?.initContainerStatuses ?? [])].some(({ state }) => state?.running);
  const haveAllExited = statuses.length > 0 && statuses.every(({ state }) => state?.terminated);
  const isTerminating = metadata.deletionTimestamp !== undefined;
  return {
    uid: metadata.uid ?? '',
    name: metadata.name ?? '',
    isSentinel:
      metadata.namespace === install.namespace &&
      labels['app.kubernetes.io/name'] === install.name &&
      labels[COMPONENT_LABEL] === SENTINEL,
    isAdmitted: status?.startTime !== undefined,
    isRunning: status?.phase === 'Running',
    isTerminating,
    // The control plane can mark a pod Failed while it still runs. Before 1.27, a deleted pod never gets a final phase.
    hasStopped: !isAnyRunning && (hasEnded || (isTerminating && haveAllExited)),
    cpus: exclusiveCpus(spec),
    graceSeconds: Math.max(spec.terminationGracePeriodSeconds ?? 30, metadata.deletionGracePeriodSeconds ?? 0),
  };
}

const holdsCpus = (pod: Pod | undefined): boolean => pod !== undefined && pod.cpus.atMost > 0 && !pod.hasStopped;

/** A pod was added or changed, as a watch reports it. */
export function withPod(view: PodView, pod: Pod): PodView {
  const earlier = view.pods.get(pod.uid);
  const isNewlyAdmitted = pod.isAdmitted && !earlier?.isAdmitted;
  const hasJustEnded = pod.cpus.atMost > 0 && pod.hasStopped && !earlier?.hasStopped;
  // A second, forced deletion shortens the grace period in the API, and not always on the node.
  const graceSeconds = Math.max(pod.graceSeconds, earlier?.graceSeconds ?? 0);
  return {
    ...view,
    pods: new Map(view.pods).set(pod.uid, { ...pod, graceSeconds }),
    mayHaveLeaked: hasJustEnded || (view.mayHaveLeaked && !isNewlyAdmitted),
    // That admission has freed an unseen pod's CPUs already, so a nudge has nothing left to harm.
    unseenUntil: isNewlyAdmitted ? 0 : view.unseenUntil,
    sentinelsAdmitted: view.sentinelsAdmitted + Number(isNewlyAdmitted && pod.isSentinel),
  };
}

export function withoutPod(view: PodView, uid: string, now: number): PodView {
  const pod = view.pods.get(uid);
  const pods = new Map(view.pods);
  pods.delete(uid);
  if (!pod || !holdsCpus(pod)) return { ...view, pods };
  return {
    ...view,
    pods,
    mayHaveLeaked: true,
    forcedUntil: Math.max(view.forcedUntil, now + pod.graceSeconds + GRACE_MARGIN_SECONDS),
  };
}

/** Starts again from a full list, after a time in which events may have been missed. */
export function relisted(
  view: PodView,
  listed: readonly Pod[],
  now: number,
  unseenGraceSeconds: number,
  mayHaveMissedAnEnd: boolean,
): PodView {
  const present = new Set(listed.map(({ uid }) => uid));
  const pruned = [...view.pods.keys()]
    .filter((uid) => !present.has(uid))
    .reduce((next, uid) => withoutPod(next, uid, now), view);
  const updated = listed.reduce(withPod, pruned);
  return { ...updated, mayHaveLeaked: mayHaveMissedAnEnd, unseenUntil: now + unseenGraceSeconds };
}

/** Whether a fresh list shows a change to exclusive CPUs that the watch has yet to deliver. */
export function isBehind(view: PodView, listed: readonly Pod[]): boolean {
  const holders = (pods: Iterable<Pod>): string =>
    [...pods]
      .filter(holdsCpus)
      .map(({ uid }) => uid)
      .sort()
      .join();
  return holders(view.pods.values()) !== holders(listed);
}

/** How many CPUs live pods hold for themselves. A terminating pod is live. */
export function heldCpus({ pods }: PodView): { atLeast: number; atMost: number } {
  const live = [...pods.values()].filter(holdsCpus);
  return {
    atLeast: live.reduce((total, { cpus, isRunning }) => total + (isRunning ? cpus.atLeast : 0), 0),
    atMost: live.reduce((total, { cpus }) => total + cpus.atMost, 0),
  };
}

export function sentinelOf({ pods }: PodView): Pod | undefined {
  return [...pods.values()].find(({ isSentinel, isTerminating }) => isSentinel && !isTerminating);
}
