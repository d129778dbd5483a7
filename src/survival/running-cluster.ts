import { greatest, remember, sum, uniqueBy } from '../model/collections';
import { FleetError } from '../model/error';
import { isPendingDaemonPod } from '../model/running-pods';
import { Bounds, type Range } from '../placement/bounds';
import { type Group, schedulerFor } from '../placement/interaction';
import { classesOf, traitsSeenBy } from '../placement/likeness';
import { LowerBounds } from '../placement/lower-bounds';
import type { ClusterNode } from '../placement/nodes';
import type { Outage } from '../placement/outage';
import type { Placement } from '../placement/placement';
import { scheduleInPlainOrder } from '../placement/plain-order';
import type { PodSet } from '../placement/pod-set';
import { MAX_PODS_PLAYED, type Pod, Scheduler } from '../placement/scheduler';
import { type Allowance, type Rules, Search, type State } from '../placement/search';
import { type Budget, budgetsOver } from './budgets';
import { type Member, membersOf } from './members';

/** Closed forms for a time when some nodes are out. */
export interface OutageBounds {
  readonly lower: LowerBounds;
  /** The workloads that may find no node without preempting. */
  preemptors(): readonly PodSet[];
  /** Whether a pod that has to move may be able to get a node only by preempting one of `own`. */
  mayPreempt(own: PodSet): boolean;
}

/** The steps that the searches for one question may take. The most is a few seconds' work. */
export const WORK = { oneEvent: 24_000_000, scenario: 6_000_000, inPassing: 500_000 };
/** A large cluster's searches seldom end, so it gets about as much as a check takes. */
const MAX_PODS_WHEN_SMALL = 100;
const MAX_WORK_WHEN_LARGE = 1_500_000;

/** A cluster before an event: what runs on it, and what is known of where. */
export class RunningCluster {
  readonly nodes: readonly ClusterNode[];
  readonly podSets: readonly PodSet[];
  readonly bounds: Bounds;
  readonly budgets: readonly Budget<PodSet>[];
  /** In one placement that can come about: the known pods where they are, and the rest in a plain order. */
  readonly example: Scheduler;
  /** The example's pods that have no node. */
  readonly unplaced: readonly Pod[];
  /** Whether the example is the only placement. */
  readonly isKnown: boolean;
  /** Whether the example runs every pod that any order could. */
  readonly isComplete: boolean;
  allowance: Allowance = { left: 0, perSearch: 0 };
  private readonly isSmall: boolean;
  private readonly members: Map<PodSet, Member>;
  private readonly budgetsByPodSet = new Map<PodSet, Budget<PodSet>[]>();
  private readonly outages = new Map<string, OutageBounds>();
  private knownClasses?: Int32Array;
  private knownRepresentatives?: readonly ClusterNode[];

  constructor(
    readonly placement: Placement,
    work: number,
  ) {
    this.nodes = placement.nodes;
    this.members = new Map(membersOf(placement).map((member) => [member.podSet, member]));
    this.podSets = [...this.members.keys()];
    const pods = sum(this.podSets, ({ wanted }) => wanted);
    if (pods > MAX_PODS_PLAYED)
      throw new FleetError(`The cluster has ${pods} pods, and survival is worked out for at most ${MAX_PODS_PLAYED}.`);
    this.isSmall = pods <= MAX_PODS_WHEN_SMALL;
    this.allow(work);
    const daemonSetsFirst = ![...placement.livePods.owned.values()].some((each) => each.some(isPendingDaemonPod));
    this.bounds = new Bounds(this.podSets, this.nodes, { daemonSetsFirst });
    this.budgets = budgetsOver(placement.objects, this.podSets, (podSet) => podSet);
    for (const budget of this.budgets)
      for (const own of budget.covered) remember(this.budgetsByPodSet, own, () => []).push(budget);

    this.example = this.withKnownPods(new Scheduler(this.podSets, this.bounds.relationsOf));
    const free = this.example.pods.filter(({ node }) => !node);
    const awaitsVolumes = free.some((pod) => this.example.awaitedBy(pod));
    this.unplaced = scheduleInPlainOrder(this.example, free);
    this.isKnown = !awaitsVolumes && free.every(({ node, podSet }) => !node || this.bounds.isSettled(podSet));
    this.isComplete = this.unplaced.every(
      ({ podSet }) => this.example.running(podSet) >= this.bounds.rangeOf(podSet).max,
    );
  }

