import type { Workload } from '../../model/workload';
import { claimHeldAgainstSurge } from '../../placement/multi-attach';
import type { PodSet } from '../../placement/pod-set';
import { rolloutRoom, rollsByRevision } from '../../placement/strategy';
import { withAddition } from '../additions';
import { controlPlaneLimits } from '../declared-topology';
import type { BuiltInRule, Violation } from '../rule';

function causeOf(workload: Workload): string {
  if (workload.kind === 'DaemonSet') return 'with maxSurge, each new pod must run beside the old one, and it cannot';
  const { unavailable, keepsOldPods } = rolloutRoom(workload);
  if (keepsOldPods) return 'its strategy runs all the new pods beside all the old ones, and they do not fit';
  return `maxUnavailable comes to ${unavailable} of ${workload.replicas}, so no more old pods may stop, and no node has room for a new one`;
}

const MAKE_ROOM = 'Set maxUnavailable to at least 1 (25% rounds down to 0 below four replicas), or add a node.';

/** The strategies of other kinds are spelled in other ways. */
const STRATEGIES = new Map<string, object>([
  ['Deployment', { strategy: { rollingUpdate: { maxUnavailable: 1 } } }],
  ['DaemonSet', { updateStrategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }],
]);

function deadlock(workload: Workload, node?: string): Violation {
  const message = `It installs, but no later update can finish: ${causeOf(workload)}.`;
  const strategy =
    rolloutRoom(workload).unavailable === 0 || workload.kind === 'DaemonSet'
      ? STRATEGIES.get(workload.kind)
      : undefined;
  const remedy = strategy && withAddition(MAKE_ROOM, 'its spec', strategy);
  return { severity: 'error', object: workload.object, node, message, remedy };
}

const STOP_FIRST = 'Set its strategy to Recreate, so that the old pod lets go of the volume first.';

export const rolloutDeadlock: BuiltInRule = {
  id: 'rollout-deadlock',
  remedy: MAKE_ROOM,
  *check(context) {
    for (const { own, nodes, seesOldPods } of controlPlaneLimits(context)) {
      const { workload } = own;
      const fillsEveryNode = seesOldPods && nodes > 0 && workload.replicas === nodes;
      if (fillsEveryNode && rollsByRevision(workload) && rolloutRoom(workload).unavailable === 0)
        yield deadlock(workload);
    }
    const { podSets, outcomes, nodes: all } = context.placement;
    for (const [
      index,
      { workload, wanted, atMost, scheduled, rollout, rolloutDoubt, refusal, nodes },
    ] of outcomes.entries()) {
      const { object } = workload;
      const own = podSets[index] as PodSet;
      // The rule about quotas says that.
      const isForQuota = refusal !== undefined && refusal === context.admission.limitOf(workload)?.reason;
      const held = claimHeldAgainstSurge(own);
      const exclusive = own.volumes.shared.find(({ isForOnePod }) => isForOnePod);
      if (exclusive && wanted === 1 && rollsByRevision(workload) && rolloutRoom(workload).unavailable === 0) {
        const message = `It installs, but no later update can finish: the new pod waits for claim ${exclusive.name}, which is ReadWriteOncePod, and the old pod waits for the new.`;
        yield { severity: 'error', object, message, remedy: STOP_FIRST };
      } else if (rollout === 'deadlocks' && atMost === wanted && !isForQuota) yield deadlock(workload, nodes[0]?.name);
      else if (held) {
        const message = `An update can hang: the new pod can get another node while the old one holds claim ${held.name}, which is ReadWriteOnce. It then waits on a Multi-Attach error.`;
        yield { severity: 'warning', object, message, remedy: STOP_FIRST };
      } else if (rollout === 'unknown' && scheduled === wanted && all.length > 0) {
        yield {
          severity: 'unknown',
          object,
          message: `It installs, but it is not proved that an update finishes: ${rolloutDoubt}.`,
        };
      }
    }
  },
};
