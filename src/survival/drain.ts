import { type Group, groupAround } from '../placement/interaction';
import type { ClusterNode } from '../placement/nodes';
import { CORDON } from '../placement/outage';
import { scheduleInPlainOrder } from '../placement/plain-order';
import type { PodSet } from '../placement/pod-set';
import type { Pod } from '../placement/scheduler';
import type { State } from '../placement/search';
import type { Budget } from './budgets';
import { DrainBounds } from './drain-bounds';
import { type DrainedPool, Evictions, type Hang, NOT_STARTED, type Progress } from './evictions';
import { recoveryDoubt } from './loss-bounds';
import type { RunningCluster } from './running-cluster';

/** `depends` means that both can happen. */
export type DrainResult = 'completes' | 'blocks' | 'depends' | 'unknown';

export interface DrainAnswer {
  readonly drain: DrainResult;
  /** Ways in which it can hang, each on another budget. Even an `unknown` may have some. */
  readonly hangs: readonly Hang[];
  /** The budgets of which it is not known whether they can hold it up. */
  readonly undecided: readonly Budget<PodSet>[];
}

/** What is known to be possible for some of the workloads. */
export interface Possibilities {
  readonly completes: boolean;
  readonly hang?: Hang;
}

/** Drains the nodes of some pools in turn. */
export class Drain {
  private readonly evictions: Evictions;
  private readonly bounds: DrainBounds;

  constructor(
    private readonly cluster: RunningCluster,
    private readonly pools: readonly DrainedPool[],
  ) {
    this.evictions = new Evictions(cluster, pools);
    this.bounds = new DrainBounds(cluster, pools, this.evictions);
  }

  answer(): DrainAnswer {
    const verdicts = new Map(this.cluster.budgets.map((budget) => [budget, this.bounds.verdictOn(budget)]));
    const having = (wanted: string): Budget<PodSet>[] =>
      this.cluster.budgets.filter((budget) => verdicts.get(budget) === wanted);
    const searched = this.independentParts(having('open')).map(({ budgets, group }) => ({
      budgets,
      found: group && this.search(group),
    }));
    const undecided = searched.flatMap(({ budgets, found }) => (found ? [] : budgets));
    const certain = having('always blocks');
    const plain = undecided.length + certain.length > 0 ? this.inPlainOrder() : [];
    const hangs = [...searched.flatMap(({ found }) => found?.hang ?? []), ...plain].filter(
      ({ budgets }, at, all) => all.findIndex((other) => other.budgets[0] === budgets[0]) === at,
    );
    // One hang ends a search, and may hide the next.
    const suspects = [...certain, ...searched.flatMap(({ budgets, found }) => (found && !found.hang ? [] : budgets))];
    const stillOpen = suspects.filter((budget) => !hangs.some(({ budgets }) => budgets.includes(budget)));
    const answer = { hangs, undecided: stillOpen };
    if (certain.length > 0 || searched.some(({ found }) => found?.completes === false))
      return { ...answer, drain: 'blocks' };
    if (undecided.length === 0) return { ...answer, drain: hangs.length > 0 ? 'depends' : 'completes' };
    const mayComplete = plain.length === 0 && !undecided.some(({ covered }) => covered.some(recoveryDoubt));
    return { ...answer, drain: hangs.length > 0 && mayComplete ? 'depends' : 'unknown' };
  }

