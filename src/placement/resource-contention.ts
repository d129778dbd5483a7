/** The worst that other workloads can do to one workload by using up resources. */
import { groupBy, remember, sum } from '../model/collections';
import { fillableNodes } from './fillable-nodes';
import { classesOf, type Trait } from './likeness';
import { Load } from './load';
import { type ClusterNode, domainOf } from './nodes';
import type { PodSet } from './pod-set';
import type { Reach } from './reach';

const hasFixedNodes = (podSet: PodSet): boolean => podSet.isDaemon || podSet.boundTo !== undefined;

function mostPodsAt(podSet: PodSet): (node: ClusterNode) => number {
  const { wanted, boundTo } = podSet;
  if (boundTo) return () => 1;
  return (node) => (wanted > 0 && podSet.isKeptApartAt(node) ? 1 : Math.min(wanted, podSet.slotsAt(node)));
}

/** Among members with equal requests, equal for those of which `mostPodsAt` says the same. */
function likenessOf(member: PodSet): unknown {
  return member.apart.length > 0 || member.hostPorts.length > 0 ? member : member.wanted;
}

/** The pressure from a set of workloads that one another's priority cannot remove. */
export class ResourceContention {
  /** On each node, the load if every pod that can go there does. */
  private readonly worst: Load;
  /** The part of that which belongs to pods with no choice of node. */
  private readonly fixed: Load;
  /** By node index, equal for nodes that are alike in room and in load. Most sums are done once for each class. */
  private readonly classes: Int32Array;
  /** The members that are free to choose a node, by their requests. */
  private readonly shapes: readonly (readonly [PodSet, ...PodSet[]])[];
  private readonly amounts = new Map<string, readonly number[]>();
  private readonly rivalPods = new Map<Reach, readonly number[]>();
  private readonly kinds = new WeakMap<readonly ClusterNode[], { nodes: ClusterNode[]; counts: number[] }>();
  private readonly confined = new Map<Reach, readonly { member: PodSet; pods: number }[]>();

  constructor(
    readonly members: readonly PodSet[],
    nodes: readonly ClusterNode[],
  ) {
    this.worst = new Load(nodes.length);
    this.fixed = new Load(nodes.length);
    const [fixed, mobile] = [members.filter(hasFixedNodes), members.filter((member) => !hasFixedNodes(member))];
    for (const member of fixed) {
      this.worst.add(member, mostPodsAt(member));
      this.fixed.add(member);
    }
    this.shapes = [...groupBy(mobile, ({ shape }) => shape).values()];
    for (const sharing of this.shapes.flatMap((shape) => [...groupBy(shape, ({ eligible }) => eligible).values()])) {
      for (const alike of groupBy(sharing, likenessOf).values()) {
        const podsAt = mostPodsAt(alike[0]);
        this.worst.add(alike[0], (node) => alike.length * podsAt(node));
      }
    }
    const requested = new Map(
      members.flatMap(({ requests }) => requests.map(({ resource, allocatable }) => [resource, allocatable] as const)),
    );
    const amounts = [...requested].flatMap(([resource, allocatable]) => [allocatable, this.fixed.of(resource)]);
    // Beyond this much, a load closes the node to any pod, whatever is taken off it for the pod's own.
    const loads = Array.from(requested, ([resource, allocatable]): Trait => {
      const worst = this.worst.of(resource);
      return ({ index }) => Math.min(worst[index] ?? 0, 3 * (allocatable[index] ?? 0));
    });
    const topologies = new Set(members.flatMap(({ apart }) => apart.map(({ domains }) => domains)));
    this.classes = classesOf(nodes, [
      ...amounts.map(
        (each): Trait =>
          (node) =>
            each[node.index],
      ),
      ...loads,
      ...Array.from(
        topologies,
        (domains): Trait =>
          (node) =>
            domainOf(domains, node) >= 0,
      ),
    ]);
  }

  /** How many pods of a member fit on each node, whatever the others do. */
  safeSlots(own: PodSet): (node: ClusterNode) => number {
    const slotsAt = this.worst.slotsFor(own, mostPodsAt(own));
    const byClass: number[] = [];
    return (node) => {
      const id = this.classes[node.index] ?? 0;
      byClass[id] ??= slotsAt(node);
      return byClass[id];
    };
  }

  /**
   * Others cannot be everywhere at once. This is how many of `nodes` their pods, and `ownPods` of the member's own,
   * are enough to fill. A bound as low as `enough` is not improved on.
   */
  fillableNodes(own: PodSet, nodes: readonly ClusterNode[], ownPods: number, enough = 0): number {
    const kinds = remember(this.kinds, nodes, () => {
      const alike = [...groupBy(nodes, ({ index }) => this.classes[index]).values()];
      return { nodes: alike.map(([first]) => first), counts: alike.map(({ length }) => length) };
    });
    const ownAt = kinds.nodes.map(mostPodsAt(own));
    const isFixed = hasFixedNodes(own);
    const pressures = own.requests.map(({ resource, amount, allocatable }) => {
      const [worst, fixed] = [this.worst.of(resource), this.fixed.of(resource)];
      const room = kinds.nodes.map(({ index }, at) => {
        const full = (allocatable[index] ?? 0) - amount + 1;
        const most = (worst[index] ?? 0) + (ownPods - (ownAt[at] ?? 0)) * amount;
        return most < full ? Infinity : Math.max(0, full - (fixed[index] ?? 0) + (isFixed ? amount : 0));
      });
      const amounts = remember(this.amounts, resource, () => this.shapes.map(([first]) => first.amountOf(resource)));
      return { room, amounts: [...amounts, amount] };
    });
    const near = remember(this.rivalPods, own.reach, () =>
      this.shapes.map((shape) => sum(shape, ({ reach, wanted }) => (reach.overlaps(own.reach) ? wanted : 0))),
    );
    // Those include all of its own pods, so the last entry corrects their number.
    return fillableNodes(
      pressures,
      { nodes: kinds.counts, pods: [...near, isFixed ? 0 : ownPods - own.wanted] },
      enough,
    );
  }

  /** A resource of which the members that can go only where `own` can need more than those nodes have. */
  exhaustedResource({ reach, requests }: PodSet): string | undefined {
    const podsHere = ({ isDaemon, wanted, boundTo, reach: theirs }: PodSet): number => {
      if (boundTo) return sum(boundTo, (node) => Number(reach.has(node)));
      return isDaemon ? theirs.sharedWith(reach) : wanted * Number(theirs.isWithin(reach));
    };
    const confined = remember(this.confined, reach, () =>
      this.members
        .map((member) => ({ member, pods: podsHere(member) }))
        .filter(
          ({ member, pods }) => pods > 0 && !member.isJob && !member.usesOtherScheduler && member.eligible.length > 0,
        ),
    );
    return requests.find(
      ({ resource, allocatable }) =>
        sum(confined, ({ member, pods }) => pods * member.amountOf(resource)) >
        sum(reach.nodes, ({ index }) => allocatable[index] ?? 0),
    )?.resource;
  }
}
