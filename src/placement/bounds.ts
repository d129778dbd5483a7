import { greatest, groupBy, remember, sum } from '../model/collections';
import { atLeast, atMost, type Limits } from './capacity';
import { type ClusterNode, domainOf } from './nodes';
import type { PodSet } from './pod-set';
import type { PodTerm } from './pod-terms';
import { type Relations, relate } from './relations';
import { Load, ResourceContention } from './resource-contention';

/** How many pods get a node, over every order of scheduling. */
export interface Range {
  readonly min: number;
  readonly max: number;
}

/** Any one of them gives a valid bound, so trying more only costs time. */
const MAX_PROVIDERS_TRIED = 8;

/** Bounds on what each workload of a cluster can place, given all the others. */
export class Bounds {
  private readonly relations: Map<PodSet, Relations>;
  private readonly contentions = new Map<number, ResourceContention>();
  private readonly ranges = new Map<PodSet, Range>();
  /** The load that is there for certain: bound pods, and DaemonSets that nothing can keep out. */
  private readonly settled: Load;
  private readonly settlers = new Set<PodSet>();

  constructor(
    readonly podSets: readonly PodSet[],
    private readonly nodeCount: number,
  ) {
    this.settled = new Load(nodeCount);
    this.relations = relate(podSets);
    this.settle(podSets.filter(({ boundTo }) => boundTo));
    this.settle(
      podSets.filter(
        (own) =>
          own.isDaemon && !own.doubt && !this.settlers.has(own) && this.surely(own, own.wanted) >= own.eligible.length,
      ),
    );
  }

  relationsOf(own: PodSet): Relations {
    return this.relations.get(own) as Relations;
  }

  /** The workloads that `own` cannot preempt, itself included. */
  contentionOf(own: PodSet): ResourceContention {
    const { admission } = own.snapshot;
    const { priority, preempts } = admission.priorityOf(own.pod);
    const floor = preempts ? priority : -Infinity;
    return remember(this.contentions, floor, () => {
      // An unknown priority is NaN, and so never below the floor.
      const members = this.podSets.filter(
        ({ pod, boundTo }) => boundTo || !(admission.priorityOf(pod).priority < floor),
      );
      return new ResourceContention(members, this.nodeCount);
    });
  }

  rangeOf(own: PodSet): Range {
    if (this.settlers.has(own)) return { min: own.eligible.length, max: own.eligible.length };
    return remember(this.ranges, own, () => {
      // Stands in while a cycle of pod affinities leads back here.
      this.ranges.set(own, { min: 0, max: own.wanted });
      const min = this.surely(own, own.wanted);
      return { min, max: min >= own.wanted ? min : this.possibly(own, own.wanted) };
    });
  }

  /** How many of its pods a node holds beside the settled ones. */
  bestSlots(own: PodSet): (node: ClusterNode) => number {
    return this.settled.slotsFor(own, () => Number(this.settlers.has(own)));
  }

  /** An upper bound, counting up to `limit`, under the terms that `applies` accepts. */
  possibly(own: PodSet, limit: number, applies?: (term: PodTerm) => boolean): number {
    const best = this.bestSlots(own);
    const slotsAt = (node: ClusterNode): number => Math.min(best(node), own.slotsAt(node));
    const limits = this.limitsOf(own, applies);
    const huddles =
      own.affinity.length > 0 &&
      !own.doubt &&
      this.relationsOf(own).providers.length === 0 &&
      !own.affinity.some((term) => applies?.(term) === false);
    const areas =
      huddles && limits.spreads.length === 0 ? [...this.areasOf(own, own.eligible).values()] : [own.eligible];
    return greatest(areas, (nodes) => atMost({ nodes, slotsAt, lost: 0 }, limits, limit));
  }

