import { sum } from '../model/collections';
import type { Range } from '../placement/bounds';
import { type Group, groupAround, groupKeyOf } from '../placement/interaction';
import type { ClusterNode } from '../placement/nodes';
import { type Outage, UNREACHABLE } from '../placement/outage';
import { scheduleInPlainOrder } from '../placement/plain-order';
import type { PodSet } from '../placement/pod-set';
import type { Pod, Scheduler } from '../placement/scheduler';
import { type Prospect, prospectsOf } from './displaced';
import { gatherOn } from './gather';
import { boundedLoss, type Counts, fewestKept, recoveryDoubt } from './loss-bounds';
import { type Obstacle, obstacleTo } from './obstacle';
import type { RunningCluster } from './running-cluster';

/** Something that can happen to a workload. */
export interface Example {
  readonly keeps: number;
  readonly recovers: number;
  /** Set if it stays short. */
  readonly obstacle?: Obstacle;
}

/** Counts that some order reaches, with the lowest of each. */
export interface ExactCounts extends Counts {
  readonly worst: Example;
}

const EMPTY: Range = { min: Infinity, max: -Infinity };
const widened = ({ min, max }: Range, count: number): Range => ({
  min: Math.min(min, count),
  max: Math.max(max, count),
});
export const isExact = ({ keeps, recovers }: Counts): boolean =>
  keeps.min === keeps.max && recovers.min === recovers.max;

/** The loss of some nodes at once. Each answer is worked out when it is first asked for. */
export class Loss {
  private readonly lost: ReadonlySet<ClusterNode>;
  private readonly outage: Outage;
  private readonly exact = new Map<PodSet, ExactCounts>();
  private readonly tried = new Set<string>();
  private prospects?: Map<Pod, Prospect> | null;
  private plain?: Map<PodSet, Example>;

  constructor(
    private readonly cluster: RunningCluster,
    readonly nodes: readonly ClusterNode[],
  ) {
    this.lost = new Set(nodes);
    this.outage = { nodes: this.lost, taint: UNREACHABLE };
  }

  /** The tightest that can be had. */
  countsOf(own: PodSet): Counts {
    const bounded = this.bounded(own);
    const { keeps, recovers } = (isExact(bounded) ? undefined : this.searched(own)) ?? bounded;
    return { keeps, recovers };
  }

  /** Whether the loss can change anything for the workload. */
  touches(own: PodSet): boolean {
    return !this.knownProspects() || this.cluster.example.podsOf(own).some(({ node }) => !node || this.lost.has(node));
  }

  fewestKept(own: PodSet): number {
    return this.cluster.isKnown ? this.bounded(own).keeps.min : fewestKept(this.cluster, own, this.lost);
  }

  bounded(own: PodSet): Counts {
    const prospects = this.knownProspects();
    if (!prospects) return boundedLoss(this.cluster, own, this.lost);
    const pods = this.cluster.example.podsOf(own);
    const keeps = sum(pods, ({ node }) => Number(node !== undefined && !this.lost.has(node)));
    const plus = (...kinds: Prospect[]): number =>
      keeps + sum(pods, (pod) => Number(kinds.includes(prospects.get(pod) ?? 'never')));
    const [min, max] = [plus('sure'), plus('sure', 'open')];
    const otherwise = min < max ? boundedLoss(this.cluster, own, this.lost).recovers : { min, max };
    return {
      keeps: { min: keeps, max: keeps },
      recovers: { min: Math.max(min, otherwise.min), max: Math.min(max, otherwise.max) },
    };
  }

  /** Undefined if there are too many orders, or something is not modelled. */
  searched(own: PodSet): ExactCounts | undefined {
    const { bounds, allowance } = this.cluster;
    const known = this.exact.get(own);
    if (known || allowance.left <= 0) return known;
    allowance.left -= 4 * own.eligible.length;
    const group = groupAround([own], bounds, this.cluster.during(this.outage).preemptors());
    if (!group || group.members.some(recoveryDoubt)) return undefined;
    // One that failed would fail again.
    if (this.tried.size === this.tried.add(groupKeyOf(group, bounds)).size) return undefined;
    for (const [member, counts] of this.search(group) ?? []) this.exact.set(member, counts);
    return this.exact.get(own);
  }

  /** What happens from the cluster's example placement, in a plain order. */
  inPlainOrder(own: PodSet): Example {
    const { example, podSets } = this.cluster;
    this.plain ??= example.trying(() => this.play(example, example.pods, podSets));
    return this.plain.get(own) as Example;
  }

