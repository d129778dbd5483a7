/** The worst that other workloads can do to one workload by using up resources. */
import { groupBy, remember, sum } from '../model/collections';
import type { Room } from './capacity';
import type { ClusterNode } from './nodes';
import type { PodSet, Request } from './pod-set';
import type { Reach } from './reach';

/** Amounts in use, by resource and node index. */
export class Load {
  private readonly amounts = new Map<string, Float64Array>();

  constructor(private readonly nodeCount: number) {}

  of(resource: string): Float64Array {
    return remember(this.amounts, resource, () => new Float64Array(this.nodeCount));
  }

  add({ requests, eligible }: PodSet, podsAt: (node: ClusterNode) => number = () => 1): void {
    const uses = requests.map(({ resource, amount }) => ({ amount, used: this.of(resource) }));
    for (const node of eligible) {
      const pods = podsAt(node);
      for (const { amount, used } of uses) used[node.index] = (used[node.index] ?? 0) + pods * amount;
    }
  }

  /** How many of the pod set's pods fit on a node beside this load, of which `ownAt` pods are its own. */
  slotsFor(own: PodSet, ownAt: (node: ClusterNode) => number = () => 0): (node: ClusterNode) => number {
    const uses = own.requests.map((request) => ({ ...request, used: this.of(request.resource) }));
    return (node) => {
      let slots = Infinity;
      for (const { amount, allocatable, used } of uses) {
        slots = Math.min(slots, Math.floor(((allocatable[node.index] ?? 0) - (used[node.index] ?? 0)) / amount));
      }
      return Math.max(0, slots + ownAt(node));
    };
  }
}

const hasFixedNodes = (podSet: PodSet): boolean => podSet.isDaemon || podSet.boundTo !== undefined;

function mostPodsAt(podSet: PodSet): (node: ClusterNode) => number {
  const { wanted } = podSet;
  return (node) => (wanted > 0 && podSet.isKeptApartAt(node) ? 1 : Math.min(wanted, podSet.slotsAt(node)));
}

/** The pressure from a set of workloads that one another's priority cannot remove. */
export class ResourceContention {
  /** On each node, the load if every pod that can go there does. */
  private readonly worst: Load;
  /** The part of that which belongs to pods with no choice of node. */
  private readonly fixed: Load;
  private readonly mobile: Map<Reach, PodSet[]>;
  private readonly budgets = new Map<Reach, Map<string, number>>();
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
   * Others cannot be everywhere at once. This is how many of `nodes` their pods, and
   * `ownPods` of the member's own, are enough to fill.
   */
  fillableNodes(own: PodSet, nodes: Room['nodes'], ownPods: number): number {
    const podsAt = mostPodsAt(own);
    return sum(own.requests, ({ resource, amount, allocatable }: Request) => {
      const [worst, fixed] = [this.worst.of(resource), this.fixed.of(resource)];
      const ownFixed = hasFixedNodes(own) ? amount : 0;
      const costs: number[] = [];
      for (const node of nodes) {
        const full = (allocatable[node.index] ?? 0) - amount + 1;
        if ((worst[node.index] ?? 0) + (ownPods - podsAt(node)) * amount < full) continue;
        costs.push(Math.max(0, full - (fixed[node.index] ?? 0) + ownFixed));
      }
      if (costs.length === 0) return 0;
      let budget = this.budget(own.reach, resource) + (ownFixed ? 0 : (ownPods - own.wanted) * amount);
      let filled = 0;
      for (const cost of Float64Array.from(costs).sort()) {
        budget -= cost;
        if (budget < 0) break;
        filled++;
      }
      return filled;
    });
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
          const podsHere = ({ isDaemon, wanted, reach: theirs }: PodSet): number => {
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

  private budget(reach: Reach, resource: string): number {
    return remember(
      remember(this.budgets, reach, () => new Map()),
      resource,
      () =>
        sum([...this.mobile], ([theirs, members]) =>
          reach.overlaps(theirs) ? sum(members, (member) => member.wanted * member.amountOf(resource)) : 0,
        ),
    );
  }
}
