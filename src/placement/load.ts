import { remember } from '../model/collections';
import type { ClusterNode } from './nodes';
import type { PodSet } from './pod-set';

/** Amounts in use, by resource and node index. */
export class Load {
  private readonly amounts = new Map<string, Float64Array>();

  constructor(private readonly nodeCount: number) {}

  of(resource: string): Float64Array {
    return remember(this.amounts, resource, () => new Float64Array(this.nodeCount));
  }

  /** Adds pods to each of the nodes, which are by default where the pods are bound, or else may be. */
  add(
    own: PodSet,
    podsAt: (node: ClusterNode) => number = () => 1,
    nodes: readonly ClusterNode[] = own.boundTo ?? own.eligible,
  ): void {
    const uses = own.requests.map(({ resource, amount }) => ({ amount, used: this.of(resource) }));
    for (const node of nodes) {
      const pods = podsAt(node);
      for (const { amount, used } of uses) used[node.index] = (used[node.index] ?? 0) + pods * amount;
    }
  }

  /** How many of the pod set's pods fit on a node beside this load, of which `ownAt` pods are its own. */
  slotsFor(own: PodSet, ownAt: (node: ClusterNode) => number = () => 0): (node: ClusterNode) => number {
    const uses = own.requests.map(({ resource, amount, allocatable }) => ({
      amount,
      allocatable,
      used: this.of(resource),
    }));
    return (node) => {
      let slots = Infinity;
      for (const { amount, allocatable, used } of uses) {
        slots = Math.min(slots, Math.floor(((allocatable[node.index] ?? 0) - (used[node.index] ?? 0)) / amount));
      }
      return Math.max(0, slots + ownAt(node));
    };
  }
}
