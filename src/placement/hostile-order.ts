/** Looks for an order of scheduling that leaves one workload short, by packing the others onto its nodes first. */
import { greatest, groupBy, sum } from '../model/collections';
import type { Bounds } from './bounds';
import { type ClusterNode, domainOf } from './nodes';
import { scheduleInPlainOrder } from './plain-order';
import type { PodSet } from './pod-set';
import { firstUnusable } from './pod-volumes';
import { rivalsIn } from './relations';
import { type Pod, Scheduler } from './scheduler';

/** In steps, for all of a cluster's workloads together. */
const WORK = 2_000_000;
/** So many pods of one size may be refused by a node before the next size is tried. */
const REFUSALS = 8;

/** Pods of one size, and those sizes in order. */
type Queue = Pod[][];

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
    const movable = this.bounds.podSets.filter(({ boundTo }) => !boundTo);
    const leaving = movable.filter((other) => other === own || own.canPreempt(other) || (afresh && !other.isDaemon));
    for (const pod of leaving.flatMap((other) => scheduler.podsOf(other))) {
      scheduler.move(pod, undefined);
      for (const claim of afresh ? pod.claims : (pod.podSet.volumes.perPod[pod.ordinal] ?? []))
        scheduler.provision(claim, undefined);
    }
    const rivals = movable
      .filter((other) => other !== own && !other.doubt && !own.canPreempt(other))
      .flatMap((other) => scheduler.podsOf(other).filter(({ node }) => !node));
    scheduleInPlainOrder(
      scheduler,
      rivals.filter(({ podSet }) => podSet.isDaemon),
    );
    this.work += (scheduler.pods.length >> 2) + rivals.length + 2 * own.eligible.length;

    const [probe] = scheduler.podsOf(own) as [Pod];
    const queues = this.queuesOf(
      own,
      rivals.filter(({ podSet }) => !podSet.isDaemon),
    );
    const slotsAt = scheduler.used.slotsFor(own);
    // Where whole domains count, they are closed one after the other.
    const wide = own.terms.find(({ domains }) => domains.widest > 1)?.domains;
    const rankOf = (node: ClusterNode): number =>
      firstUnusable(probe.claims, node) ? Infinity : wide ? domainOf(wide, node) : 0;
    const open = own.eligible
      .filter((node) => slotsAt(node) > 0)
      .sort((left, right) => rankOf(left) - rankOf(right) || slotsAt(left) - slotsAt(right));
    // A DaemonSet is short as soon as one node is closed.
    for (const node of own.isDaemon && open.length < own.eligible.length ? [] : open)
      if (this.close(node, probe, queues) && own.isDaemon) break;
    scheduleInPlainOrder(scheduler, scheduler.podsOf(own));
    return scheduler.running(own) < own.wanted;
  }

  /** The rivals' pods: first those that repel it, then by the resource of which they take most, the largest first. */
  private queuesOf(own: PodSet, rivals: readonly Pod[]): Queue[] {
    const { index } = own.eligible[0] as ClusterNode;
    const repelling = rivalsIn(this.bounds.relationsOf(own));
    const alike = groupBy(rivals.toReversed(), ({ podSet }) => (repelling.has(podSet) ? podSet : podSet.shape));
    const sizes = Array.from(alike.values(), (pods) => {
      const [{ podSet }] = pods;
      const shares = own.requests.map(
        ({ resource, allocatable }) => podSet.amountOf(resource) / (allocatable[index] ?? 1),
      );
      const share = repelling.has(podSet) ? Number.MAX_SAFE_INTEGER : greatest(shares, Number);
      return { pods, share, resource: shares.indexOf(share) };
    }).sort((left, right) => right.share - left.share);
    const weightOf = (queue: typeof sizes): number => sum(queue, ({ share, pods }) => share * pods.length);
    return [...groupBy(sizes, ({ resource }) => resource).values()]
      .sort((left, right) => weightOf(right) - weightOf(left))
      .map((queue) => queue.map(({ pods }) => pods));
  }

  /** Spends as little as it can: the largest pods that leave the node open, and then the smallest. */
  private close(node: ClusterNode, probe: Pod, queues: readonly Queue[]): boolean {
    const { scheduler } = this;
    const isOpen = (): boolean => scheduler.filterFor(probe, [])(node);
    const fits = (pod: Pod): boolean => {
      this.work += 8;
      return (
        pod.podSet.accepts(node) &&
        scheduler.isPending(pod) &&
        !scheduler.awaitedBy(pod) &&
        scheduler.filterFor(pod)(node)
      );
    };
    const leavesRoom = ({ podSet }: Pod): boolean =>
      probe.podSet.requests.every(
        ({ resource, amount, allocatable }) =>
          (scheduler.used.of(resource)[node.index] ?? 0) + podSet.amountOf(resource) + amount <=
          (allocatable[node.index] ?? 0),
      );
    const closesWith = (pods: Pod[], isWanted: (pod: Pod) => boolean): boolean => {
      for (let last = pods.at(-1); last && this.work++ < WORK && isWanted(last); last = pods.at(-1)) {
        const pod = pods.slice(-REFUSALS).findLast(fits);
        if (!pod) return false;
        pods.splice(pods.lastIndexOf(pod), 1);
        scheduler.move(pod, node);
        if (!isOpen()) return true;
      }
      return false;
    };
    return (
      !isOpen() ||
      queues.some(
        (queue) =>
          queue.some((pods) => closesWith(pods, leavesRoom)) ||
          queue.toReversed().some((pods) => closesWith(pods, () => true)),
      )
    );
  }
}
