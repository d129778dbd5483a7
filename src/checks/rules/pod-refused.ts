import { describe } from '../../model/object';
import { listSome } from '../../model/text';
import { isTransient, type Workload } from '../../model/workload';
import { appliedWorkloadsOf } from '../derived';
import type { BuiltInRule, ClusterContext, Violation } from '../rule';

const OUTCOMES = {
  sure: { severity: 'error', lead: 'Its pods are refused' },
  likely: { severity: 'warning', lead: 'Its pods are refused, unless something outside the input allows them' },
  undecided: { severity: 'unknown', lead: 'Its pods may be refused' },
} as const;

/** It wants no pod, so a refusal shows only when it is scaled up, or gets a node. */
function isIdle(context: ClusterContext, workload: Workload): boolean {
  return (workload.kind === 'DaemonSet' ? context.placement.wantedBy(workload) : workload.maxReplicas) === 0;
}

function shortfallOf(context: ClusterContext, workload: Workload): Violation | undefined {
  const room = context.admission.quotaRoomIn(workload.namespace);
  const limit = room?.limits.get(workload);
  if (!limit) return undefined;
  const { object, maxReplicas } = workload;
  const { pods, reason } = limit;
  const wanted = context.placement.wantedBy(workload);
  // Pods that end can take turns.
  if (pods < (isTransient(workload) ? Math.min(wanted, 1) : wanted)) {
    const lead = pods === 0 ? OUTCOMES.sure.lead : `Only ${pods} of its ${wanted} pods can be created`;
    return { severity: 'error', object, message: `${lead}: ${reason}.` };
  }
  const crowdedOut = room?.crowdedOut.get(workload);
  if (crowdedOut)
    return {
      severity: 'warning',
      object,
      message: `Its pods are refused once the other workloads run: ${crowdedOut}.`,
    };
  if (maxReplicas <= Math.max(pods, workload.replicas)) return undefined;
  return {
    severity: 'warning',
    object,
    message: `Its autoscaler can reach only ${pods} of ${maxReplicas} pods: ${reason}.`,
  };
}

export const podRefused: BuiltInRule = {
  id: 'pod-refused',
  remedy: 'Raise the quota, or ask for less.',
  *check(context) {
    const { admission } = context;
    for (const workload of appliedWorkloadsOf(context)) {
      const { object, templatePath } = workload;
      for (const { certainty, reason, remedy, field } of admission.refusalsOf(workload)) {
        const { severity, lead } = OUTCOMES[certainty];
        yield {
          severity: severity === 'error' && isIdle(context, workload) ? 'warning' : severity,
          object,
          field: field?.length ? [...templatePath, ...field] : [],
          message: `${lead}: ${reason}.`,
          remedy,
        };
      }
      const shortfall = shortfallOf(context, workload);
      if (shortfall) yield shortfall;
    }
    for (const { quota, field, workloads, reason } of admission.contentions()) {
      const names = listSome(workloads.map(({ object }) => describe(object)));
      const isSent = context.index.isSent(quota);
      yield {
        severity: 'error',
        object: isSent ? quota : (workloads[0]?.object ?? quota),
        field: isSent ? ['spec', 'hard', field] : [],
        message: `Some ${names ? `pods of ${names}` : 'claims'} are refused: ${reason}.`,
      };
    }
  },
};
