/** The scheduler's filters, on a cluster whose pods can be moved about. */
import { least, remember, sum } from '../model/collections';
import type { Claim } from './claims';
import { Load } from './load';
import { type ClusterNode, type Domains, domainOf, EACH_NODE, setOf } from './nodes';
import { countedDuring, type Outage } from './outage';
import type { PodSet, Spread } from './pod-set';
import { firstUnusable } from './pod-volumes';
import { type RelationsOf, relate } from './relations';

export interface Pod {
  readonly podSet: PodSet;
  /** Its place among the pod set's pods. */
  readonly ordinal: number;
  readonly claims: readonly Claim[];
  /** Change it only through `Scheduler.move`. */
  node: ClusterNode | undefined;
}

export type NodeFilter = (node: ClusterNode) => boolean;

/** Above this, the pods are not played one by one. */
export const MAX_PODS_PLAYED = 200_000;

const MANY_PODS = 100;

export class Scheduler {
  readonly pods: readonly Pod[];
  readonly used: Load;
  private readonly volumes = new Map<Claim, number>();
  /** The domain in which each volume has been made. */
  readonly provisioned: ReadonlyMap<Claim, number> = this.volumes;
  outage: Outage = {};
  private readonly byPodSet: Map<PodSet, readonly Pod[]>;
  private readonly byNode = new Map<ClusterNode, Pod[]>();
  private undo?: (() => void)[];
  private readonly domainCounts = new WeakMap<readonly ClusterNode[], number>();

  /** Bound pods start on their nodes, and the rest pending. */
  constructor(
    readonly podSets: readonly PodSet[],
    readonly relationsOf: RelationsOf = relate(podSets),
  ) {
    this.used = new Load(podSets[0]?.snapshot.nodes.all.length ?? 0);
    const podsOf = (podSet: PodSet): Pod[] => {
      const { shared, perPod } = podSet.volumes;
      return Array.from({ length: podSet.wanted }, (_, ordinal) => ({
        podSet,
        ordinal,
        claims: perPod[ordinal] ? [...shared, ...perPod[ordinal]] : shared,
        node: undefined,
      }));
    };
    this.byPodSet = new Map(podSets.map((podSet) => [podSet, podsOf(podSet)]));
    this.pods = [...this.byPodSet.values()].flat();
    for (const pod of this.pods) this.move(pod, pod.podSet.boundTo?.[pod.ordinal]);
  }

  podsOf(podSet: PodSet): readonly Pod[] {
    return this.byPodSet.get(podSet) ?? [];
  }

  podsOn(node: ClusterNode): readonly Pod[] {
    return this.byNode.get(node) ?? [];
  }

  /** Binds a pod or, with no node, removes it. A volume is made where its first pod is, and stays there. */
  move(pod: Pod, to: ClusterNode | undefined): void {
    const { node: from, podSet, claims } = pod;
    if (from === to) return;
    this.undo?.push(() => this.move(pod, from));
    for (const { resource, amount } of podSet.requests) {
      const used = this.used.of(resource);
      if (from) used[from.index] = (used[from.index] ?? 0) - amount;
      if (to) used[to.index] = (used[to.index] ?? 0) + amount;
    }
    const left = from && this.byNode.get(from);
    left?.splice(left.indexOf(pod), 1);
    pod.node = to;
    if (!to) return;
    remember(this.byNode, to, () => []).push(pod);
    for (const claim of claims) {
      if (claim.topology && !this.provisioned.has(claim)) this.provision(claim, domainOf(claim.topology, to));
    }
  }

  /** Makes a claim's volume in a domain or, with none, takes it back. */
  provision(claim: Claim, domain: number | undefined): void {
    const before = this.volumes.get(claim);
    this.undo?.push(() => this.provision(claim, before));
    if (domain === undefined) this.volumes.delete(claim);
    else this.volumes.set(claim, domain);
  }

  /** Runs `play`, and then puts everything back as it was. */
  trying<Result>(play: () => Result): Result {
    const { outage, undo: outer } = this;
    const steps: (() => void)[] = [];
    this.undo = steps;
    const result = play();
    this.undo = undefined;
    for (const step of steps.reverse()) step();
    [this.outage, this.undo] = [outage, outer];
    return result;
  }

  /** A pod on a lost node has a node, but does not run. */
  runs({ node }: Pod): boolean {
    return node !== undefined && (this.outage.keepsPods === true || !this.outage.nodes?.has(node));
  }

  running(podSet: PodSet): number {
    let count = 0;
    for (const pod of this.podsOf(podSet)) if (this.runs(pod)) count++;
    return count;
  }

  /** Whether it has no node, and its controller makes it now. */
  isPending({ podSet, ordinal, node }: Pod): boolean {
    return !node && (!podSet.isOrdered || this.podsOf(podSet).findIndex((pod) => !this.runs(pod)) === ordinal);
  }

