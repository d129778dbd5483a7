/** The worst that other workloads can do to one workload by using up resources. */
import { groupBy, remember, sum } from '../model/collections';
import { fillableNodes } from './fillable-nodes';
import { Load } from './load';
import type { ClusterNode } from './nodes';
import type { PodSet } from './pod-set';
import type { Reach } from './reach';

/** The pods that are free to go where a workload can, those with equal requests counted together. */
interface Rivals {
  readonly shapes: readonly PodSet[];
  readonly pods: readonly number[];
  readonly amounts: Map<string, Float64Array>;
}

const shapeOf = ({ requests }: PodSet): string => requests.map(({ resource, amount }) => `${resource}${amount}`).join();

const hasFixedNodes = (podSet: PodSet): boolean => podSet.isDaemon || podSet.boundTo !== undefined;

function mostPodsAt(podSet: PodSet): (node: ClusterNode) => number {
  const { wanted, boundTo } = podSet;
  if (boundTo) return () => 1;
  return (node) => (wanted > 0 && podSet.isKeptApartAt(node) ? 1 : Math.min(wanted, podSet.slotsAt(node)));
}

/** The pressure from a set of workloads that one another's priority cannot remove. */
export class ResourceContention {
  /** On each node, the load if every pod that can go there does. */
  private readonly worst: Load;
  /** The part of that which belongs to pods with no choice of node. */
  private readonly fixed: Load;
  private readonly mobile: Map<Reach, PodSet[]>;
  private readonly rivals = new Map<Reach, Rivals>();
  private readonly demands = new Map<Reach, Map<string, number>>();

  constructor(
    readonly members: readonly PodSet[],
    nodeCount: number,
  ) {
    this.worst = new Load(nodeCount);
    this.fixed = new Load(nodeCount);
    for (const member of members) {
      this.worst.add(member, mostPodsAt(member));
      if (hasFixedNodes(member)) this.fixed.add(member);
    }
    this.mobile = groupBy(
      members.filter((member) => !hasFixedNodes(member)),
      ({ reach }) => reach,
    );
  }

  /** How many pods of a member fit on each node, whatever the others do. */
  safeSlots(own: PodSet): (node: ClusterNode) => number {
    return this.worst.slotsFor(own, mostPodsAt(own));
  }

  /**
   * Others cannot be everywhere at once. This is how many of `nodes` their pods, and `ownPods` of the member's own,
   * are enough to fill. A bound as low as `enough` is not improved on.
   */
  fillableNodes(own: PodSet, nodes: readonly ClusterNode[], ownPods: number, enough = 0): number {
    const ownAt = nodes.map(mostPodsAt(own));
    const rivals = this.rivalsAt(own.reach);
    const pressures = own.requests.map(({ resource, amount, allocatable }) => {
      const [worst, fixed] = [this.worst.of(resource), this.fixed.of(resource)];
      const room = new Float64Array(nodes.length);
      for (const [at, { index }] of nodes.entries()) {
        const full = (allocatable[index] ?? 0) - amount + 1;
        const most = (worst[index] ?? 0) + (ownPods - (ownAt[at] ?? 0)) * amount;
        room[at] = most < full ? Infinity : Math.max(0, full - (fixed[index] ?? 0) + (hasFixedNodes(own) ? amount : 0));
      }
      const amounts = remember(rivals.amounts, resource, () =>
        Float64Array.from(rivals.shapes, (shape) => shape.amountOf(resource)),
      );
      return { room, amounts: [...amounts, amount] };
    });
    // The rivals include all of its own pods, so the last entry corrects their number.
    return fillableNodes(pressures, [...rivals.pods, hasFixedNodes(own) ? 0 : ownPods - own.wanted], enough);
  }

  /** A resource of which the members that can go only where `own` can need more than those nodes have. */
  exhaustedResource(own: PodSet): string | undefined {
    const { reach } = own;
    return own.requests.find(({ resource, allocatable }) => {
      const shortfall = remember(
        remember(this.demands, reach, () => new Map()),
        resource,
        () => {
          const confined = this.members.filter(
            (member) => !member.isJob && !member.usesOtherScheduler && member.eligible.length > 0,
          );
          const podsHere = ({ isDaemon, wanted, boundTo, reach: theirs }: PodSet): number => {
            if (boundTo) return sum(boundTo, (node) => Number(reach.has(node)));
            const shared = theirs.sharedWith(reach);
            return isDaemon ? shared : wanted * Number(shared === theirs.nodes.length);
          };
          return (
            sum(confined, (member) => podsHere(member) * member.amountOf(resource)) -
            sum(reach.nodes, ({ index }) => allocatable[index] ?? 0)
          );
        },
      );
      return shortfall > 0;
    })?.resource;
  }

  private rivalsAt(reach: Reach): Rivals {
    return remember(this.rivals, reach, () => {
      const near = [...this.mobile].flatMap(([theirs, members]) => (reach.overlaps(theirs) ? members : []));
      const alike = [...groupBy(near, shapeOf).values()];
      return {
        shapes: alike.map(([first]) => first),
        pods: alike.map((members) => sum(members, ({ wanted }) => wanted)),
        amounts: new Map(),
      };
    });
  }
}
