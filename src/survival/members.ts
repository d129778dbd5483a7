/** Turns a cluster's workloads and Pods into the pod sets that an event acts on. */
import { valueAt, valuesAt } from '../model/collections';
import type { PodSpec } from '../model/kubernetes.generated';
import type { KubeObject } from '../model/object';
import {
  groupPods,
  isGuardPod,
  isMirrorPod,
  isPendingDaemonPod,
  ordinalOf,
  type PodGroup,
  podSpecOf,
} from '../model/running-pods';
import { controllerOf, isTransient, type Workload } from '../model/workload';
import { requestsOf } from '../placement/demands';
import type { ClusterNode } from '../placement/nodes';
import type { Placement } from '../placement/placement';
import { PodSet } from '../placement/pod-set';
import { firstOrdinalOf } from '../placement/pod-volumes';
import type { ClusterSnapshot } from '../placement/snapshot';

export interface Member {
  readonly podSet: PodSet;
  /** False for what only the inventory knows of. That takes room and can hold up a drain, but is not judged. */
  readonly isOwn: boolean;
  /** A pod that goes is replaced. */
  readonly isRecreated: boolean;
  /** A drain moves its pods. */
  readonly isEvicted: boolean;
  /** By ordinal, the nodes that its pods are known to be on. */
  readonly known: readonly (ClusterNode | undefined)[];
  /** The ordinals of pods that are not ready. Their replacements are taken to be no better. */
  readonly unready: ReadonlySet<number>;
}

function isUnready(pod: KubeObject | undefined): boolean {
  return valuesAt(pod, ['status', 'conditions', '*']).some(
    ([condition]) => valueAt(condition, ['type']) === 'Ready' && valueAt(condition, ['status']) !== 'True',
  );
}

function nodeOf(pod: KubeObject | undefined, { nodes }: ClusterSnapshot): ClusterNode | undefined {
  return pod && nodes.named(podSpecOf(pod).nodeName);
}

function stateOf(
  pods: readonly (KubeObject | undefined)[],
  snapshot: ClusterSnapshot,
): Pick<Member, 'known' | 'unready'> {
  const known = Array.from(pods, (pod) => nodeOf(pod, snapshot));
  return { known, unready: new Set([...known.keys()].filter((at) => known[at] && isUnready(pods[at]))) };
}

/** Admission may add containers to a pod, so what runs may ask for more than its template. */
function withLargestRequests(template: PodSpec, pods: readonly KubeObject[]): PodSpec {
  return pods.map(podSpecOf).reduce((largest, { containers, initContainers, resources, overhead }) => {
    const requests = requestsOf(largest);
    const asRun = { ...template, containers, initContainers, resources, overhead };
    return [...requestsOf(asRun)].some(([name, amount]) => amount > (requests.get(name) ?? 0)) ? asRun : largest;
  }, template);
}

function memberOf(workload: Workload, pods: readonly KubeObject[], snapshot: ClusterSnapshot): Member {
  const { kind } = workload;
  const byOrdinal: (KubeObject | undefined)[] = kind === 'StatefulSet' ? [] : [...pods];
  for (const pod of kind === 'StatefulSet' ? pods : []) {
    const ordinal = ordinalOf(pod) - firstOrdinalOf(workload);
    byOrdinal[ordinal >= 0 && ordinal < workload.replicas ? ordinal : Math.max(workload.replicas, byOrdinal.length)] =
      pod;
  }
  const replicas = Math.max(workload.replicas, byOrdinal.length);
  const asRun = pods.length > 0 ? { ...workload, replicas, pod: withLargestRequests(workload.pod, pods) } : workload;
  const isDaemon = kind === 'DaemonSet';
  const boundTo = isDaemon && pods.length > 0 ? pods.flatMap((pod) => nodeOf(pod, snapshot) ?? []) : undefined;
  return {
    podSet: new PodSet(asRun, snapshot, { boundTo }),
    isOwn: true,
    isRecreated: kind !== 'Pod',
    isEvicted: !isDaemon,
    ...stateOf(isDaemon ? [] : byOrdinal, snapshot),
  };
}

function memberOfGroup({ workload, pods }: PodGroup, isOwn: boolean, snapshot: ClusterSnapshot): Member {
  const first = pods[0] as KubeObject;
  const isEvicted = workload.kind !== 'DaemonSet' && !isMirrorPod(first);
  const boundTo =
    isEvicted || isPendingDaemonPod(first) ? undefined : pods.flatMap((pod) => nodeOf(pod, snapshot) ?? []);
  return {
    podSet: new PodSet(workload, snapshot, { pods, boundTo }),
    // These belong to one node, and are meant to go with it.
    isOwn: isOwn && !isPendingDaemonPod(first) && !isMirrorPod(first) && !isGuardPod(first),
    isRecreated: controllerOf(first) !== undefined || isGuardPod(first),
    isEvicted,
    ...stateOf(isEvicted ? pods : [], snapshot),
    // An inventory is too old to tell.
    ...(!isOwn && { unready: new Set<number>() }),
  };
}

export function membersOf({ workloads, livePods, snapshot, limits }: Placement): Member[] {
  const ofWorkload = (workload: Workload): Member => {
    const pods = livePods.owned.get(workload) ?? [];
    const member = memberOf(workload, pods, snapshot);
    const limit = limits.limitOf(workload);
    if (limit && limit.pods < member.podSet.wanted)
      member.podSet.doubt ??= `pods of it are refused, because ${limit.reason}`;
    // Pods that run show that admission lets them through.
    if (pods.length === 0) member.podSet.doubt ??= limits.doubtOf(workload);
    return member;
  };
  const isRunningPod = ({ kind, pod }: Workload): boolean => kind === 'Pod' && Boolean(pod.nodeName);
  const lasting = (pods: readonly KubeObject[]): PodGroup[] =>
    groupPods(pods).filter(({ workload }) => !isTransient(workload));
  const given = [...livePods.unowned, ...workloads.filter(isRunningPod).map(({ object }) => object)];
  // These take the first room that an event frees on their nodes.
  const waiting = workloads.flatMap((workload) => livePods.owned.get(workload)?.filter(isPendingDaemonPod) ?? []);
  return [
    ...workloads.filter((workload) => !isTransient(workload) && !isRunningPod(workload)).map(ofWorkload),
    ...lasting([...given, ...waiting]).map((group) => memberOfGroup(group, true, snapshot)),
    ...lasting(livePods.others).map((group) => memberOfGroup(group, false, snapshot)),
  ];
}