  /** A claim whose volume has to be made before the pod is looked at. */
  awaitedBy({ claims }: Pod): Claim | undefined {
    return claims.find((claim) => claim.topology && claim.isImmediate && !this.provisioned.has(claim));
  }

  /** Which of its eligible nodes take the pod. It holds until a pod moves. */
  filterFor(pod: Pod, spreads = pod.podSet.spreads): NodeFilter {
    const { podSet: own, claims } = pod;
    const { nodes: out, taint, keepsPods } = this.outage;
    const slotsAt = this.used.slotsFor(own);
    const filters: NodeFilter[] = [(node) => slotsAt(node) > 0, ...this.repulsionsOf(own)];
    // A pod that tolerates every taint can be sent to a lost node. One sent back to a drained node has still left it.
    if (out?.size && (keepsPods || !taint || !own.tolerates(taint))) filters.push((node) => !out.has(node));
    if (claims.length > 0) filters.push((node) => !firstUnusable(claims, node));
    for (const claim of claims) {
      const domain = this.provisioned.get(claim);
      if (domain !== undefined) filters.push((node) => domainOf(claim.topology as Domains, node) === domain);
    }
    filters.push(...this.attractionsOf(own), ...spreads.map((spread) => this.skewFilter(own, spread)));
    return (node) => filters.every((accepts) => accepts(node));
  }

  /** The domains that hold a pod of these sets. */
  private occupied(domains: Domains, podSets: Iterable<PodSet>): Set<number> {
    const found = new Set<number>();
    for (const podSet of podSets)
      for (const { node } of this.podsOf(podSet)) if (node) found.add(domainOf(domains, node));
    found.delete(-1);
    return found;
  }

  private repulsionsOf(own: PodSet): NodeFilter[] {
    const away = (given: Domains | undefined, podSets: Iterable<PodSet>): NodeFilter => {
      const domains = given ?? own.snapshot.nodes.domainsOf(EACH_NODE);
      const repelling = [...podSets];
      // For a DaemonSet on thousands of nodes, it is quicker to look at one node's pods.
      if (domains.widest <= 1 && sum(repelling, ({ wanted }) => wanted) > MANY_PODS)
        return (node) =>
          domainOf(domains, node) < 0 || !this.podsOn(node).some(({ podSet }) => repelling.includes(podSet));
      const taken = this.occupied(domains, repelling);
      return (node) => !taken.has(domainOf(domains, node));
    };
    const filters = own.apart.map(({ domains }) => away(domains, [own]));
    if (own.isDaemon || own.hostPorts.length > 0)
      filters.push((node) => !this.podsOn(node).some(({ podSet }) => podSet === own));
    // A pod that names its node skips the scheduler, but the kubelet minds its ports.
    for (const [domains, rivals] of this.relationsOf(own).rivals)
      if (!domains || !own.pod.nodeName) filters.push(away(domains, rivals));
    return filters;
  }

  private attractionsOf(own: PodSet): NodeFilter[] {
    if (own.affinity.length === 0) return [];
    const attractsItself = own.affinity.every((term) => term.selects(own));
    const wanted = [...this.relationsOf(own).providers, ...(attractsItself ? [own] : [])];
    const joined = own.affinity.map(({ domains }) => ({ domains, ids: this.occupied(domains, wanted) }));
    // The first pod of a group that attracts itself may go anywhere.
    if (attractsItself && joined.every(({ ids }) => ids.size === 0)) return [];
    return joined.map(
      ({ domains, ids }) =>
        (node) =>
          ids.has(domainOf(domains, node)),
    );
  }

  private skewFilter(own: PodSet, spread: Spread): NodeFilter {
    const { term, constraint } = spread;
    const { domains } = term;
    const nodes = countedDuring(own, this.outage)(spread);
    const counted = setOf(nodes);
    const domainCount = remember(
      this.domainCounts,
      nodes,
      () => new Set(nodes.map((node) => domainOf(domains, node))).size,
    );
    const countsItself = term.selects(own) === true;
    const pods = new Map<number, number>();
    for (const podSet of [...(this.relationsOf(own).counted.get(spread) ?? []), ...(countsItself ? [own] : [])]) {
      for (const { node } of this.podsOf(podSet)) {
        if (node && counted.has(node)) pods.set(domainOf(domains, node), (pods.get(domainOf(domains, node)) ?? 0) + 1);
      }
    }
    const hasEmptyDomain = pods.size < Math.max(domainCount, constraint.minDomains ?? 1);
    const level = hasEmptyDomain ? 0 : least([...pods.values()], (count) => count);
    return (node) => (pods.get(domainOf(domains, node)) ?? 0) + Number(countsItself) - level <= constraint.maxSkew;
  }
}
