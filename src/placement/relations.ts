import { groupBy, remember } from '../model/collections';
import type { Claim } from './claims';
import { firstClash } from './demands';
import type { Domains } from './nodes';
import type { PodSet, Spread } from './pod-set';
import { LabelIndex, type PodTerm } from './pod-terms';

/** How the other workloads bear on one workload, resources aside. */
export interface Relations {
  /** Those whose pods shut it out of a domain or, with no domains, out of a node by holding a port. */
  readonly rivals: Map<Domains | undefined, Set<PodSet>>;
  /** Those that its required pod affinity can attach to. */
  providers: readonly PodSet[];
  /** For each spread constraint, the others whose pods it counts. */
  readonly counted: Map<Spread, readonly PodSet[]>;
  /** Those that may preempt its pods to even out a spread that counts them. */
  readonly preemptorsBySpread: Set<PodSet>;
  /** Those that may be first to mount one of its claims, and so decide where the volume is made. */
  readonly sharers: Set<PodSet>;
  /** Why a link cannot be told from the input. */
  doubt?: string;
}

export type RelationsOf = (own: PodSet) => Relations;

export function rivalsIn({ rivals }: Relations): Set<PodSet> {
  return new Set([...rivals.values()].flatMap((podSets) => [...podSets]));
}

export function relatedTo({ rivals, providers, counted, preemptorsBySpread, sharers }: Relations): PodSet[] {
  return [...rivals.values(), providers, ...counted.values(), preemptorsBySpread, sharers].flatMap((related) => [
    ...related,
  ]);
}

/** Whether its pods need nothing of a node's other pods, and keep none away, but for the room that they take. */
export function asksOnlyForRoom(own: PodSet, relations: Relations): boolean {
  const constraints = own.terms.length + own.hostPorts.length + own.volumes.all.length;
  return constraints === 0 && !own.isDaemon && !own.boundTo && relations.rivals.size === 0;
}

/** The workloads that mount each claim that all their pods share. */
export function usersOfClaims(podSets: readonly PodSet[]): Map<Claim, PodSet[]> {
  const users = new Map<Claim, PodSet[]>();
  for (const own of podSets) for (const claim of own.volumes.shared) remember(users, claim, () => []).push(own);
  return users;
}

/** Links the workloads of a cluster. */
export function relate(podSets: readonly PodSet[]): RelationsOf {
  const all = new Map<PodSet, Relations>();
  const of: RelationsOf = (podSet) =>
    remember(all, podSet, () => ({
      rivals: new Map(),
      providers: [],
      counted: new Map(),
      preemptorsBySpread: new Set(),
      sharers: new Set(),
    }));
  const addRival = (own: PodSet, rival: PodSet, domains?: Domains): unknown =>
    remember(of(own).rivals, domains, () => new Set()).add(rival);
  const present = podSets.filter(({ wanted }) => wanted > 0);
  let index: LabelIndex<PodSet> | undefined;

  function othersSelectedBy(term: PodTerm, own: PodSet): PodSet[] {
    if (!term.requirements) return [];
    index ??= new LabelIndex(present, (podSet) => podSet);
    return index.candidates(term.crossesNamespaces ? '*' : own.namespace, term.requirements).filter((other) => {
      const selected = term.selects(other);
      if (selected === undefined) {
        const doubt = `a namespaceSelector needs the labels of Namespace ${other.namespace}, which is not in the input`;
        of(own).doubt ??= doubt;
        of(other).doubt ??= doubt;
      }
      return selected && other !== own;
    });
  }

  for (const own of present) {
    for (const term of own.antiAffinity) {
      // It works both ways: a pod that is there first also repels those that it selects.
      for (const other of othersSelectedBy(term, own)) {
        addRival(own, other, term.domains);
        addRival(other, own, term.domains);
      }
    }
    for (const spread of own.spreads) {
      const counted = othersSelectedBy(spread.term, own);
      of(own).counted.set(spread, counted);
      for (const other of counted) if (own.canPreempt(other)) of(other).preemptorsBySpread.add(own);
    }
    const [first] = own.affinity;
    if (!first) continue;
    // The scheduler counts only pods that match every term.
    const isWanted = (other: PodSet): boolean => own.affinity.every((term) => term.selects(other));
    of(own).providers = othersSelectedBy(first, own).filter(isWanted);
    if (of(own).providers.length === 0 && !isWanted(own))
      of(own).doubt ??= 'its required pod affinity matches no pod in the input';
  }

  const holders = present.flatMap((podSet) => podSet.hostPorts.map((hostPort) => ({ podSet, hostPort })));
  for (const sharing of groupBy(holders, ({ hostPort }) => hostPort.port).values()) {
    for (const { podSet: own, hostPort } of sharing) {
      for (const { podSet } of sharing)
        if (podSet !== own && firstClash([hostPort], podSet.hostPorts)) addRival(own, podSet);
    }
  }

  for (const [{ topology, topologyDoubt }, users] of usersOfClaims(present)) {
    for (const own of users) {
      if (users.length > 1 || own.wanted > 1) of(own).doubt ??= topologyDoubt;
      for (const other of topology ? users : []) if (other !== own) of(own).sharers.add(other);
    }
  }
  return of;
}
