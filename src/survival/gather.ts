import type { ClusterNode } from '../placement/nodes';
import { scheduleInPlainOrder } from '../placement/plain-order';
import type { PodSet } from '../placement/pod-set';
import { asksOnlyForRoom } from '../placement/relations';
import type { Pod } from '../placement/scheduler';
import type { RunningCluster } from './running-cluster';

/** Room is made on no more nodes than this. */
const NODES_CLEARED = 4;

/** The others that join these workloads' pods or spread by them, and those that do so in turn. */
function dependentsOf({ podSets, bounds }: RunningCluster, moved: readonly PodSet[]): PodSet[] {
  const candidates = podSets.filter(({ affinity, spreads }) => affinity.length + spreads.length > 0);
  const found = new Set(moved);
  for (const followed of found) {
    for (const candidate of candidates) {
      const { providers, counted } = bounds.relationsOf(candidate);
      if ([providers, ...counted.values()].some((each) => each.includes(followed))) found.add(candidate);
    }
  }
  return [...found].filter((each) => !moved.includes(each));
}

/**
 * Changes the cluster's example into another placement that can come about, with as many pods of `own` on `nodes`
 * as it can. False if that fails, in which case the example is left broken. So call it within `trying`.
 */
export function gatherOn(cluster: RunningCluster, own: PodSet, nodes: readonly ClusterNode[]): boolean {
  const { example, bounds } = cluster;
  const isFree = ({ podSet, ordinal, node }: Pod): boolean =>
    node !== undefined && !cluster.member(podSet).known[ordinal];
  const givesWay = (pod: Pod): boolean =>
    isFree(pod) && pod.podSet !== own && asksOnlyForRoom(pod.podSet, bounds.relationsOf(pod.podSet));
  const pods = example.podsOf(own).filter(isFree);
  const targets = nodes.filter((node) => own.accepts(node));
  const isSoleUser = pods.length === own.wanted && bounds.relationsOf(own).sharers.size === 0;
  for (const pod of pods) {
    example.move(pod, undefined);
    for (const claim of isSoleUser ? pod.claims : (own.volumes.perPod[pod.ordinal] ?? []))
      example.provision(claim, undefined);
  }
  const displaced: Pod[] = [];
  const clearedFor = (pod: Pod): ClusterNode | undefined =>
    targets.slice(0, NODES_CLEARED).find((node) => {
      const others = example.podsOn(node).filter(givesWay);
      const fits = (): boolean => example.filterFor(pod)(node);
      const helps = example.trying(() => {
        for (const other of others) example.move(other, undefined);
        return fits();
      });
      for (const other of helps ? others : []) {
        if (fits()) break;
        example.move(other, undefined);
        displaced.push(other);
      }
      return helps;
    });
  for (const pod of pods) {
    const accepts = example.filterFor(pod);
    example.move(pod, targets.find(accepts) ?? clearedFor(pod) ?? own.eligible.find(accepts));
  }
  // A pod that went where it did because of a moved one has to find its place again.
  for (const pod of dependentsOf(cluster, [own, ...displaced.map(({ podSet }) => podSet)]).flatMap((each) =>
    example.podsOf(each).filter(isFree),
  )) {
    example.move(pod, undefined);
    displaced.push(pod);
  }
  let hasPreempted = false;
  const left = scheduleInPlainOrder(example, displaced, (pod) => {
    hasPreempted ||= !displaced.includes(pod);
    return true;
  });
  return left.length === 0 && !hasPreempted && pods.every(({ node }) => node);
}
