import { clusterMinorIn } from '../admission/cluster';
import { indexOf } from './derived';
import type { ClusterContext } from './rule';

export function clusterMinorOf(context: ClusterContext): number | undefined {
  return clusterMinorIn(indexOf(context), context.cluster);
}
