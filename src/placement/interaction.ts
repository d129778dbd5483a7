import { remember, sum } from '../model/collections';
import type { Bounds } from './bounds';
import type { ClusterNode } from './nodes';
import type { PodSet } from './pod-set';
import { relatedTo } from './relations';
import { Scheduler } from './scheduler';
import { type Allowance, Search, type State } from './search';

const MAX_MEMBERS = 16;
const MAX_PODS = 48;
const MAX_NODES = 1000;

/** Workloads that bear on one another. No other workload changes what can happen to them. */
export interface Group {
  readonly members: readonly PodSet[];
  /** Those that bear on them, and are on their nodes from the start. */
  readonly fixed: readonly PodSet[];
}

/** A group, with every way in which its first scheduling can end. */
export interface Interaction extends Group {
  readonly search: Search;
  readonly ends: readonly State[];
  readonly allowance: Allowance;
}

/** Those that can take room that `own` might need. */
function* competitorsOf(own: PodSet, bounds: Bounds, withoutPreemption = false): Iterable<PodSet> {
  const contention = bounds.contentionOf(own, withoutPreemption ? -Infinity : undefined);
  const safeSlots = contention.safeSlots(own);
  // Twice the replicas, since the old and the new pods of a rollout may share a node.
  const needed = own.isDaemon ? 1 : 2 * own.wanted;
  const tight = own.eligible.filter((node) => safeSlots(node) < Math.min(needed, own.slotsAt(node)));
  const isTight = new Set<ClusterNode>(tight);
  // Pods of lower priority matter too: a pod preempts them only if it fits nowhere else.
  for (const other of tight.length > 0 ? bounds.podSets : []) {
    if (other.eligible.some((node) => isTight.has(node))) yield other;
  }
}

/** Those that may preempt its pods, each with those that can leave it no other way. */
function* preemptorsOf(own: PodSet, bounds: Bounds, preemptors: readonly PodSet[]): Iterable<PodSet> {
  for (const other of preemptors) {
    if (bounds.isSettled(other) || !other.canPreempt(own) || !other.reach.overlaps(own.reach)) continue;
    yield other;
    yield* competitorsOf(other, bounds, true);
  }
}

/**
 * Undefined if the group is too large to search, or depends on something that is not modelled. `preemptors` are those
 * that may find no node without preempting.
 */
export function groupAround(
  starts: readonly PodSet[],
  bounds: Bounds,
  preemptors: readonly PodSet[],
): Group | undefined {
  const members = new Set(starts);
  const fixed = new Set<PodSet>();
  for (const member of members) {
    if (member.missingEvidence || member.eligible.length > MAX_NODES) return undefined;
    for (const other of relatedTo(bounds.relationsOf(member))) (other.boundTo ? fixed : members).add(other);
    for (const others of [competitorsOf(member, bounds), preemptorsOf(member, bounds, preemptors)]) {
      for (const other of others) {
        (bounds.isSettled(other) && !members.has(other) ? fixed : members).add(other);
        if (members.size > MAX_MEMBERS) return undefined;
      }
    }
  }
  const all = [...members];
  // Where a preempted pod's controller sends the next one is not followed.
  const preemptsFixed = [...fixed].some((other) => other.boundTo && all.some((member) => member.canPreempt(other)));
  if (preemptsFixed || all.length > MAX_MEMBERS || sum(all, ({ wanted }) => wanted) > MAX_PODS) return undefined;
  for (const other of fixed) if (all.some((member) => member.canPreempt(other))) members.add(other);
  const inOrder = (among: ReadonlySet<PodSet>): PodSet[] => bounds.podSets.filter((podSet) => among.has(podSet));
  return { members: inOrder(members), fixed: inOrder(fixed).filter((other) => !members.has(other)) };
}

/** A scheduler for a group alone, with the fixed pods on their nodes. */
export function schedulerFor({ members, fixed }: Group): Scheduler {
  const scheduler = new Scheduler([...members, ...fixed]);
  for (const podSet of fixed.filter(({ boundTo }) => !boundTo)) {
    for (const pod of scheduler.podsOf(podSet)) scheduler.move(pod, podSet.eligible[pod.ordinal]);
  }
  return scheduler;
}

/** Equal for equal groups. */
export function groupKeyOf({ members }: Group, bounds: Bounds): string {
  return members.map((member) => bounds.podSets.indexOf(member)).join();
}

/** Finds a workload's interaction, or undefined where it cannot be searched. */
export function interactionFinder(bounds: Bounds): (own: PodSet) => Interaction | undefined {
  const explored = new Map<string, Interaction | null>();
  const allowance = { left: 9_000_000, perSearch: 3_000_000 };
  function explore(group: Group): Interaction | null {
    const search = new Search(schedulerFor(group), group.members, allowance);
    const ends = search.endStates([search.save()], { next: (state) => search.placements(state) });
    return ends ? { ...group, search, ends, allowance } : null;
  }
  return (own) => {
    const group = groupAround([own], bounds, bounds.preemptors);
    const key = group && groupKeyOf(group, bounds);
    if (!group || (allowance.left <= 0 && !explored.has(key ?? ''))) return undefined;
    return remember(explored, key ?? '', () => explore(group)) ?? undefined;
  };
}
