/**
 * How many pods of a workload get a node, at least.
 *
 * Each bound is about a state in which a pod of the workload is pending and fits nowhere. It shows that other pods
 * cannot have closed enough nodes for that, unless so many of the workload's own run. How the state came about
 * plays no part. So one bound serves an install, each step of a rollout, the loss of nodes and a drain.
 */
import { groupBy, least, remember, sum } from '../model/collections';
import type { Bounds } from './bounds';
import { atLeast } from './capacity';
import { type Area, areasOf, areasTiedTo, claimKinds, topologiesOf, usableBy } from './confinement';
import { staysPut } from './narrow';
import { type ClusterNode, domainOf } from './nodes';
import { countedDuring, type Outage } from './outage';
import type { PodSet } from './pod-set';

/** Any one of them gives a valid bound, so trying more only costs time. */
const MAX_PROVIDERS_TRIED = 8;

interface Options {
  readonly withoutPreemption?: boolean;
  /**
   * Whether all its pods ran before the outage.
   * @default - those of every workload did
   */
  readonly ranWhole?: (own: PodSet) => boolean;
}

export class LowerBounds {
  private readonly known = new Map<PodSet, number>();
  private readonly available = new Map<Area, Area>();

  /** With no `outage`, this is about the first install. With one, however empty, the volumes exist already. */
  constructor(
    private readonly bounds: Bounds,
    private readonly outage?: Outage,
    private readonly options: Options = {},
  ) {}

  /** Out of the pods that it wants. */
  of(own: PodSet): number {
    if (this.bounds.isSettled(own))
      return Math.max(0, this.availableOf(own.boundTo ?? own.eligible).length - (this.outage?.anyNodes ?? 0));
    return remember(this.known, own, () => {
      // Stands in while a cycle of pod affinities leads back here.
      this.known.set(own, 0);
      return this.upTo(own, own.wanted);
    });
  }

  /** Counting up to `limit`, while `oldPods` of an earlier revision also hold resources. */
  upTo(own: PodSet, limit: number, oldPods = 0): number {
    if (limit === 0) return 0;
    const { shared, perPod } = own.volumes;
    const isTied = topologiesOf(shared).length > 0;
    const hasOwnClaims = perPod.some((claims, _, [first]) =>
      claims.some(
        ({ nodes, topology, isImmediate }, at) =>
          nodes !== first?.[at]?.nodes || (topology && (isImmediate || this.mayMove(own))),
      ),
    );
    if (!isTied && !hasOwnClaims) return this.untied(own, limit, oldPods);
    if (own.affinity.length > 0 || (isTied && hasOwnClaims)) return this.firstPod(own);
    if (hasOwnClaims) return this.podsWithRoom(own);
    const areas = areasTiedTo(own, shared, this.bounds.relationsOf(own).sharers.size > 0);
    const inWorstArea = least(areas, (area) => this.within(own, area, limit, oldPods));
    return Math.max(inWorstArea, this.firstPod(own));
  }

  /** Whether each pod whose own volumes tie it to one of `areas` finds room there. */
  hasRoomIn(own: PodSet, areas: readonly Area[]): boolean {
    return areas.every((area) => {
      const pods = this.podsNear(own, area);
      return area.length > 0 && own.affinity.length === 0 && this.within(own, area, pods) >= pods;
    });
  }

  private availableOf(nodes: Area): Area {
    const out = this.outage?.nodes;
    return out?.size ? remember(this.available, nodes, () => nodes.filter((node) => !out.has(node))) : nodes;
  }

  /**
   * Whether a pod may need a node again, after its volumes have been made. DaemonSets are taken to come before
   * volumes, as the volume's own driver is one. Otherwise any critical one could preempt any pod with a volume.
   * One that must join other pods cannot come first.
   */
  private mayMove(own: PodSet): boolean {
    const preempts = (other: PodSet): boolean =>
      (!other.isDaemon || other.affinity.length > 0) && other.canPreempt(own) && other.reach.overlaps(own.reach);
    return this.outage !== undefined || this.bounds.preemptors.some(preempts);
  }

  /** The first pod of an install picks the place of its volumes, unless something else has. */
  private firstPod(own: PodSet): number {
    const { shared, perPod } = own.volumes;
    const isFree =
      !this.mayMove(own) &&
      this.bounds.relationsOf(own).sharers.size === 0 &&
      new Set(claimKinds(own)).size <= 1 &&
      ![...shared, ...(perPod[0] ?? [])].some(({ topology, isImmediate }) => topology && isImmediate);
    return isFree ? this.untied(own, 1) : 0;
  }

  private podsWithRoom(own: PodSet): number {
    const answers = new Map<string, boolean>();
    const hasRoom = claimKinds(own).map((kind, ordinal) =>
      remember(answers, kind, () => this.hasRoomIn(own, areasTiedTo(own, own.volumes.perPod[ordinal] ?? []))),
    );
    const firstWithout = hasRoom.indexOf(false);
    return own.isOrdered && firstWithout >= 0 ? firstWithout : sum(hasRoom, Number);
  }