  /** What happens if it has all the pods that it can on the lost nodes, and is first to be rescheduled. */
  atWorst(own: PodSet): Example | undefined {
    const { example, bounds } = this.cluster;
    // With these, it matters what becomes of the other workloads' pods.
    const hasWideRivals = [...bounds.relationsOf(own).rivals.keys()].some((domains) => domains && domains.widest > 1);
    if (own.affinity.length > 0 || bounds.limitsOf(own).shared.length > 0 || hasWideRivals || own.usesOtherScheduler)
      return undefined;
    return example.trying(() => {
      if (!gatherOn(this.cluster, own, this.nodes)) return undefined;
      const first = this.play(example, example.podsOf(own), [own]).get(own) as Example;
      const lost = first.recovers < own.wanted ? this.nodes.flatMap((node) => example.podsOn(node)) : [];
      if (!lost.some((pod) => this.isRescheduled(pod) && pod.podSet.preemptsBelow > bounds.lowestPriority))
        return first;
      // One that comes later may preempt a pod, and leave room to spare.
      const last = this.play(example, [...lost, ...example.podsOf(own)], [own]).get(own) as Example;
      return { ...last, keeps: first.keeps };
    });
  }

  /** Removes those of `pods` that are on lost nodes, and gives all of them that wait for a new node. */
  private strike(scheduler: Scheduler, pods: readonly Pod[]): Pod[] {
    scheduler.outage = this.outage;
    for (const pod of pods) if (pod.node && this.lost.has(pod.node)) scheduler.move(pod, undefined);
    return pods.filter((pod) => !pod.node && this.isRescheduled(pod));
  }

  private readonly isRescheduled = (pod: Pod): boolean =>
    this.cluster.isRecreated(pod) && !this.cluster.bounds.isSettled(pod.podSet);

  private exampleOf(own: PodSet, scheduler: Scheduler, keeps: number): Example {
    const short = scheduler.podsOf(own).find((pod) => !scheduler.runs(pod));
    const obstacle = short && !own.isDaemon ? obstacleTo(short, scheduler, this.cluster.isRecreated(short)) : undefined;
    return { keeps, recovers: scheduler.running(own), obstacle };
  }

  private play(scheduler: Scheduler, pods: readonly Pod[], podSets: readonly PodSet[]): Map<PodSet, Example> {
    const pending = this.strike(scheduler, pods);
    const keeps = podSets.map((own) => scheduler.running(own));
    scheduleInPlainOrder(scheduler, pending, this.isRescheduled);
    return new Map(podSets.map((own, at) => [own, this.exampleOf(own, scheduler, keeps[at] ?? 0)]));
  }

  private knownProspects(): Map<Pod, Prospect> | null {
    const { example, isKnown, unplaced } = this.cluster;
    if (this.prospects === undefined) {
      const pods = [...this.nodes.flatMap((node) => example.podsOn(node)), ...unplaced];
      this.prospects = (isKnown && example.trying(() => prospectsOf(example, this.strike(example, pods)))) || null;
    }
    return this.prospects;
  }

  /** Plays every order for one group. Undefined if there are too many. */
  search(group: Group): Map<PodSet, ExactCounts> | undefined {
    const roleOf = (node: ClusterNode): number => Number(this.lost.has(node));
    const { search, starts = [] } = this.cluster.startsOf(group, roleOf) ?? {};
    if (!search) return undefined;
    const { scheduler } = search;
    const counts = group.members.map((own) => ({
      own,
      keeps: EMPTY,
      recovers: EMPTY,
      obstacle: undefined as Obstacle | undefined,
    }));
    const struck = starts.map((state) => {
      this.strike(search.restore(state), scheduler.pods);
      for (const each of counts) each.keeps = widened(each.keeps, scheduler.running(each.own));
      return search.save();
    });
    const pods = search.pods.filter(this.isRescheduled);
    const atEnd = (): undefined => {
      for (const each of counts) {
        const running = scheduler.running(each.own);
        if (running < each.recovers.min) each.obstacle = this.exampleOf(each.own, scheduler, 0).obstacle;
        each.recovers = widened(each.recovers, running);
      }
    };
    if (!search.endStates(struck, { next: (state) => search.placements(state, pods), roleOf, atEnd })) return undefined;
    return new Map(
      counts.map(({ own, keeps, recovers, obstacle }) => [
        own,
        { keeps, recovers, worst: { keeps: keeps.min, recovers: recovers.min, obstacle } },
      ]),
    );
  }
}
