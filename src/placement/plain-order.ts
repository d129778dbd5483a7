/** One order of scheduling, much like a real scheduler's. What happens in it can happen. */
import { greatest } from '../model/collections';
import { type ClusterNode, type Domains, domainOf } from './nodes';
import type { PodSet } from './pod-set';
import { preemptionsFor } from './preemption';
import type { Pod, Scheduler } from './scheduler';

/** A real scheduler too scores only some of a large cluster's nodes. */
const NODES_SCORED = 16;

/** The largest share of the node that would be in use with one more pod. */
function fullness(scheduler: Scheduler, { requests }: PodSet, { index }: ClusterNode): number {
  return greatest(
    requests,
    ({ resource, amount, allocatable }) =>
      ((scheduler.used.of(resource)[index] ?? 0) + amount) / (allocatable[index] ?? 1),
  );
}

/** DaemonSets, then by priority, then those with the least choice, then the largest. */
function inPlainOrder(pods: readonly Pod[]): Pod[] {
  const ranks = new Map<PodSet, number[]>();
  for (const { podSet } of pods) {
    const { isDaemon, priority, eligible, requests, terms } = podSet;
    if (ranks.has(podSet)) continue;
    const size = greatest(requests, ({ amount, allocatable }) => amount / (allocatable[eligible[0]?.index ?? 0] ?? 1));
    ranks.set(podSet, [-Number(isDaemon), -(priority || 0), eligible.length, -terms.length, -size]);
  }
  return pods.toSorted((left, right) => {
    const [first = [], second = []] = [ranks.get(left.podSet), ranks.get(right.podSet)];
    const at = first.findIndex((rank, index) => rank !== second[index]);
    return at < 0 ? 0 : (first[at] ?? 0) - (second[at] ?? 0);
  });
}

function emptiestNodeFor(scheduler: Scheduler, pod: Pod, turn: number): ClusterNode | undefined {
  const { eligible, isDaemon } = pod.podSet;
  const accepts = scheduler.filterFor(pod);
  const start = isDaemon ? pod.ordinal : turn * NODES_SCORED;
  let [best, lowest]: [ClusterNode | undefined, number] = [undefined, Infinity];
  for (let step = 0, found = 0; step < eligible.length && found < (isDaemon ? 1 : NODES_SCORED); step++) {
    const node = eligible[(start + step) % eligible.length] as ClusterNode;
    if (!accepts(node)) continue;
    found++;
    const share = fullness(scheduler, pod.podSet, node);
    if (share < lowest) [best, lowest] = [node, share];
  }
  return best;
}

/** Schedules `pods`, and any that they preempt, until none fits. Gives those that are left without a node. */
export function scheduleInPlainOrder(
  scheduler: Scheduler,
  pods: readonly Pod[],
  isRecreated: (pod: Pod) => boolean = () => true,
): Pod[] {
  let waiting = inPlainOrder(pods.filter((pod) => !pod.node && isRecreated(pod)));
  for (let turn = 0, before = -1; before < turn; ) {
    before = turn;
    const refused = new Set<PodSet>();
    // Victims are added while this runs.
    for (const pod of waiting) {
      const { podSet } = pod;
      if (refused.has(podSet) || !scheduler.isPending(pod)) continue;
      for (let claim = scheduler.awaitedBy(pod); claim; claim = scheduler.awaitedBy(pod)) {
        const nodes = [...(claim.nodes ?? podSet.snapshot.nodes.all)];
        const node = nodes[pod.ordinal % nodes.length];
        scheduler.provision(claim, node ? domainOf(claim.topology as Domains, node) : -1);
      }
      const free = emptiestNodeFor(scheduler, pod, turn);
      const { node, victims } = free ? { node: free, victims: [] } : (preemptionsFor(scheduler, pod, true)[0] ?? {});
      for (const victim of victims ?? []) scheduler.move(victim, undefined);
      waiting.push(...(victims ?? []).filter(isRecreated));
      scheduler.move(pod, node);
      if (node) turn++;
      else if (podSet.volumes.perPod.length === 0) refused.add(podSet);
    }
    waiting = [...new Set(waiting)].filter(({ node }) => !node);
  }
  return waiting;
}