  /** How many of its pods can be in the area, or in a domain that one of its terms joins to the area. */
  private podsNear(own: PodSet, area: Area): number {
    const terms = [...own.apart, ...own.spreads.map(({ term }) => term)];
    const touched = terms.map(({ domains }) => new Set(area.map((node) => domainOf(domains, node))));
    const inArea = new Set(area);
    const isNear = (node: ClusterNode): boolean =>
      inArea.has(node) || terms.some(({ domains }, at) => touched[at]?.has(domainOf(domains, node)));
    const { perPod } = own.volumes;
    const kinds = claimKinds(own);
    const alike = [...groupBy(perPod.keys(), (ordinal) => kinds[ordinal]).values()];
    const tied = sum(alike, (pods) => (usableBy(own, perPod[pods[0]] ?? []).some(isNear) ? pods.length : 0));
    // Volumes that wait for a pod are made only where their pods ran side by side.
    const wereSideBySide =
      this.outage &&
      this.options.ranWhole?.(own) !== false &&
      perPod.flat().every(({ topology, isImmediate }) => topology && !isImmediate);
    const isWholeDomains = own.eligible.every((node) => inArea.has(node) || !isNear(node));
    return wereSideBySide && isWholeDomains ? Math.min(tied, this.bounds.mostIn(own, area)) : tied;
  }

  private within(own: PodSet, area: Area, limit: number, oldPods = 0): number {
    const nodes = this.availableOf(area);
    const limits = { ...this.bounds.limitsOf(own), countedBy: countedDuring(own, this.outage) };
    const contention = this.bounds.contentionOf(own, this.options.withoutPreemption ? -Infinity : undefined);
    const cap = own.isDaemon || own.hostPorts.length > 0 ? 1 : Infinity;
    const lost = this.nodesLostToRivals(own) + (this.outage?.anyNodes ?? 0);
    const safeSlots = contention.safeSlots(own);
    const slotsAt = (node: ClusterNode): number =>
      Math.min(cap, safeSlots(node) - (oldPods > 0 && own.isKeptApartAt(node) ? 1 : oldPods));
    const byNode = atLeast({ nodes, slotsAt, lost }, limits, limit);
    if (byNode >= limit) return byNode;
    const isUnlimited = cap > 1 && limits.apart.length + limits.spreads.length === 0;
    const enough = limits.spreads.length > 0 ? 0 : nodes.length - lost - (isUnlimited ? 1 : limit);
    const filled = contention.fillableNodes(own, nodes, own.isDaemon ? 0 : limit - 1 + oldPods, enough);
    return Math.max(byNode, atLeast({ nodes, slotsAt: () => cap, lost: lost + filled }, limits, limit));
  }

  /** Volumes aside. */
  private untied(own: PodSet, limit: number, oldPods = 0): number {
    const within = (nodes: Area): number => this.within(own, nodes, limit, oldPods);
    if (own.affinity.length === 0) return within(own.eligible);

    const topologies = own.affinity.map(({ domains }) => domains);
    const areas = areasOf(topologies, own.eligible);
    if (own.spreads.length > 0 && areas.size > 1 && this.bounds.limitsOf(own).spreads.length > 0) return 0;
    // The node that goes may hold the only pod to join in a wider area.
    if (this.outage?.anyNodes && topologies.some(({ widest }) => widest > 1)) return 0;
    const { providers } = this.bounds.relationsOf(own);
    const areasAmong = (nodes: Area): Area[] =>
      Array.from(areasOf(topologies, nodes).keys(), (area) => areas.get(area) ?? []);
    const inWorstArea = (all: Area): number => {
      const nodes = this.outage?.keepsPods ? all : this.availableOf(all);
      let worst = nodes.length === 0 ? 0 : limit;
      for (const area of areasAmong(nodes)) if (worst > 0) worst = Math.min(worst, within(area));
      return worst;
    };
    // A workload that attracts itself starts anywhere, unless another's pod was first.
    const reaches = [...new Set(providers.map(({ reach }) => reach))];
    const anywhere = (): Area =>
      own.snapshot.nodes.all.filter((node) => !own.rejectionOf(node) || reaches.some((reach) => reach.has(node)));
    let best = own.affinity.every((term) => term.selects(own)) ? inWorstArea(anywhere()) : 0;
    for (const provider of providers.slice(0, MAX_PROVIDERS_TRIED)) {
      if (best >= limit || provider.isJob || (provider.doubt && !provider.boundTo) || this.of(provider) === 0) continue;
      const isEverywhere = this.bounds.isSettled(provider);
      best = Math.max(
        best,
        isEverywhere ? within(areasAmong(this.availableOf(provider.eligible)).flat()) : inWorstArea(provider.eligible),
      );
    }
    return best;
  }

  private nodesLostToRivals(own: PodSet): number {
    return sum([...this.bounds.relationsOf(own).rivals], ([domains, rivals]) => {
      const width = domains?.widest ?? 1;
      const podsNear = (rival: PodSet): number =>
        !staysPut(rival, own) && (width > 1 || rival.boundTo || rival.reach.overlaps(own.reach))
          ? Math.min(rival.wanted, rival.eligible.length)
          : 0;
      return width * sum([...rivals], podsNear);
    });
  }
}
