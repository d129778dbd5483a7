/** Packs other workloads' pods onto nodes until one pod no longer fits there, and spends as few of them as it can. */
import { groupBy, sum } from '../model/collections';
import type { ClusterNode } from './nodes';
import type { PodSet, Request } from './pod-set';
import { rivalsIn } from './relations';
import type { Pod, Scheduler } from './scheduler';

/** So many pods of one size may be refused by a node before another size is tried. */
const REFUSALS = 8;
/** Of the largest sizes, so many are tried as the first of a node's last three pods. */
const SIZES_TRIED = 6;

/** Pods that request the same amount of one resource. */
interface Size {
  readonly amount: number;
  readonly pods: Pod[];
}

/** The pods that are spent on one resource, the largest first. */
interface Supply {
  readonly request: Request;
  readonly sizes: readonly Size[];
}

interface Choice {
  readonly size: Size | undefined;
  /** By how much the pods that follow from it exceed what is needed. */
  readonly excess: number;
}

/** The first of one or two pods that add up to `needed` with the least to spare. */
function bestPair(sizes: readonly Size[], needed: number): Choice {
  let best: Choice = { size: undefined, excess: Infinity };
  let partner = sizes.length - 1;
  for (const size of sizes) {
    const rest = needed - size.amount;
    while (partner >= 0 && (sizes[partner] as Size).amount < rest) partner--;
    const other = sizes[partner] === size && size.pods.length < 2 ? sizes[partner - 1] : sizes[partner];
    const excess = rest <= 0 ? -rest : (other?.amount ?? Infinity) - rest;
    if (excess < best.excess) best = { size, excess };
  }
  return best;
}

/** The largest, until three pods can do the rest. Those are chosen to leave the least to spare. */
function nextSize(sizes: readonly Size[], needed: number): Size | undefined {
  const [largest] = sizes;
  if (!largest || needed > 3 * largest.amount) return largest;
  let best = bestPair(sizes, needed);
  for (const size of sizes.filter(({ amount }) => amount < needed).slice(0, SIZES_TRIED)) {
    const { excess } = bestPair(sizes, needed - size.amount);
    if (excess < best.excess) best = { size, excess };
  }
  return best.size ?? largest;
}

/**
 * A pod goes furthest on the resource of which it takes the largest share. But where the probe asks for little of that
 * one, few sums both close a node and fit on it. Then it is better to spend all pods on the scarcest resource.
 */
export const SPENDINGS = ['largest share', 'scarcest resource'] as const;
export type Spending = (typeof SPENDINGS)[number];

export class NodeCloser {
  /** In steps, so far. */
  work = 0;
  private readonly repelling: Pod[];
  private readonly supplies: readonly Supply[];

  /** `rivals` have no node yet. */
  constructor(
    private readonly scheduler: Scheduler,
    private readonly probe: Pod,
    rivals: readonly Pod[],
    spending: Spending,
  ) {
    const own = probe.podSet;
    const { index } = own.eligible[0] as ClusterNode;
    const repels = rivalsIn(scheduler.relationsOf(own));
    // Of what the probe leaves on a node.
    const shareOf = (rival: PodSet, { resource, amount, allocatable }: Request): number =>
      rival.amountOf(resource) / Math.max(1, (allocatable[index] ?? 0) - amount);
    const largestBy = (amountOf: (request: Request) => number): Request =>
      own.requests.reduce((best, request) => (amountOf(request) > amountOf(best) ? request : best));
    const scarcest = largestBy((request) => sum(rivals, ({ podSet }) => shareOf(podSet, request)));
    const spentOn = ({ podSet }: Pod): Request =>
      spending === 'scarcest resource' ? scarcest : largestBy((request) => shareOf(podSet, request));
    // Each list is taken from its end, and a StatefulSet's pods come in the order of their ordinals.
    const pods = rivals.toReversed();
    this.repelling = pods.filter(({ podSet }) => repels.has(podSet));
    const others = pods.filter(({ podSet }) => !repels.has(podSet));
    this.supplies = Array.from(groupBy(others, spentOn), ([request, spent]) => ({
      request,
      weight: sum(spent, ({ podSet }) => shareOf(podSet, request)),
      sizes: Array.from(
        groupBy(spent, ({ podSet }) => podSet.amountOf(request.resource)),
        ([amount, alike]) => ({ amount, pods: alike }),
      ).sort((left, right) => right.amount - left.amount),
    })).sort((left, right) => right.weight - left.weight);
  }

  /** False if the pods that are left do not suffice. Those that it has tried stay on the node. */
  close(node: ClusterNode): boolean {
    const isOpen = (): boolean => this.scheduler.filterFor(this.probe, [])(node);
    if (!isOpen()) return true;
    while (this.moveOneOf(this.repelling, node)) if (!isOpen()) return true;
    return this.supplies.some((supply) => this.fill(node, supply) && !isOpen());
  }

  /** Whether the node then has too little of the resource. */
  private fill(node: ClusterNode, { request, sizes }: Supply): boolean {
    const used = this.scheduler.used.of(request.resource);
    const needed = (): number => (request.allocatable[node.index] ?? 0) - (used[node.index] ?? 0) - request.amount + 1;
    let usable = sizes.filter(({ pods }) => pods.length > 0);
    while (needed() > 0) {
      const size = nextSize(usable, needed());
      if (!size) return false;
      this.work += usable.length >> 1;
      if (!this.moveOneOf(size.pods, node) || size.pods.length === 0) usable = usable.filter((each) => each !== size);
    }
    return true;
  }

  private moveOneOf(pods: Pod[], node: ClusterNode): boolean {
    const { scheduler } = this;
    const pod = pods.slice(-REFUSALS).findLast((each) => {
      this.work += 8;
      return (
        each.podSet.accepts(node) &&
        scheduler.isPending(each) &&
        !scheduler.awaitedBy(each) &&
        scheduler.filterFor(each)(node)
      );
    });
    if (!pod) return false;
    pods.splice(pods.lastIndexOf(pod), 1);
    scheduler.move(pod, node);
    return true;
  }
}
