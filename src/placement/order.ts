/** Says why the order of scheduling leaves a workload's count open, with an order that shows it. */
import { groupBy, sum } from '../model/collections';
import { describe } from '../model/object';
import { listSome, plural } from '../model/text';
import type { Bounds } from './bounds';
import { HostileOrders } from './hostile-order';
import type { Interaction } from './interaction';
import { scheduleInPlainOrder } from './plain-order';
import type { PodSet } from './pod-set';
import { rivalsIn } from './relations';
import { MAX_PODS_PLAYED, Scheduler } from './scheduler';

export interface OrderDoubt {
  readonly doubt: string;
  readonly cure?: string;
  /** Even a plain order leaves it short. */
  readonly isLikelyShort?: boolean;
}

export const namesOf = (podSets: readonly PodSet[]): string =>
  listSome([...new Set(podSets.map(({ workload }) => describe(workload.object)))]);

/** The nodes that have none of its pods, and who holds them: those that repel it first, then the largest. */
function closedTo(own: PodSet, scheduler: Scheduler): { nodes: string[]; rivals: PodSet[] } {
  const [pending] = scheduler.podsOf(own).filter(({ node }) => !node);
  const repelling = rivalsIn(scheduler.relationsOf(own));
  const accepts = pending && scheduler.filterFor(pending, []);
  const nodes = own.eligible.filter(
    (node) =>
      !accepts?.(node) &&
      !(own.slotsAt(node) === 1 || own.isKeptApartAt(node)
        ? scheduler.podsOn(node).some(({ podSet }) => podSet === own)
        : false),
  );
  const pods = groupBy(
    nodes.flatMap((node) => scheduler.podsOn(node)),
    ({ podSet }) => podSet,
  );
  const shareOf = (rival: PodSet): number =>
    sum(
      own.requests,
      ({ resource, allocatable }) => rival.amountOf(resource) / (allocatable[nodes[0]?.index ?? 0] ?? 1),
    );
  const weights = new Map(
    Array.from(pods, ([rival, { length }]) => [
      rival,
      repelling.has(rival) ? Number.MAX_VALUE : length * shareOf(rival),
    ]),
  );
  const weightOf = (rival: PodSet): number => weights.get(rival) ?? 0;
  const rivals = [...pods.keys()].filter((rival) => rival !== own && !rival.boundTo);
  // DaemonSets are on every node, so naming them tells little.
  const telling = rivals.filter((rival) => !rival.isDaemon || repelling.has(rival));
  return {
    nodes: nodes.map(({ name }) => name),
    rivals: (telling.length > 0 ? telling : rivals).sort((left, right) => weightOf(right) - weightOf(left)),
  };
}

function cureFor(own: PodSet, rivals: readonly PodSet[]): string {
  if (own.volumes.all.some(({ topology, isImmediate }) => topology && isImmediate))
    return 'Use a StorageClass with volumeBindingMode: WaitForFirstConsumer, so that each volume is made where its pod fits.';
  if (rivals.length === 0) return 'Loosen its affinity or its spread, or add a node.';
  if (own.isDaemon && own.pod.priorityClassName !== 'system-node-critical')
    return 'Give it priorityClassName: system-node-critical, or another class above theirs, so that its pods preempt them.';
  return 'Give it a priority class above theirs, so that its pods preempt them, or add a node.';
}

/** Orders of one cluster's install. Each is played when it is first needed. */
export class Orders {
  private readonly isPlayable: boolean;
  private placesAll?: boolean;
  private plainOrder?: Scheduler;
  private hostileOrders?: HostileOrders;

  constructor(private readonly bounds: Bounds) {
    this.isPlayable = sum(bounds.podSets, ({ wanted }) => wanted) <= MAX_PODS_PLAYED;
  }

  canPlaceAll(): boolean {
    this.placesAll ??= this.plain()?.pods.every(({ node, podSet }) => node || podSet.eligible.length === 0) ?? false;
    return this.placesAll;
  }

  /** `most` is the most pods that any order may place. */
  explain(own: PodSet, most: number, interaction: Interaction | undefined): OrderDoubt {
    const plain = this.plain();
    const inPlainOrder = plain?.running(own) ?? 0;
    const isLikelyShort = plain !== undefined && inPlainOrder < most;
    const plainly = `A plain order, with DaemonSets and the largest pods first, places ${inPlainOrder} of ${own.wanted}`;
    const short = interaction
      ? worstEndOf(own, interaction)
      : isLikelyShort
        ? plain
        : plain && this.hostile().against(own);
    if (!short || short.running(own) >= most) {
      const doubt = 'the search gave up, as there are too many orders to try, and it found none that leaves a pod out';
      return { doubt: plain ? `${doubt}. ${plainly}` : doubt };
    }
    const { nodes, rivals } = closedTo(own, short);
    const cause =
      rivals.length > 0
        ? `${namesOf(rivals)} can crowd it out of ${listSome(nodes)}`
        : 'its first pods or volumes can go where the rest cannot follow';
    return {
      doubt: `it depends on the order in which pods are scheduled: ${cause}, which leaves ${plural(own.wanted - short.running(own), 'pod')} Pending. ${plainly}`,
      cure: cureFor(own, rivals),
      isLikelyShort,
    };
  }

  private plain(): Scheduler | undefined {
    if (this.isPlayable && !this.plainOrder) {
      this.plainOrder = new Scheduler(this.bounds.podSets, this.bounds.relationsOf);
      scheduleInPlainOrder(this.plainOrder, this.plainOrder.pods);
    }
    return this.plainOrder;
  }

  private hostile(): HostileOrders {
    this.hostileOrders ??= new HostileOrders(this.bounds);
    return this.hostileOrders;
  }
}

function worstEndOf(own: PodSet, { search, ends }: Interaction): Scheduler {
  const counts = ends.map((state) => search.restore(state).running(own));
  const fewest = counts.reduce((lowest, count) => Math.min(lowest, count));
  return search.restore(ends[counts.indexOf(fewest)] ?? search.save());
}
