import { greatest, groupBy, least, remember, sum } from '../model/collections';
import { atMost, type Limits } from './capacity';
import type { Claim } from './claims';
import { type Area, areasOf, topologiesOf, usableBy } from './confinement';
import { Load } from './load';
import { LowerBounds } from './lower-bounds';
import { avoidBoundRivals, followProviders } from './narrow';
import { type ClusterNode, domainOf } from './nodes';
import { countedDuring } from './outage';
import type { PodSet, Spread } from './pod-set';
import type { PodTerm } from './pod-terms';
import { firstUnusable } from './pod-volumes';
import { type RelationsOf, relate, relatedTo } from './relations';
import { ResourceContention } from './resource-contention';

/** A number of pods, over every order of scheduling. */
export interface Range {
  readonly min: number;
  readonly max: number;
}

type Phase = 'install' | 'rollout';

/** Bounds on what each workload of a cluster can place, given all the others. It narrows the pod sets' nodes. */
export class Bounds {
  readonly relationsOf: RelationsOf;
  readonly lowestPriority: number;
  private lower = new LowerBounds(this);
  private readonly contentions = new Map<number, ResourceContention>();
  private readonly ranges = new Map<PodSet, Range>();
  /** What is there for certain: bound pods, and DaemonSets that nothing can keep out. */
  private readonly settled = new Set<PodSet>();
  private readonly highestPreemption: number;
  private knownPreemptors?: readonly PodSet[];
  private readonly settledLoads = new Map<string, Load>();

  /** With `daemonSetsFirst`, no DaemonSet is kept out by the mere room that other workloads take. */
  constructor(
    readonly podSets: readonly PodSet[],
    private readonly nodes: readonly ClusterNode[],
    { daemonSetsFirst = false } = {},
  ) {
    this.relationsOf = relate(podSets);
    // An unknown priority is NaN, and takes no part in preemption.
    this.lowestPriority = least(podSets, ({ priority }) => (Number.isNaN(priority) ? Infinity : priority));
    this.highestPreemption = -least(podSets, ({ preemptsBelow, boundTo }) => (boundTo ? Infinity : -preemptsBelow));
    for (const own of podSets) {
      own.doubt ??= this.relationsOf(own).doubt;
      avoidBoundRivals(own, this.relationsOf(own));
    }
    for (const own of podSets) followProviders(own, this.relationsOf(own));
    this.settle(podSets.filter(({ boundTo }) => boundTo));
    const daemonSets = podSets.filter((own) => own.isDaemon && !own.doubt && !this.settled.has(own));
    const first = daemonSetsFirst ? new Bounds([...this.settled, ...daemonSets], nodes) : undefined;
    const isSafeLater = (own: PodSet): boolean =>
      !this.mayBePreempted(own) && relatedTo(this.relationsOf(own)).every(({ isDaemon }) => isDaemon);
    this.settle(
      daemonSets.filter(
        (own) => (first?.isSettled(own) && isSafeLater(own)) || this.lower.of(own) >= own.eligible.length,
      ),
    );
  }

  /** Whether it has a pod on each of its nodes, in every order. */
  isSettled(own: PodSet): boolean {
    return this.settled.has(own);
  }

  /** The workloads that `own` cannot count on preempting, itself included. */
  contentionOf(own: PodSet, preemptsBelow = this.surelyPreemptsBelow(own)): ResourceContention {
    // An unknown priority is NaN, and so never below.
    const members = (): PodSet[] => this.podSets.filter(({ priority }) => !(priority < preemptsBelow));
    return remember(this.contentions, preemptsBelow, () => new ResourceContention(members(), this.nodes));
  }

  /** The workloads that, in some order of the install, may find no node without preempting. */
  get preemptors(): readonly PodSet[] {
    if (!this.knownPreemptors) {
      const unaided = new LowerBounds(this, undefined, { withoutPreemption: true });
      const lowest = this.lowestPriority;
      const found: PodSet[] = [];
      // Highest first, since each answer depends on the ones above it.
      this.knownPreemptors = found;
      for (const own of this.podSets
        .filter(({ boundTo, preemptsBelow }) => !boundTo && preemptsBelow > lowest)
        .sort((left, right) => right.priority - left.priority)) {
        const pods = own.isDaemon ? own.eligible.length : own.wanted;
        if (own.eligible.length > 0 && unaided.upTo(own, pods) < pods) found.push(own);
      }
    }
    return this.knownPreemptors;
  }

  rangeOf(own: PodSet): Range {
    return remember(this.ranges, own, () => {
      const min = this.lower.of(own);
      return { min, max: min >= own.wanted || this.settled.has(own) ? min : this.possibly(own, own.wanted) };
    });
  }

  /**
   * How many of its pods a node holds beside the settled ones. No pod of an install preempts a settled DaemonSet, but
   * the extra pod of a rollout may.
   */
  bestSlots(own: PodSet, phase: Phase = 'install'): (node: ClusterNode) => number {
    const givesWay = (other: PodSet): boolean => (phase === 'rollout' || !!other.boundTo) && own.canPreempt(other);
    const load = remember(this.settledLoads, `${phase} ${own.preemptsBelow}`, () => {
      const staying = new Load(this.nodes.length);
      for (const other of this.settled) if (!givesWay(other)) staying.add(other);
      return staying;
    });
    return load.slotsFor(own, () => Number(this.settled.has(own)));
  }

