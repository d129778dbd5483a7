/** What becomes of the pods that lose their nodes, when it is known where all the others are. */
import { groupBy, remember, sum } from '../model/collections';
import { fillableNodes } from '../placement/fillable-nodes';
import { type ClusterNode, domainOf } from '../placement/nodes';
import { countedDuring } from '../placement/outage';
import type { PodSet } from '../placement/pod-set';
import { preemptionsFor } from '../placement/preemption';
import { asksOnlyForRoom } from '../placement/relations';
import type { NodeFilter, Pod, Scheduler } from '../placement/scheduler';

/** Whether a pod runs again in every order, in some, or in none. */
export type Prospect = 'sure' | 'open' | 'never';

/** The pending pods of a scheduler from which an event has just removed some. */
class PendingPods {
  private readonly byPodSet: Map<PodSet, readonly Pod[]>;
  private readonly shapes: readonly (readonly [Pod, ...Pod[]])[];
  /** For pods that ask only for room: by their nodes, then by their requests. */
  private readonly plainProspects = new Map<unknown, Map<string, Prospect>>();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly pods: readonly Pod[],
  ) {
    this.byPodSet = groupBy(pods, ({ podSet }) => podSet);
    this.shapes = [...groupBy(pods, ({ podSet }) => podSet.shape).values()];
  }

  prospectOf(pod: Pod): Prospect {
    const own = pod.podSet;
    const { taint } = this.scheduler.outage;
    const isPlain =
      asksOnlyForRoom(own, this.scheduler.relationsOf(own)) && !own.missingEvidence && !(taint && own.tolerates(taint));
    if (!isPlain) return this.workedOut(pod);
    return remember(
      remember(this.plainProspects, own.eligible, () => new Map()),
      own.shape,
      () => this.workedOut(pod),
    );
  }

  private workedOut(pod: Pod): Prospect {
    const { scheduler } = this;
    const own = pod.podSet;
    const { providers, sharers } = scheduler.relationsOf(own);
    const { taint, keepsPods } = scheduler.outage;
    const counted = own.spreads.map((spread) => [...(scheduler.relationsOf(own).counted.get(spread) ?? []), own]);
    const accepts = scheduler.filterFor(pod);
    // With these, a node that is closed now may open, and the other way round.
    const followsOthers = own.affinity.length > 0 && this.othersIn([...providers, own], own) > 0;
    const spreadMoves = counted.some((podSets) => this.othersIn(podSets, own) > 0);
    if (!own.eligible.some(accepts)) return followsOthers || spreadMoves ? 'open' : 'never';
    const isUnsure =
      followsOthers ||
      own.missingEvidence ||
      own.volumes.topologyDoubt ||
      scheduler.awaitedBy(pod) ||
      (this.othersIn([...sharers, own], own) > 0 &&
        own.volumes.shared.some((claim) => claim.topology && !scheduler.provisioned.has(claim))) ||
      (!keepsPods && taint && own.tolerates(taint));
    if (isUnsure) return 'open';

    const repelled = this.nodesLostToRivals(own);
    // A node that a spread allows now stays allowed until a counted pod enters its domain.
    const skewed = sum(
      [...own.spreads.entries()],
      ([at, { term }]) => term.domains.widest * this.othersIn(counted[at] ?? [], own),
    );
    return this.staysOpen(own, own.eligible, accepts, repelled + skewed) || this.everyDomainStaysOpen(pod, repelled)
      ? 'sure'
      : 'open';
  }

  /** How many pods of these sets are pending, beside one of `own`. */
  private othersIn(podSets: Iterable<PodSet>, own: PodSet): number {
    return sum([...podSets], (podSet) => (this.byPodSet.get(podSet)?.length ?? 0) - Number(podSet === own));
  }

  private nodesLostToRivals(own: PodSet): number {
    const siblings = this.othersIn([own], own);
    const rivals = [...this.scheduler.relationsOf(own).rivals];
    return (
      sum(own.apart, ({ domains }) => domains.widest * siblings) +
      (own.isDaemon || own.hostPorts.length > 0 ? siblings : 0) +
      sum(rivals, ([domains, podSets]) => (domains?.widest ?? 1) * this.othersIn(podSets, own))
    );
  }

  /** The emptiest domain of a spread always takes a pod, if it has a node for it. */
  private everyDomainStaysOpen(pod: Pod, lost: number): boolean {
    const own = pod.podSet;
    const [spread, another] = own.spreads;
    if (!spread || another) return false;
    const domainAt = (node: ClusterNode): number => domainOf(spread.term.domains, node);
    const domains = new Set(countedDuring(own, this.scheduler.outage)(spread).map(domainAt));
    const [usable, accepts] = [groupBy(own.eligible, domainAt), this.scheduler.filterFor(pod, [])];
    return (
      domains.size >= (spread.constraint.minDomains ?? 1) &&
      [...domains].every((domain) => this.staysOpen(own, usable.get(domain) ?? [], accepts, lost))
    );
  }

  /** Whether one of the nodes is left when `lost` of them go, and the other pending pods fill all that they can. */
  private staysOpen(own: PodSet, nodes: readonly ClusterNode[], accepts: NodeFilter, lost: number): boolean {
    const open: ClusterNode[] = [];
    // Each other pod fills at most one.
    for (const node of nodes) if (accepts(node) && open.push(node) >= lost + this.pods.length) return true;
    const pressures = own.requests.map(({ resource, amount, allocatable }) => {
      const used = this.scheduler.used.of(resource);
      return {
        room: open.map(({ index }) => (allocatable[index] ?? 0) - (used[index] ?? 0) - amount + 1),
        amounts: this.shapes.map(([{ podSet }]) => podSet.amountOf(resource)),
      };
    });
    const pods = this.shapes.map((alike) => alike.length - Number(alike[0].podSet.shape === own.shape));
    return fillableNodes(pressures, { nodes: open.map(() => 1), pods }, open.length - lost - 1) + lost < open.length;
  }
}

/** For each of the pending `pods`. Undefined if one may preempt, since other pods would then move too. */
export function prospectsOf(scheduler: Scheduler, pods: readonly Pod[]): Map<Pod, Prospect> | undefined {
  const pending = new PendingPods(scheduler, pods);
  const prospects = new Map<Pod, Prospect>();
  for (const [own, siblings] of groupBy(pods, ({ podSet }) => podSet)) {
    let earlier: Prospect | undefined;
    for (const pod of siblings.sort((left, right) => left.ordinal - right.ordinal)) {
      let prospect = earlier && own.volumes.perPod.length === 0 ? earlier : pending.prospectOf(pod);
      const hasVictims = (): boolean =>
        scheduler.podSets.some((other) => own.canPreempt(other) && other.eligible.length > 0);
      if (prospect === 'open' && hasVictims()) return undefined;
      if (prospect === 'never' && hasVictims() && preemptionsFor(scheduler, pod, true).length > 0) return undefined;
      if (own.isOrdered && (earlier === 'never' || (earlier === 'open' && prospect === 'sure'))) prospect = earlier;
      prospects.set(pod, prospect);
      earlier = prospect;
    }
  }
  return prospects;
}
