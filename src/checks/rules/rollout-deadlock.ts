import type { Workload } from '../../model/workload';
import { rolloutRoom } from '../../placement/rollout';
import { controlPlaneLimits } from '../declared-topology';
import type { BuiltInRule, Violation } from '../rule';

function deadlock(workload: Workload, node?: string): Violation {
  const { object, kind, replicas } = workload;
  const cause =
    kind === 'DaemonSet'
      ? 'with maxSurge, each new pod must run beside the old one, and it cannot'
      : `maxUnavailable comes to ${rolloutRoom(workload).unavailable} of ${replicas}, so no more old pods may stop, and no node has room for a new one`;
  return { severity: 'error', object, node, message: `It installs, but no later update can finish: ${cause}.` };
}

export const rolloutDeadlock: BuiltInRule = {
  id: 'rollout-deadlock',
  remedy: 'Set maxUnavailable to at least 1 (25% rounds down to 0 below four replicas), or add a node.',
  *check(context) {
    for (const { own, nodes, seesOldPods } of controlPlaneLimits(context)) {
      const { workload } = own;
      const fillsEveryNode = seesOldPods && nodes > 0 && workload.replicas === nodes;
      if (fillsEveryNode && workload.kind === 'Deployment' && rolloutRoom(workload).unavailable === 0)
        yield deadlock(workload);
    }
    if (context.placement.nodes.length === 0) return;
    for (const { workload, wanted, atMost, scheduled, rollout, nodes } of context.placement.outcomes) {
      if (rollout === 'deadlocks' && atMost === wanted) yield deadlock(workload, nodes[0]?.name);
      if (rollout === 'unknown' && scheduled === wanted) {
        yield {
          severity: 'unknown',
          object: workload.object,
          message: 'It installs, but whether an update finishes depends on the order in which pods are replaced.',
        };
      }
    }
  },
};
