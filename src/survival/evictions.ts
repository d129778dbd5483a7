/** The Eviction API, and the order in which a drain takes nodes. */
import { sum } from '../model/collections';
import type { ClusterNode } from '../placement/nodes';
import { CORDON } from '../placement/outage';
import type { PodSet } from '../placement/pod-set';
import type { Pod, Scheduler } from '../placement/scheduler';
import { type Budget, disruptionsAllowed } from './budgets';
import { type Obstacle, obstacleTo } from './obstacle';
import type { RunningCluster } from './running-cluster';

/** Nodes that are drained in this order, so many at a time. */
export interface DrainedPool {
  readonly nodes: readonly ClusterNode[];
  readonly maxUnavailable: number;
}

/** A drain that cannot go on. */
export interface Hang {
  readonly node: ClusterNode;
  /** Whose pod cannot be evicted. */
  readonly podSet: PodSet;
  readonly budgets: readonly Budget<PodSet>[];
  /** Why the budget's other pods do not come back, if some are missing. */
  readonly obstacle?: Obstacle;
}

/** Only a plain number in minAvailable works without the replicas of a controller that can be scaled. */
export function lacksReplicas({ spec, covered }: Budget<PodSet>): boolean {
  const hasNone = covered.some(({ isDaemon }) => isDaemon) || covered.every(({ workload }) => workload.kind === 'Pod');
  return hasNone && typeof spec.minAvailable !== 'number';
}

export function allowedBy(budget: Budget<PodSet>): number {
  return lacksReplicas(budget)
    ? 0
    : disruptionsAllowed(
        budget.spec,
        sum(budget.covered, ({ wanted }) => wanted),
      );
}

/** How many nodes have been started on, then the positions of those that are cordoned. */
export type Progress = readonly number[];
export const NOT_STARTED: Progress = [0];

export class Evictions {
  readonly order: readonly ClusterNode[];
  private readonly poolAt: readonly DrainedPool[];

  constructor(
    private readonly cluster: RunningCluster,
    pools: readonly DrainedPool[],
  ) {
    this.order = pools.flatMap(({ nodes }) => nodes);
    this.poolAt = pools.flatMap((pool) => pool.nodes.map(() => pool));
  }

  /** Cordons the nodes that are being drained, and gives the pods that have yet to leave them. */
  enter(scheduler: Scheduler, [, ...cordoned]: Progress): Pod[] {
    const nodes = cordoned.map((at) => this.order[at] as ClusterNode);
    scheduler.outage = { nodes: new Set(nodes), taint: CORDON, keepsPods: true };
    return nodes.flatMap((node) => scheduler.podsOn(node).filter(this.isEvicted));
  }

  readonly isEvicted = ({ podSet }: Pod): boolean => this.cluster.member(podSet).isEvicted && !podSet.boundTo;

  /** The progress after each emptied node returns. */
  returns(progress: Progress, staying: readonly Pod[]): Progress[] {
    const isEmpty = (at: number): boolean => !staying.some(({ node }) => node === this.order[at]);
    return progress.flatMap((at, index) => (index > 0 && isEmpty(at) ? [progress.toSpliced(index, 1)] : []));
  }

  /** The progress once the next node is cordoned, if it may be now. */
  advance([started = 0, ...cordoned]: Progress): Progress | undefined {
    const pool = this.poolAt[started];
    const mayStart = pool && cordoned.length < pool.maxUnavailable && cordoned.every((at) => this.poolAt[at] === pool);
    return mayStart ? [started + 1, ...cordoned, started] : undefined;
  }

  mayEvict(scheduler: Scheduler, pod: Pod): boolean {
    const [budget, another] = this.cluster.budgetsOf(pod.podSet);
    if (!budget || another) return !budget;
    const down = sum(budget.covered, (own) =>
      sum(scheduler.podsOf(own), (each) => Number(!each.node || !this.cluster.isReady(each))),
    );
    if (this.cluster.isReady(pod)) return down < allowedBy(budget);
    return budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow' || down <= allowedBy(budget);
  }

  hangOn(scheduler: Scheduler, { node, podSet }: Pod): Hang {
    const budgets = this.cluster.budgetsOf(podSet);
    const missing = budgets[0]?.covered.flatMap((own) => scheduler.podsOf(own)).find((pod) => !pod.node);
    const obstacle = missing && obstacleTo(missing, scheduler, this.cluster.isRecreated(missing));
    return { node: node as ClusterNode, podSet, budgets, obstacle };
  }
}