  /** Plays every order for one group. Undefined if there are too many. */
  search(group: Group): Possibilities | undefined {
    const { evictions, cluster } = this;
    const positions = new Map(evictions.order.map((node, at) => [node, at]));
    // The nodes that are done with are alike again.
    const roleOf = (node: ClusterNode, { progress = NOT_STARTED }: State): number => {
      const at = positions.get(node) ?? -1;
      return at >= (progress[0] ?? 0) || progress.includes(at, 1) ? at + 1 : 0;
    };
    const { search, starts = [] } = cluster.startsOf(group, roleOf) ?? {};
    if (!search) return undefined;
    const { scheduler } = search;
    const recreated = search.pods.filter(cluster.isRecreated);
    let staying: Pod[] = [];
    const next = (state: State): State[] => {
      const { places, progress = NOT_STARTED } = state;
      staying = evictions.enter(scheduler, progress);
      const placements = search.placements(state, recreated);
      const evicted = staying
        .filter((pod) => evictions.mayEvict(scheduler, pod))
        .map((pod) => search.without(state, [pod]));
      // A node takes minutes to come back, and the scheduler is done long before.
      const later =
        placements.length > 0 ? [] : [...evictions.returns(progress, staying), evictions.advance(progress) ?? []];
      return [
        ...placements,
        ...evicted,
        ...later.filter((each) => each.length > 0).map((each) => ({ places, progress: each })),
      ];
    };
    const found: { completes: boolean; hang?: Hang } = { completes: false };
    const atEnd = (): boolean => {
      if (staying[0]) found.hang ??= evictions.hangOn(scheduler, staying[0]);
      else found.completes = true;
      return found.completes && found.hang !== undefined;
    };
    const ends = search.endStates(
      starts.map((state) => ({ ...state, progress: NOT_STARTED })),
      { next, roleOf, atEnd },
    );
    // A pod that tolerates the cordon may run on its node again, which this does not play.
    return ends && !found.hang?.podSet.tolerates(CORDON) ? found : undefined;
  }

  /** The workloads that bear on these budgets. */
  groupOf(budgets: readonly Budget<PodSet>[]): Group | undefined {
    const { cluster } = this;
    let starts = budgets.flatMap(({ covered }) => covered);
    for (;;) {
      const group = groupAround(
        [...new Set(starts)].filter(({ boundTo }) => !boundTo),
        cluster.bounds,
        this.bounds.during.preemptors(),
      );
      const linked = group?.members.flatMap((own) => cluster.budgetsOf(own).flatMap(({ covered }) => covered)) ?? [];
      if (
        !group ||
        group.members.some(recoveryDoubt) ||
        linked.some((own) => own.boundTo && cluster.member(own).isEvicted)
      )
        return undefined;
      if (linked.every((own) => own.boundTo || group.members.includes(own))) return group;
      starts = [...group.members, ...linked];
    }
  }

  /** With several nodes out at once, two budgets can each hold the node that the other waits for. */
  private independentParts(budgets: readonly Budget<PodSet>[]): { budgets: Budget<PodSet>[]; group?: Group }[] {
    const isOneByOne = this.pools.every(({ nodes, maxUnavailable }) => Math.min(nodes.length, maxUnavailable) <= 1);
    if (!isOneByOne) return budgets.length > 0 ? [{ budgets: [...budgets], group: this.groupOf(budgets) }] : [];
    let parts: { budgets: Budget<PodSet>[]; group?: Group }[] = [];
    for (const budget of budgets) {
      const own = this.groupOf([budget]);
      const joined = parts.filter(({ group }) => group?.members.some((member) => own?.members.includes(member)));
      const all = [...joined.flatMap((part) => part.budgets), budget];
      parts = [
        ...parts.filter((part) => !joined.includes(part)),
        { budgets: all, group: joined.length > 0 ? this.groupOf(all) : own },
      ];
    }
    return parts;
  }

  /** The hangs that a plain order meets. It forces each refused pod out, as a person would, to find the next. */
  private inPlainOrder(): Hang[] {
    const { evictions, cluster } = this;
    const { example } = cluster;
    const hangs: Hang[] = [];
    return example.trying(() => {
      let pending = [...cluster.unplaced];
      for (let progress: Progress | undefined = NOT_STARTED; progress; ) {
        const staying = evictions.enter(example, progress);
        pending = scheduleInPlainOrder(example, pending, cluster.isRecreated);
        const later: Progress | undefined = evictions.advance(progress) ?? evictions.returns(progress, staying)[0];
        const before = pending.length;
        const evict = (pod: Pod): void => {
          example.move(pod, undefined);
          pending.push(pod);
        };
        if (later || staying.length === 0) {
          progress = later;
          continue;
        }
        for (const pod of staying) if (pod.node && evictions.mayEvict(example, pod)) evict(pod);
        const refused = pending.length === before && staying.find(({ node }) => node);
        if (!refused) continue;
        const hang = evictions.hangOn(example, refused);
        // What keeps a replacement from running may be only what is not modelled.
        if (!hang.obstacle || !(refused.podSet.tolerates(CORDON) || recoveryDoubt(refused.podSet))) hangs.push(hang);
        evict(refused);
      }
      return hangs;
    });
  }
}
