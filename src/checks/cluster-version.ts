import { clusterMinorIn } from '../admission/cluster';
import type { ClusterContext } from './rule';

export function clusterMinorOf(context: ClusterContext): number | undefined {
  return clusterMinorIn(context.index, context.cluster);
}
