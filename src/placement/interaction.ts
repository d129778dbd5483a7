import { remember, sum } from '../model/collections';
import type { Bounds } from './bounds';
import type { PodSet } from './pod-set';
import { type Allowance, countIn, Search, type State, WORK_PER_CLUSTER } from './search';

const MAX_MEMBERS = 16;
const MAX_PODS = 48;
const MAX_NODES = 1000;

/** Workloads that bear on one another, with every way in which their first scheduling can end. */
export interface Interaction {
  readonly members: readonly PodSet[];
  readonly ends: readonly State[];
  readonly allowance: Allowance;
}

function* influencesOn(own: PodSet, bounds: Bounds): Iterable<PodSet> {
  const { rivals, providers, counted } = bounds.relationsOf(own);
  for (const related of [...rivals.values(), providers, ...counted.values()]) yield* related;
  const contention = bounds.contentionOf(own);
  const safeSlots = contention.safeSlots(own);
  // Twice the replicas, since the old and the new pods of a rollout may share a node.
  const needed = own.isDaemon ? 1 : 2 * own.wanted;
  const tight = own.eligible.filter((node) => safeSlots(node) < Math.min(needed, own.slotsAt(node)));
  for (const other of tight.length > 0 ? contention.members : []) {
    if (other.reach.overlaps(own.reach) && tight.some((node) => other.reach.has(node))) yield other;
  }
}

function membersAround(start: PodSet, bounds: Bounds): PodSet[] | undefined {
  const members = new Set([start]);
  for (const member of members) {
    if (member.boundTo) continue;
    if (member !== start && member.doubt) return undefined;
    for (const other of influencesOn(member, bounds)) if (members.add(other).size > MAX_MEMBERS) return undefined;
  }
  return sum([...members], ({ wanted }) => wanted) > MAX_PODS
    ? undefined
    : bounds.podSets.filter((podSet) => members.has(podSet));
}

/** The states that follow when one pending pod of any of the members gets a node. */
export function pendingPlacements(search: Search, state: State, members: readonly PodSet[]): State[] {
  return members.flatMap((member) => (countIn(state, member) < member.wanted ? search.placements(state, member) : []));
}

/** Finds a workload's interaction, or undefined where it is too large to search. */
export function interactionFinder(bounds: Bounds): (own: PodSet) => Interaction | undefined {
  const explored = new Map<string, Interaction | null>();
  const allowance = { left: WORK_PER_CLUSTER };
  function explore(members: readonly PodSet[]): Interaction | null {
    if (allowance.left <= 0) return null;
    const search = new Search(members, allowance);
    const start = members.flatMap((podSet) => (podSet.boundTo ? [{ podSet, node: podSet.boundTo }] : []));
    const ends = search
      .endStates([start], (state) => pendingPlacements(search, state, members))
      // Preemption undoes an end in which a pod of higher priority is left out.
      ?.filter((state) => members.every((member) => countIn(state, member) >= bounds.rangeOf(member).min));
    return ends?.length ? { members, ends, allowance } : null;
  }
  return (own) => {
    const members = own.eligible.length <= MAX_NODES ? membersAround(own, bounds) : undefined;
    const key = members?.map((member) => bounds.podSets.indexOf(member)).join();
    return (members && remember(explored, key ?? '', () => explore(members))) ?? undefined;
  };
}
