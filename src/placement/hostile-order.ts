/** Looks for an order of scheduling that leaves one workload short, by packing the others onto its nodes first. */
import { greatest, groupBy, sum } from '../model/collections';
import type { Bounds } from './bounds';
import type { ClusterNode } from './nodes';
import { scheduleInPlainOrder } from './plain-order';
import type { PodSet } from './pod-set';
import { type Pod, Scheduler } from './scheduler';

/** In steps, for all of a cluster's workloads together. */
const WORK = 4_000_000;

export class HostileOrders {
  private readonly scheduler: Scheduler;
  private work = 0;

  constructor(private readonly bounds: Bounds) {
    this.scheduler = new Scheduler(bounds.podSets, bounds.relationsOf);
  }

  /** A scheduler in which `own` is short and cannot place another pod. It holds until the next call. */
  against(own: PodSet): Scheduler | undefined {
    // With these, a node that is closed now may open again.
    if (own.affinity.length > 0 || this.bounds.limitsOf(own).shared.length > 0) return undefined;
    // What was packed against the last workload mostly serves for this one too.
    const startsAfresh = this.work === 0 ? [true] : [false, true];
    return startsAfresh.some((afresh) => this.work < WORK && this.leavesShort(own, afresh))
      ? this.scheduler
      : undefined;
  }

  private leavesShort(own: PodSet, afresh: boolean): boolean {
    const { scheduler } = this;
    const movable = scheduler.pods.filter(({ podSet }) => !podSet.boundTo);
    for (const pod of movable)
      if (afresh || pod.podSet === own || own.canPreempt(pod.podSet)) scheduler.move(pod, undefined);
    for (const pod of movable)
      if (!pod.node)
        for (const claim of pod.podSet.volumes.perPod[pod.ordinal] ?? []) scheduler.provisioned.delete(claim);
    if (afresh) scheduler.provisioned.clear();
    const rivals = movable.filter(
      ({ podSet, node }) => !node && podSet !== own && !podSet.doubt && !own.canPreempt(podSet),
    );
    scheduleInPlainOrder(
      scheduler,
      rivals.filter(({ podSet }) => podSet.isDaemon),
    );
    this.work += movable.length;

    const [probe] = scheduler.podsOf(own) as [Pod];
    const queues = this.queuesOf(
      own,
      rivals.filter(({ podSet }) => !podSet.isDaemon),
    );
    const slotsAt = scheduler.used.slotsFor(own);
    for (const node of own.eligible.toSorted((left, right) => slotsAt(left) - slotsAt(right))) {
      // A DaemonSet is short as soon as one node is closed.
      if (this.close(node, probe, queues) && own.isDaemon) break;
    }
    scheduleInPlainOrder(scheduler, scheduler.podsOf(own));
    return scheduler.running(own) < own.wanted;
  }

  /** The rivals' pods: first those that repel it, then by the resource of which they take most, the largest first. */
  private queuesOf(own: PodSet, rivals: readonly Pod[]): Pod[][] {
    const { index } = own.eligible[0] as ClusterNode;
    const repelling = new Set([...this.bounds.relationsOf(own).rivals.values()].flatMap((podSets) => [...podSets]));
    const weighed = Array.from(
      groupBy(rivals, ({ podSet }) => podSet),
      ([podSet, pods]) => {
        const shares = own.requests.map(
          ({ resource, allocatable }) => podSet.amountOf(resource) / (allocatable[index] ?? 1),
        );
        const share = greatest(shares, (each) => each);
        return { pods, share, queue: repelling.has(podSet) ? -1 : shares.indexOf(share) };
      },
    );
    const queues = [
      ...groupBy(
        weighed.sort((left, right) => right.share - left.share),
        ({ queue }) => queue,
      ).values(),
    ];
    const weightOf = (queue: typeof weighed): number =>
      queue[0]?.queue === -1 ? Infinity : sum(queue, ({ share, pods }) => share * pods.length);
    return queues
      .sort((left, right) => weightOf(right) - weightOf(left))
      .map((queue) => queue.flatMap(({ pods }) => pods));
  }

  private close(node: ClusterNode, probe: Pod, queues: Pod[][]): boolean {
    const { scheduler } = this;
    const takes = (pod: Pod): boolean => {
      this.work += 8;
      return scheduler.filterFor(pod, pod === probe ? [] : undefined)(node);
    };
    if (!takes(probe)) return true;
    for (const [at, queue] of queues.entries()) {
      let refused: PodSet | undefined;
      for (const pod of queue) {
        if (pod.podSet === refused || this.work > WORK) continue;
        const isPlaced =
          scheduler.isPending(pod) && !scheduler.awaitedBy(pod) && !pod.podSet.rejectionOf(node) && takes(pod);
        if (isPlaced) scheduler.move(pod, node);
        else refused = pod.podSet;
        if (isPlaced && !takes(probe)) break;
      }
      queues[at] = queue.filter((pod) => !pod.node);
      if (!takes(probe)) return true;
    }
    return false;
  }
}