  /** An upper bound, counting up to `limit`. A rollout's pods are of two revisions, so it leaves out the terms that see only one. */
  possibly(own: PodSet, limit: number, phase: Phase = 'install'): number {
    const applies = ({ perRevision }: PodTerm): boolean => phase === 'install' || !perRevision;
    const limits = this.limitsOf(own, applies);
    const staysTogether =
      own.affinity.length > 0 &&
      !own.doubt &&
      this.relationsOf(own).providers.length === 0 &&
      limits.spreads.length === 0 &&
      own.affinity.every(applies);
    const topologies = [
      ...(staysTogether ? own.affinity.map(({ domains }) => domains) : []),
      ...topologiesOf(own.volumes.shared),
    ];
    const areas = topologies.length > 0 ? [...areasOf(topologies, own.eligible).values()] : [own.eligible];
    const lacksNode = own.volumes.perPod.map((claims) => usableBy(own, claims).length === 0);
    const withVolumes = own.isOrdered ? lacksNode.indexOf(true) : lacksNode.length - sum(lacksNode, Number);
    return Math.min(
      lacksNode.includes(true) ? withVolumes : limit,
      greatest(areas, (nodes) => this.holds(own, nodes, limits, limit, phase)),
    );
  }

  /** No more of its pods run on these nodes, however they came there. */
  roomIn(own: PodSet, nodes: Area): number {
    const canUse = (claims: readonly Claim[]): boolean => nodes.some((node) => !firstUnusable(claims, node));
    const { perPod } = own.volumes;
    const limit = perPod.length > 0 ? perPod.filter(canUse).length : own.wanted;
    return this.holds(own, nodes, { ...this.limitsOf(own), spreads: [], shared: [] }, limit);
  }

  /** No install puts more of its pods on these nodes. */
  mostIn(own: PodSet, nodes: Area): number {
    const { spreads, shared } = this.limitsOf(own);
    const bySpread = (spread: Spread): number => {
      const domainsAmong = (among: Area): number =>
        new Set(among.map((node) => domainOf(spread.term.domains, node))).size;
      const [inside, all] = [domainsAmong(nodes), domainsAmong(own.nodesCountedBy(spread))];
      // With `level` pods in the emptiest domain, each other one has that many, and at most the skew more.
      const levels = Array.from({ length: Math.floor(own.wanted / Math.max(1, all)) + 1 }, (_, level) => level);
      return greatest(levels, (level) =>
        Math.min(inside * (level + spread.constraint.maxSkew), own.wanted - (all - inside) * level),
      );
    };
    return Math.min(
      this.roomIn(own, nodes),
      least(this.mayBePreempted(own) ? [] : spreads.filter((spread) => !shared.includes(spread)), bySpread),
    );
  }

  mayBePreempted({ priority }: PodSet): boolean {
    return priority < this.highestPreemption;
  }

  limitsOf(own: PodSet, applies: (term: PodTerm) => boolean = () => true): Limits {
    const { counted } = this.relationsOf(own);
    const shared = own.spreads.filter((spread) => applies(spread.term) && counted.get(spread)?.length);
    const spreads = own.spreads.filter(
      (spread) => shared.includes(spread) || (applies(spread.term) && spread.term.selects(own)),
    );
    return { countedBy: countedDuring(own, undefined), apart: own.apart.filter(applies), spreads, shared };
  }

  /** The scheduler tries a node with all lower priorities gone, so a pod cannot preempt beside one that it must join. */
  private surelyPreemptsBelow(own: PodSet): number {
    return this.relationsOf(own).providers.some((each) => own.canPreempt(each)) ? -Infinity : own.preemptsBelow;
  }

  private holds(own: PodSet, nodes: Area, limits: Limits, limit: number, phase?: Phase): number {
    const best = this.bestSlots(own, phase);
    return atMost({ nodes, slotsAt: (node) => Math.min(best(node), own.slotsAt(node)), lost: 0 }, limits, limit);
  }

  private settle(settlers: readonly PodSet[]): void {
    if (settlers.length === 0) return;
    for (const settler of settlers) this.settled.add(settler);
    this.settledLoads.clear();
    const unsettled = this.podSets.filter((own) => !this.settled.has(own));
    for (const sharing of groupBy(unsettled, ({ eligible }) => eligible).values()) {
      for (const alike of groupBy(sharing, ({ shape, preemptsBelow }) => `${shape} ${preemptsBelow}`).values()) {
        const slotsAt = this.bestSlots(alike[0]);
        const full = new Set(alike[0].eligible.filter((node) => slotsAt(node) < 1));
        for (const own of full.size > 0 ? alike : [])
          own.exclude((node) =>
            full.has(node) ? 'DaemonSets and bound pods leave too little room for it' : undefined,
          );
      }
    }
    this.contentions.clear();
    this.knownPreemptors = undefined;
    this.lower = new LowerBounds(this);
  }
}