  /** A lower bound, counting up to `limit`, while `oldPods` of an earlier revision also hold resources. */
  surely(own: PodSet, limit: number, oldPods = 0): number {
    if (limit === 0) return 0;
    const limits = this.limitsOf(own);
    const contention = this.contentionOf(own);
    const cap = own.isDaemon || own.hostPorts.length > 0 ? 1 : Infinity;
    const lost = this.nodesLostToRivals(own);
    const safeSlots = contention.safeSlots(own);
    const within = (nodes: readonly ClusterNode[]): number => {
      const byNode = atLeast(
        {
          nodes,
          slotsAt: (node) => Math.min(cap, safeSlots(node) - (oldPods > 0 && own.isKeptApartAt(node) ? 1 : oldPods)),
          lost,
        },
        limits,
        limit,
      );
      if (byNode >= limit) return byNode;
      const filled = contention.fillableNodes(own, nodes, own.isDaemon ? 0 : limit - 1 + oldPods);
      return Math.max(byNode, atLeast({ nodes, slotsAt: () => cap, lost: lost + filled }, limits, limit));
    };
    if (own.affinity.length === 0) return within(own.eligible);

    const areas = this.areasOf(own, own.eligible);
    if (limits.spreads.length > 0 && areas.size > 1) return 0;
    const { providers } = this.relationsOf(own);
    const areasAmong = (nodes: readonly ClusterNode[]): ClusterNode[][] =>
      Array.from(this.areasOf(own, nodes).keys(), (area) => areas.get(area) ?? []);
    const inWorstArea = (nodes: readonly ClusterNode[]): number => {
      let worst = nodes.length === 0 ? 0 : limit;
      for (const area of areasAmong(nodes)) if (worst > 0) worst = Math.min(worst, within(area));
      return worst;
    };
    // A workload that attracts itself starts anywhere, unless another's pod was first.
    const reaches = [...new Set(providers.map(({ reach }) => reach))];
    const anywhere = (): ClusterNode[] =>
      own.snapshot.nodes.all.filter((node) => !own.rejectionOf(node) || reaches.some((reach) => reach.has(node)));
    let best = own.affinity.every((term) => term.selects(own)) ? inWorstArea(anywhere()) : 0;
    for (const provider of providers.slice(0, MAX_PROVIDERS_TRIED)) {
      if (best >= limit || provider.doubt || provider.isJob) continue;
      const { min } = this.rangeOf(provider);
      if (min === 0) continue;
      const isEverywhere = provider.isDaemon && min >= provider.eligible.length;
      best = Math.max(
        best,
        isEverywhere ? within(areasAmong(provider.eligible).flat()) : inWorstArea(provider.eligible),
      );
    }
    return best;
  }

  private settle(settlers: readonly PodSet[]): void {
    if (settlers.length === 0) return;
    for (const settler of settlers) {
      this.settled.add(settler);
      this.settlers.add(settler);
    }
    for (const own of this.podSets) {
      if (this.settlers.has(own)) continue;
      const slotsAt = this.bestSlots(own);
      own.exclude((node) => (slotsAt(node) < 1 ? 'DaemonSets and bound pods leave too little room for it' : undefined));
    }
    this.contentions.clear();
    this.ranges.clear();
  }

  private limitsOf(own: PodSet, applies: (term: PodTerm) => boolean = () => true): Limits {
    const { counted } = this.relationsOf(own);
    const shared = own.spreads.filter((spread) => applies(spread.term) && counted.get(spread)?.length);
    const spreads = own.spreads.filter(
      (spread) => shared.includes(spread) || (applies(spread.term) && spread.term.selects(own)),
    );
    return { owner: own, apart: own.apart.filter(applies), spreads, shared };
  }

  /** Groups nodes that are alike in every topology key of the workload's pod affinity. */
  private areasOf(own: PodSet, nodes: readonly ClusterNode[]): Map<string, ClusterNode[]> {
    return groupBy(nodes, (node) => own.affinity.map(({ domains }) => domainOf(domains, node)).join());
  }

  private nodesLostToRivals(own: PodSet): number {
    return sum([...this.relationsOf(own).rivals], ([domains, rivals]) => {
      const width = domains?.widest ?? 1;
      const podsNear = ({ wanted, eligible, reach }: PodSet): number =>
        width > 1 || reach.overlaps(own.reach) ? Math.min(wanted, eligible.length) : 0;
      return width * sum([...rivals], podsNear);
    });
  }
}
