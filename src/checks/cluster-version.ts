import { greatest } from '../model/collections';
import { minorOf } from '../model/version';
import type { ClusterContext } from './rule';

/** The declared minor version or, failing that, the newest kubelet's. */
export function clusterMinorOf({ cluster, placement }: ClusterContext): number | undefined {
  return (
    minorOf(cluster?.kubernetesVersion) ??
    (greatest(placement.nodes, ({ kubeletVersion }) => minorOf(kubeletVersion) ?? 0) || undefined)
  );
}
