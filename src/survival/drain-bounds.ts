/**
 * Whether a budget can hold up a drain, in closed form.
 *
 * A drain hangs when nothing can move, a pod of the budget is on a cordoned node, and as many of its pods are down as
 * it allows. So a budget is safe if fewer than that can be down while one more is on such a node.
 */
import { greatest, groupBy, sum } from '../model/collections';
import { type ClusterNode, domainOf } from '../placement/nodes';
import { CORDON } from '../placement/outage';
import type { PodSet, Spread } from '../placement/pod-set';
import type { Pod } from '../placement/scheduler';
import type { Budget } from './budgets';
import { type Prospect, prospectsOf } from './displaced';
import { allowedBy, type DrainedPool, type Evictions } from './evictions';
import { recoveryDoubt } from './loss-bounds';
import type { OutageBounds, RunningCluster } from './running-cluster';

export type BudgetVerdict = 'never blocks' | 'always blocks' | 'open';

export class DrainBounds {
  private readonly drained: ReadonlySet<ClusterNode>;
  private readonly atOnce: number;
  readonly during: OutageBounds;
  private allReturn?: boolean;
  private prospects?: Map<Pod, Prospect> | null;

  constructor(
    private readonly cluster: RunningCluster,
    pools: readonly DrainedPool[],
    private readonly evictions: Evictions,
  ) {
    this.drained = new Set(evictions.order);
    this.atOnce = greatest(pools, ({ nodes, maxUnavailable }) => Math.min(nodes.length, maxUnavailable));
    const out = this.drained.size === 1 ? { nodes: this.drained } : { anyNodes: this.atOnce };
    this.during = cluster.during({ ...out, taint: CORDON, keepsPods: true });
  }

  verdictOn(budget: Budget<PodSet>): BudgetVerdict {
    const { cluster } = this;
    const evicted = budget.covered.filter((own) => cluster.member(own).isEvicted && this.mayBeDrained(own));
    if (evicted.length === 0) return 'never blocks';
    const isRefused = (own: PodSet): boolean => allowedBy(budget) <= 0 || cluster.budgetsOf(own).length > 1;
    if (evicted.some((own) => isRefused(own) && this.isSurelyDrained(own))) return 'always blocks';
    if (evicted.some(isRefused)) return 'open';

    // Pods that are not ready are down all along.
    const allowed = allowedBy(budget) - sum(budget.covered, (own) => cluster.member(own).unready.size);
    const asItIs = this.verdictAsItIs(budget, allowed);
    if (asItIs !== 'open') return asItIs;
    const shortfalls = budget.covered.map((own) => this.mostPending(own));
    // These bounds count only pods on the other nodes, so the pod that stays is one that is not pending.
    const countsOtherNodes = (own: PodSet, at: number): boolean =>
      (shortfalls[at] ?? 0) > 0 &&
      own.terms.length === own.antiAffinity.length &&
      own.volumes.perPod.length === 0 &&
      own.apart.every(({ domains }) => domains.widest <= 1);
    if (sum(shortfalls, Number) - Number(budget.covered.every(countsOtherNodes)) < allowed) return 'never blocks';
    const onOneNode = sum(evicted, (own) => this.mostOnOneNode(own));
    const allAreReplaced = evicted.every((own) => cluster.member(own).isRecreated && !own.doubt);
    return onOneNode <= allowed && allAreReplaced && this.everyPodReturns() ? 'never blocks' : 'open';
  }

  private mayBeDrained(own: PodSet): boolean {
    const { known } = this.cluster.member(own);
    const isKnown = known.filter(Boolean).length === own.wanted && !this.during.mayPreempt(own);
    return (
      own.wanted > 0 && [...known, ...(isKnown ? [] : own.eligible)].some((node) => node && this.drained.has(node))
    );
  }

  /** Whether a ready pod is on a drained node, and nothing but an eviction takes it away. */
  private isSurelyDrained(own: PodSet): boolean {
    const { known, unready } = this.cluster.member(own);
    if (this.during.mayPreempt(own)) return false;
    if (known.length > 0) return known.some((node, ordinal) => node && this.drained.has(node) && !unready.has(ordinal));
    const elsewhere = own.eligible.filter((node) => !this.drained.has(node));
    return !own.doubt && this.cluster.bounds.mostIn(own, elsewhere) < this.cluster.runningBefore(own).min;
  }

