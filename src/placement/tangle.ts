import { remember, sum } from '../model/collections';
import type { Bounds } from './bounds';
import type { Contender } from './contender';
import { countIn, Search, type State } from './search';

const MAX_MEMBERS = 16;
const MAX_PODS = 48;

/** Workloads that bear on one another, with every way in which their first scheduling can end. */
export interface Tangle {
  readonly members: readonly Contender[];
  readonly ends: readonly State[];
}

function influencesOn(own: Contender, bounds: Bounds): Contender[] {
  const { rivals, providers, counted } = bounds.relationsOf(own);
  const crowd = bounds.crowdOf(own);
  const safeSlots = crowd.safeSlots(own);
  // Twice the replicas, since the old and the new pods of a rollout may share a node.
  const needed = own.isDaemon ? 1 : 2 * own.wanted;
  const tight = own.eligible.filter((node) => safeSlots(node) < Math.min(needed, own.slotsAt(node)));
  return [
    ...rivals.map(({ contender }) => contender),
    ...providers,
    ...[...counted.values()].flat(),
    ...(tight.length > 0 ? crowd.members.filter((other) => tight.some((node) => other.reach.has(node))) : []),
  ];
}

function membersAround(start: Contender, bounds: Bounds): Contender[] | undefined {
  const members = new Set([start]);
  for (const member of members) {
    if (members.size > MAX_MEMBERS || sum([...members], ({ wanted }) => wanted) > MAX_PODS) return undefined;
    if (member.boundTo) continue;
    if (member !== start && member.doubt) return undefined;
    for (const other of influencesOn(member, bounds)) members.add(other);
  }
  return bounds.contenders.filter((contender) => members.has(contender));
}

/** The states that follow when one pending pod of any of the members gets a node. */
export function pendingPlacements(search: Search, state: State, members: readonly Contender[]): State[] {
  return members.flatMap((member) => (countIn(state, member) < member.wanted ? search.placements(state, member) : []));
}

/** Finds a workload's tangle, or undefined where it is too large to search. */
export function tangleFinder(bounds: Bounds): (own: Contender) => Tangle | undefined {
  const explored = new Map<string, Tangle | null>();
  function explore(members: readonly Contender[]): Tangle | null {
    const search = new Search(members);
    const start = members.flatMap((contender) => (contender.boundTo ? [{ contender, node: contender.boundTo }] : []));
    const ends = search
      .endStates([start], (state) => pendingPlacements(search, state, members))
      // Preemption undoes an end in which a pod of higher priority is left out.
      ?.filter((state) => members.every((member) => countIn(state, member) >= bounds.rangeOf(member).min));
    return ends?.length ? { members, ends } : null;
  }
  return (own) => {
    const members = membersAround(own, bounds);
    const key = members?.map((member) => bounds.contenders.indexOf(member)).join();
    return (members && remember(explored, key ?? '', () => explore(members))) ?? undefined;
  };
}
