/** What a workload keeps and recovers when nodes are lost, in closed form. */
import { groupBy, sum } from '../model/collections';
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

export function keepsOf(cluster: RunningCluster, own: PodSet, lost: ReadonlySet<ClusterNode>): Range {
  const before = cluster.runningBefore(own);
  const known = cluster.member(own).known.filter((node) => node !== undefined);
  if (known.length > 0 || cluster.isKnown) {
    const kept = sum(known, (node) => Number(!lost.has(node)));
    return { min: kept, max: kept + Math.max(0, before.max - known.length) };
  }
  if (own.usesOtherScheduler) return { min: 0, max: own.wanted };
  const nodes = groupBy(own.eligible, (node) => lost.has(node));
  const mostIn = (isLost: boolean): number => cluster.bounds.mostIn(own, nodes.get(isLost) ?? []);
  return { min: Math.max(0, before.min - mostIn(true)), max: Math.min(before.max, mostIn(false)) };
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
  if (bounds.isSettled(own)) {
    const left = sum(own.boundTo ?? own.eligible, (node) => Number(!lost.has(node)));
    return { keeps: { min: left, max: left }, recovers: { min: left, max: left } };
  }
  const outage = { nodes: lost, taint: UNREACHABLE };
  const { lower, mayPreempt } = cluster.during(outage);
  const keeps = keepsOf(cluster, own, lost);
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
  const room = own.usesOtherScheduler
    ? own.wanted
    : bounds.roomIn(
        own,
        own.eligible.filter((node) => !lost.has(node)),
      );
  return { keeps, recovers: { min, max: staysAsItIs ? keeps.max : Math.max(keeps.max, room) } };
}

/** Whether all its pods run again after the loss of whichever node. */
export function recoversFromAnyNode(cluster: RunningCluster, own: PodSet): boolean {
  return isReplaced(cluster, own) && cluster.during({ anyNodes: 1 }).lower.of(own) >= own.wanted;
}
