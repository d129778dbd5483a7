/** Tries every order of scheduling, for the small interactions that no closed form decides. */
import { least, remember, sum } from '../model/collections';
import { firstClash } from './demands';
import { type ClusterNode, domainOf, shareDomain } from './nodes';
import type { PodSet, Spread } from './pod-set';
import type { PodTerm } from './pod-terms';

export interface PlacedPod {
  readonly podSet: PodSet;
  readonly node: ClusterNode;
}

export type State = readonly PlacedPod[];

/** Steps of work, so that no answer depends on the machine's speed. */
export const WORK_PER_CLUSTER = 6_000_000;
const WORK_PER_SEARCH = 2_000_000;

/** The work that a cluster's searches may still do. */
export interface Allowance {
  left: number;
}

export function countIn(state: State, podSet: PodSet): number {
  return sum(state, (pod) => Number(pod.podSet === podSet));
}

export class Search {
  private readonly eligible: Map<PodSet, Set<ClusterNode>>;
  private readonly counted = new Map<Spread, Set<ClusterNode>>();
  private readonly selections = new Map<PodTerm, Map<PodSet, boolean>>();
  /** Equal for nodes that no member can tell apart. */
  private readonly likeness = new Map<ClusterNode, number>();
  private work: number;

  constructor(
    private readonly members: readonly PodSet[],
    private readonly allowance: Allowance,
  ) {
    // What follows is a large part of a search on many nodes.
    this.work = 20 * sum(members, ({ eligible }) => eligible.length);
    this.eligible = new Map(members.map((member) => [member, new Set(member.eligible)]));
    for (const member of members) {
      for (const spread of member.spreads) this.counted.set(spread, new Set(member.nodesCountedBy(spread)));
    }
    const kinds = new Map<string, number>();
    for (const node of new Set(members.flatMap(({ eligible }) => eligible))) {
      const traits = members.map((member) => [
        this.eligible.get(member)?.has(node),
        member.requests.map(({ allocatable }) => allocatable[node.index]),
        member.spreads.map((spread) => this.counted.get(spread)?.has(node)),
        member.terms.map(({ domains }) =>
          domains.widest > 1 ? domainOf(domains, node) : domainOf(domains, node) >= 0,
        ),
      ]);
      this.likeness.set(
        node,
        remember(kinds, JSON.stringify(traits), () => kinds.size),
      );
    }
  }

  /** The states in which nothing more can happen. Undefined if there are too many states to visit. */
  endStates(starts: readonly State[], nextOf: (state: State) => State[]): State[] | undefined {
    const limit = Math.min(WORK_PER_SEARCH, this.allowance.left);
    const seen = new Set<string>();
    const ends: State[] = [];
    const pending = [...starts];
    for (let state = pending.pop(); state; state = pending.pop()) {
      const key = [...this.occupants(state)]
        .map(([node, pods]) => `${this.likeness.get(node)}:${pods}`)
        .sort()
        .join(' ');
      if (seen.has(key)) continue;
      seen.add(key);
      const next = nextOf(state);
      if (next.length === 0) ends.push(state);
      pending.push(...next);
      this.work += next.length * (state.length + 1) * 4;
      if (this.work > limit) break;
    }
    this.allowance.left -= this.work;
    return this.work > limit ? undefined : ends;
  }

  /** Each different state in which the pod set has one more pod. */
  placements(state: State, podSet: PodSet): State[] {
    const occupants = this.occupants(state);
    const tried = new Set<string>();
    this.work += podSet.eligible.length;
    return podSet.eligible
      .filter((node) => {
        const situation = `${this.likeness.get(node)}:${occupants.get(node)}`;
        return !tried.has(situation) && tried.add(situation) && this.fits(state, podSet, node);
      })
      .map((node) => [...state, { podSet, node }]);
  }

  private occupants(state: State): Map<ClusterNode, number[]> {
    const occupants = new Map<ClusterNode, number[]>();
    for (const { podSet, node } of state) remember(occupants, node, () => []).push(this.members.indexOf(podSet));
    for (const pods of occupants.values()) pods.sort();
    return occupants;
  }

  private selects(term: PodTerm, podSet: PodSet): boolean {
    return remember(
      remember(this.selections, term, () => new Map()),
      podSet,
      () => term.selects(podSet) === true,
    );
  }

  /** The scheduler's filters that depend on other pods. */
  private fits(state: State, own: PodSet, node: ClusterNode): boolean {
    this.work += state.length;
    const neighbours = state.filter((pod) => pod.node === node).map(({ podSet }) => podSet);
    const isNear = ({ domains }: PodTerm, pod: PlacedPod): boolean => shareDomain(domains, node, pod.node);
    const repels = (pod: PlacedPod): boolean =>
      own.antiAffinity.some((term) => this.selects(term, pod.podSet) && isNear(term, pod)) ||
      pod.podSet.antiAffinity.some((term) => this.selects(term, own) && isNear(term, pod));
    const isWanted = (podSet: PodSet): boolean => own.affinity.every((term) => this.selects(term, podSet));
    const anchors = state.filter(({ podSet }) => isWanted(podSet));
    return (
      !(own.isDaemon && neighbours.includes(own)) &&
      !neighbours.some(({ hostPorts }) => firstClash(own.hostPorts, hostPorts)) &&
      own.requests.every(
        ({ resource, amount, allocatable }) =>
          amount + sum(neighbours, (other) => other.amountOf(resource)) <= (allocatable[node.index] ?? 0),
      ) &&
      (Boolean(own.pod.nodeName) || !state.some(repels)) &&
      // The first pod of a group that attracts itself may go anywhere.
      (anchors.length === 0 ? isWanted(own) : own.affinity.every((term) => anchors.some((pod) => isNear(term, pod)))) &&
      own.spreads.every((spread) => this.keepsSkew(state, own, node, spread))
    );
  }

  private keepsSkew(state: State, own: PodSet, node: ClusterNode, spread: Spread): boolean {
    const { term, constraint } = spread;
    const { domains } = term;
    const counted = this.counted.get(spread) ?? new Set();
    this.work += counted.size;
    const pods = new Map(Array.from(counted, (other) => [domainOf(domains, other), 0]));
    for (const pod of state) {
      const domain = domainOf(domains, pod.node);
      if (counted.has(pod.node) && this.selects(term, pod.podSet)) pods.set(domain, (pods.get(domain) ?? 0) + 1);
    }
    const level = pods.size < (constraint.minDomains ?? 1) ? 0 : least([...pods.values()], (count) => count);
    return (pods.get(domainOf(domains, node)) ?? 0) + Number(this.selects(term, own)) - level <= constraint.maxSkew;
  }
}