  private mostPending(own: PodSet): number {
    const { isEvicted, isRecreated } = this.cluster.member(own);
    const staysPut = (!isEvicted || own.boundTo || !this.mayBeDrained(own)) && !this.during.mayPreempt(own);
    if (staysPut) return own.wanted - this.cluster.runningBefore(own).min;
    return own.wanted - (isRecreated && !recoveryDoubt(own) ? this.during.lower.of(own) : 0);
  }

  private mostOnOneNode(own: PodSet): number {
    const { bounds, representatives, example } = this.cluster;
    const most = this.keepsBalance(own) ? bounds.mostIn : bounds.roomIn;
    const nodes = representatives.filter((node) => own.accepts(node));
    const now = groupBy(this.cluster.member(own).known.length > 0 ? example.podsOf(own) : [], ({ node }) => node);
    return Math.max(
      greatest(nodes, (node) => most.call(bounds, own, [node])),
      greatest([...now.values()], (pods) => pods.length),
    );
  }

  /** With a skew of 1 and no domain that a cordon takes away, no eviction ever leaves the domains more uneven. */
  private keepsBalance(own: PodSet): boolean {
    const { spreads, shared } = this.cluster.bounds.limitsOf(own);
    const outlastsCordon = (spread: Spread): boolean =>
      spread.constraint.nodeTaintsPolicy !== 'Honor' ||
      [...groupBy(own.nodesCountedBy(spread), (node) => domainOf(spread.term.domains, node)).values()].every(
        (nodes) => nodes.length > 1,
      );
    return shared.length === 0 && spreads.every((spread) => spread.constraint.maxSkew === 1 && outlastsCordon(spread));
  }

  /**
   * When one node is drained at a time, the pods that found no other node all came from it, and fit on it again when
   * it returns. So each drain starts with every pod running, and only that node's pods can be down. This needs pods
   * whose terms still allow the node, and no other pod that waits for the room.
   */
  private everyPodReturns(): boolean {
    const { podSets, example, unplaced, bounds } = this.cluster;
    const fitsWhereItIs = (pod: Pod): boolean =>
      example.trying(() => {
        const node = pod.node as ClusterNode;
        example.move(pod, undefined);
        return pod.podSet.accepts(node) && example.filterFor(pod)(node);
      });
    const returns = (own: PodSet): boolean =>
      own.affinity.length === 0 &&
      this.keepsBalance(own) &&
      (own.spreads.length === 0 || !bounds.mayBePreempted(own) || this.cluster.isKnown) &&
      (this.cluster.member(own).known.length === 0 || example.podsOf(own).every(fitsWhereItIs));
    this.allReturn ??=
      this.atOnce === 1 &&
      unplaced.every(({ podSet }) => podSet.eligible.length === 0) &&
      podSets.every(
        (own) =>
          this.mostPending(own) === 0 || own.eligible.length === 0 || (!this.during.mayPreempt(own) && returns(own)),
      );
    return this.allReturn;
  }

  /** For one node of a cluster whose pods are known. */
  private verdictAsItIs(budget: Budget<PodSet>, allowed: number): BudgetVerdict {
    const { example, isKnown, unplaced, isRecreated } = this.cluster;
    if (!isKnown || this.drained.size > 1) return 'open';
    const leaving = example.trying(() => this.evictions.enter(example, [1, 0]));
    this.prospects ??=
      example.trying(() => {
        for (const pod of this.evictions.enter(example, [1, 0])) example.move(pod, undefined);
        return prospectsOf(example, [...leaving, ...unplaced].filter(isRecreated));
      }) ?? null;
    const { prospects } = this;
    if (!prospects) return 'open';
    const isCounted = (pod: Pod): boolean => budget.covered.includes(pod.podSet) && this.cluster.isReady(pod);
    const count = (pods: readonly Pod[], ...kinds: Prospect[]): number =>
      sum(pods, (pod) => Number(isCounted(pod) && kinds.includes(prospects.get(pod) ?? 'never')));
    const ready = count(leaving, 'sure', 'open', 'never');
    // The last pod to be evicted need not come back.
    const mostDown = count(unplaced, 'open', 'never') + Math.min(count(leaving, 'open', 'never'), ready - 1);
    const fewestDown = count(unplaced, 'never') + Math.max(0, count(leaving, 'never') - 1);
    if (ready > 0 && fewestDown >= allowed) return 'always blocks';
    const dropsUnready = budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow';
    if (ready === 0) return dropsUnready || count(unplaced, 'open', 'never') <= allowed ? 'never blocks' : 'open';
    return mostDown < allowed ? 'never blocks' : 'open';
  }
}
