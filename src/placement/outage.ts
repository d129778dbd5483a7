import type { Taint } from '../model/kubernetes.generated';
import type { ClusterNode } from './nodes';
import type { PodSet, Spread } from './pod-set';

/** Nodes that stay in the API, and take no new pods. */
export interface Outage {
  readonly nodes?: ReadonlySet<ClusterNode>;
  readonly taint?: Taint;
  /** Whether pods may still run on them. */
  readonly keepsPods?: boolean;
  /** So many more nodes, wherever that hurts most. */
  readonly anyNodes?: number;
}

export const CORDON: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };
export const UNREACHABLE: Taint = { key: 'node.kubernetes.io/unreachable', effect: 'NoSchedule' };

/** The nodes whose pods a spread counts. Those that are out still count, unless the spread honours their taint. */
export function countedDuring(own: PodSet, outage: Outage | undefined): (spread: Spread) => readonly ClusterNode[] {
  const { nodes, taint } = outage ?? {};
  return (spread) => {
    const counted = own.nodesCountedBy(spread);
    const honours = nodes?.size && taint && spread.constraint.nodeTaintsPolicy === 'Honor' && !own.tolerates(taint);
    return honours ? counted.filter((node) => !nodes.has(node)) : counted;
  };
}
