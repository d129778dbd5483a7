/** Looks for an order of scheduling that leaves one workload short, by packing the others onto its nodes first. */
import { groupBy, sum } from '../model/collections';
import type { Bounds } from './bounds';
import { NodeCloser, SPENDINGS, type Spending } from './close-nodes';
import { type ClusterNode, domainOf } from './nodes';
import { scheduleInPlainOrder } from './plain-order';
import type { PodSet } from './pod-set';
import { firstUnusable } from './pod-volumes';
import { MAX_PODS_PLAYED, type Pod, Scheduler } from './scheduler';

/** In steps, for all of a cluster's workloads together. */
const WORK = 10_000_000;
const STEPS_TO_SCHEDULE = 32;

/** Equal for workloads that the same packing of the others keeps out. */
const packingKeyOf = (own: PodSet): string =>
  [
    own.shape,
    own.isDaemon,
    own.preemptsBelow,
    own.eligible.length,
    own.terms.map(({ topologyKey }) => topologyKey),
  ].join(' ');

/** The nodes that have room for the pod, those that are quickest to close first. A domain that counts whole stays together. */
function inClosingOrder({ podSet: own, claims }: Pod, scheduler: Scheduler): ClusterNode[] {
  const slotsAt = scheduler.used.slotsFor(own);
  const wide = own.terms.find(({ domains }) => domains.widest > 1)?.domains;
  const open = own.eligible.filter((node) => slotsAt(node) > 0).sort((left, right) => slotsAt(left) - slotsAt(right));
  const domains = groupBy(open, (node) => (firstUnusable(claims, node) ? undefined : wide ? domainOf(wide, node) : 0));
  return Array.from(domains, ([id, nodes]) => ({ nodes, slots: id === undefined ? Infinity : sum(nodes, slotsAt) }))
    .sort((left, right) => left.slots - right.slots)
    .flatMap(({ nodes }) => nodes);
}

export class HostileOrders {
  /** Those that have left a workload short. */
  private readonly packings = new Map<string, Scheduler>();
  private last?: Scheduler;
  /** The tries that failed, each of which is not worth making again for a like workload. */
  private readonly failed = new Set<string>();
  private work = 0;

  /** Where these can go depends on where others are, and not only on the room that those leave. */
  private readonly dependent: ReadonlySet<PodSet>;

  constructor(private readonly bounds: Bounds) {
    this.dependent = new Set(
      bounds.podSets.filter((own) => own.affinity.length > 0 || bounds.limitsOf(own).shared.length > 0),
    );
  }

  /** A scheduler in which `own` is short and cannot place another pod. It holds until the next call. */
  against(own: PodSet): Scheduler | undefined {
    const { bounds } = this;
    // For these, a node that is closed now may open again.
    if (this.dependent.has(own) || this.work >= WORK) return undefined;
    const key = packingKeyOf(own);
    // What was packed against another workload mostly serves for this one too, unless that has made its volume.
    const hasSharedVolume = own.volumes.shared.some(({ topology }) => topology);
    const earlier = hasSharedVolume ? undefined : (this.packings.get(key) ?? this.last);
    if (earlier && this.leavesShort(own, earlier, 'scarcest resource')) return earlier;
    const attempt = `${key} ${own.wanted}`;
    if (this.failed.has(attempt)) return undefined;
    for (const spending of SPENDINGS) {
      const fresh = new Scheduler(bounds.podSets, bounds.relationsOf);
      if (!this.leavesShort(own, fresh, spending)) continue;
      if (this.packings.size * fresh.pods.length > MAX_PODS_PLAYED) this.packings.clear();
      this.packings.set(key, fresh);
      this.last = fresh;
      return fresh;
    }
    this.failed.add(attempt);
    return undefined;
  }

  private leavesShort(own: PodSet, scheduler: Scheduler, spending: Spending): boolean {
    const movable = this.bounds.podSets.filter(({ boundTo }) => !boundTo);
    const leaving = movable.filter((other) => other === own || own.canPreempt(other) || this.dependent.has(other));
    for (const pod of leaving.flatMap((other) => scheduler.podsOf(other))) {
      scheduler.move(pod, undefined);
      for (const claim of pod.podSet.volumes.perPod[pod.ordinal] ?? []) scheduler.provision(claim, undefined);
    }
    const rivals = scheduler.pods.filter(
      ({ node, podSet }) => !node && podSet !== own && !podSet.doubt && !own.canPreempt(podSet),
    );
    scheduleInPlainOrder(
      scheduler,
      rivals.filter(({ podSet }) => podSet.isDaemon),
    );

    const [probe] = scheduler.podsOf(own) as [Pod];
    const closer = new NodeCloser(
      scheduler,
      probe,
      rivals.filter(({ podSet }) => !podSet.isDaemon),
      spending,
    );
    const open = inClosingOrder(probe, scheduler);
    this.work += (scheduler.pods.length >> 2) + 4 * rivals.length + 2 * own.eligible.length;
    // A DaemonSet is short as soon as one node is closed.
    for (const node of own.isDaemon && open.length < own.eligible.length ? [] : open)
      if (this.work + closer.work >= WORK || (closer.close(node) && own.isDaemon)) break;
    this.work += closer.work;
    scheduleInPlainOrder(scheduler, scheduler.podsOf(own));
    return scheduler.running(own) < own.wanted && this.staysAsItIs(own, scheduler);
  }

  /** The pods that are still to come only take more room, unless one of them preempts. */
  private staysAsItIs(own: PodSet, scheduler: Scheduler): boolean {
    const pending = scheduler.pods.filter(({ node }) => !node);
    if (!pending.some(({ podSet }) => podSet !== own && podSet.preemptsBelow > this.bounds.lowestPriority)) return true;
    const before = scheduler.running(own);
    this.work += STEPS_TO_SCHEDULE * pending.length;
    return scheduler.trying(() => {
      scheduleInPlainOrder(scheduler, pending);
      return scheduler.running(own) === before;
    });
  }
}