  /** Starts a new allowance, so that no answer depends on what was asked before it. */
  allow(work: number): void {
    const left = this.isSmall ? work : Math.min(work, MAX_WORK_WHEN_LARGE);
    this.allowance = { left, perSearch: 0.75 * left };
  }

  member(own: PodSet): Member {
    return this.members.get(own) as Member;
  }

  budgetsOf(own: PodSet): readonly Budget<PodSet>[] {
    return this.budgetsByPodSet.get(own) ?? [];
  }

  readonly isRecreated = ({ podSet }: Pod): boolean => this.member(podSet).isRecreated;

  isReady({ podSet, ordinal }: Pod): boolean {
    return !this.member(podSet).unready.has(ordinal);
  }

  /** How many of its pods run before the event. Where all can, only the placements in which all do are considered. */
  runningBefore(own: PodSet): Range {
    const inExample = this.example.running(own);
    if (this.isKnown || this.isComplete) return { min: inExample, max: inExample };
    const { min, max } = this.bounds.rangeOf(own);
    return { min: Math.min(min, inExample), max: Math.max(max, inExample) };
  }

  /** By node index, equal for nodes that no workload can tell apart, the pods on them aside. */
  get classes(): Int32Array {
    this.knownClasses ??= classesOf(this.nodes, traitsSeenBy(this.podSets));
    return this.knownClasses;
  }

  /** One node of each class. */
  get representatives(): readonly ClusterNode[] {
    this.knownRepresentatives ??= uniqueBy(this.nodes, ({ index }) => this.classes[index]);
    return this.knownRepresentatives;
  }

  /** Like nodes share an answer, which is then about the first of them that was asked about. */
  during(outage: Outage): OutageBounds {
    const nodes = [...(outage.nodes ?? [])].map(({ index }) => this.classes[index] ?? 0).sort();
    return remember(this.outages, JSON.stringify({ ...outage, nodes }), () => {
      const ranWhole = (own: PodSet): boolean => this.runningBefore(own).min === own.wanted;
      const unaided = new LowerBounds(this.bounds, outage, { ranWhole, withoutPreemption: true });
      const lowest = this.bounds.lowestPriority;
      let below: number | undefined;
      let found: readonly PodSet[] | undefined;
      const preemptors = (): readonly PodSet[] =>
        (found ??= this.podSets.filter(
          (own) =>
            own.preemptsBelow > lowest &&
            own.eligible.length > 0 &&
            (this.member(own).isEvicted ? unaided.of(own) : this.runningBefore(own).min) < own.wanted,
        ));
      return {
        lower: new LowerBounds(this.bounds, outage, { ranWhole }),
        preemptors,
        mayPreempt: ({ priority }) => {
          below ??= lowest + greatest(preemptors(), ({ preemptsBelow }) => preemptsBelow - lowest);
          return priority < below;
        },
      };
    });
  }

  /** A search of a group, and the placements that an event can start from. Undefined if there are too many. */
  startsOf(group: Group, roleOf: Rules['roleOf']): { search: Search; starts: State[] } | undefined {
    if (this.allowance.left <= 0) return undefined;
    const scheduler = this.withKnownPods(schedulerFor(group));
    const search = new Search(scheduler, group.members, this.allowance, (pod) => this.isReady(pod));
    const ends = search.endStates([search.save()], { next: (state) => search.placements(state), roleOf });
    if (!ends) return undefined;
    const counts = ends.map((state) => {
      search.restore(state);
      return group.members.map((member) => scheduler.running(member));
    });
    const most = sum([...group.members.keys()], (at) => greatest(counts, (count) => count[at] ?? 0));
    const complete = ends.filter((_, at) => sum(counts[at] ?? [], Number) === most);
    return { search, starts: complete.length > 0 ? complete : ends };
  }

  private withKnownPods(scheduler: Scheduler): Scheduler {
    for (const pod of scheduler.pods) {
      const node = this.member(pod.podSet).known[pod.ordinal];
      if (node) scheduler.move(pod, node);
    }
    return scheduler;
  }
}
