/** What a workload keeps and recovers when nodes are lost, in closed form. */
import { sum } from '../model/collections';
import type { Range } from '../placement/bounds';
import { type Area, areasTiedTo, claimKinds, topologiesOf } from '../placement/confinement';
import { LowerBounds } from '../placement/lower-bounds';
import type { ClusterNode } from '../placement/nodes';
import { UNREACHABLE } from '../placement/outage';
import type { PodSet } from '../placement/pod-set';
import type { RunningCluster } from './running-cluster';

export interface Counts {
  /** The pods that still run at the moment of the loss. */
  readonly keeps: Range;
  /** The pods that run once the scheduler has done what it can. */
  readonly recovers: Range;
}

/** Why it is not known whether a lost pod's replacement runs, if it is not. */
export function recoveryDoubt(own: PodSet): string | undefined {
  return own.missingEvidence ?? own.volumes.topologyDoubt;
}

/** Whether a replacement that fits somewhere is sure to run. */
function isReplaced(cluster: RunningCluster, own: PodSet): boolean {
  return cluster.member(own).isRecreated && !recoveryDoubt(own) && !own.tolerates(UNREACHABLE);
}

function knownNodesOf(cluster: RunningCluster, own: PodSet): ClusterNode[] | undefined {
  const known = cluster.member(own).known.filter((node) => node !== undefined);
  return known.length > 0 || cluster.isKnown ? known : undefined;
}

/** Whether a pod that has no node yet may preempt one of those that the input shows, before the event. */
function mayBeMovedFirst(cluster: RunningCluster, own: PodSet): boolean {
  const hasPending = (other: PodSet): boolean => cluster.member(other).known.filter(Boolean).length < other.wanted;
  return (
    !cluster.isKnown &&
    cluster.bounds.mayBePreempted(own) &&
    cluster.bounds.preemptors.some((other) => other.canPreempt(own) && hasPending(other))
  );
}

export function fewestKept(cluster: RunningCluster, own: PodSet, lost: ReadonlySet<ClusterNode>): number {
  const known = knownNodesOf(cluster, own);
  if (known) return mayBeMovedFirst(cluster, own) ? 0 : sum(known, (node) => Number(!lost.has(node)));
  const atRisk = [...lost].filter((node) => own.accepts(node));
  return own.usesOtherScheduler ? 0 : Math.max(0, cluster.runningBefore(own).min - cluster.bounds.mostIn(own, atRisk));
}

function keepsOf(cluster: RunningCluster, own: PodSet, lost: ReadonlySet<ClusterNode>, left: Area): Range {
  const [min, before, known] = [
    fewestKept(cluster, own, lost),
    cluster.runningBefore(own).max,
    knownNodesOf(cluster, own),
  ];
  if (known) return { min, max: mayBeMovedFirst(cluster, own) ? before : min + Math.max(0, before - known.length) };
  return { min, max: own.usesOtherScheduler ? own.wanted : Math.min(before, cluster.bounds.mostIn(own, left)) };
}

/** The areas that the pods' own volumes may tie them to, and that lose a node. */
function areasHit(own: PodSet, lost: ReadonlySet<ClusterNode>): Area[] {
  const kinds = claimKinds(own);
  return own.volumes.perPod
    .filter((_, ordinal) => kinds.indexOf(kinds[ordinal] ?? '') === ordinal)
    .flatMap((claims) => areasTiedTo(own, claims))
    .filter((area) => area.some((node) => lost.has(node)));
}

export function boundedLoss(cluster: RunningCluster, own: PodSet, lost: ReadonlySet<ClusterNode>): Counts {
  const { bounds } = cluster;
  const outage = { nodes: lost, taint: UNREACHABLE };
  const { lower, mayPreempt } = cluster.during(outage);
  if (bounds.isSettled(own)) {
    const left = sum(own.boundTo ?? own.eligible, (node) => Number(!lost.has(node)));
    return { keeps: { min: left, max: left }, recovers: { min: own.boundTo && mayPreempt(own) ? 0 : left, max: left } };
  }
  const left = own.eligible.filter((node) => !lost.has(node));
  const keeps = keepsOf(cluster, own, lost, left);
  const hit = areasHit(own, lost);
  const isStranded = hit.length > 0 && hit.every((area) => area.every((node) => lost.has(node)));
  const isComplete = cluster.runningBefore(own).min === own.wanted;

  let min = isReplaced(cluster, own) ? lower.of(own) : 0;
  if (min < own.wanted && !mayPreempt(own)) {
    // The pods that stay need no room, so only the areas that lose a node matter.
    const hasOwnVolumes = own.volumes.perPod.length > 0 && topologiesOf(own.volumes.shared).length === 0;
    const allReturn =
      hasOwnVolumes &&
      isComplete &&
      isReplaced(cluster, own) &&
      !isStranded &&
      new LowerBounds(bounds, outage).hasRoomIn(own, hit);
    min = allReturn ? own.wanted : Math.max(min, keeps.min);
  }
  const staysAsItIs = !cluster.member(own).isRecreated || (isStranded && isComplete);
  const room = own.usesOtherScheduler ? own.wanted : bounds.roomIn(own, left);
  return { keeps, recovers: { min, max: staysAsItIs ? keeps.max : Math.max(keeps.max, room) } };
}

/** Whether all its pods run again after the loss of whichever node. */
export function recoversFromAnyNode(cluster: RunningCluster, own: PodSet): boolean {
  return isReplaced(cluster, own) && cluster.during({ anyNodes: 1 }).lower.of(own) >= own.wanted;
}
