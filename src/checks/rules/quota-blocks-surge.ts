import { valueAt } from '../../model/collections';
import type { Workload } from '../../model/workload';
import { rolloutRoom, type Strategy } from '../../placement/rollout';
import { admissionOf, appliedWorkloadsOf, wantedOf } from '../derived';
import type { BuiltInRule } from '../rule';

/** Whether no old pod may stop before a new one is ready. */
function mustSurge(workload: Workload): boolean {
  if (workload.kind === 'Deployment') return rolloutRoom(workload).unavailable === 0;
  const { type, rollingUpdate } = (valueAt(workload.object, ['spec', 'updateStrategy']) ?? {}) as Strategy;
  return workload.kind === 'DaemonSet' && type !== 'OnDelete' && Number.parseInt(`${rollingUpdate?.maxSurge}`, 10) > 0;
}

export const quotaBlocksSurge: BuiltInRule = {
  id: 'rollout-deadlock',
  remedy: 'Leave room in the quota for one more pod, or set maxUnavailable to at least 1.',
  *check(context) {
    for (const workload of appliedWorkloadsOf(context)) {
      const limit = admissionOf(context).quotaRoomIn(workload.namespace)?.limits.get(workload);
      if (!limit || limit.pods === 0 || limit.pods !== wantedOf(context, workload) || !mustSurge(workload)) continue;
      yield {
        severity: 'error',
        object: workload.object,
        message: `It installs, but no later update can finish: no old pod may stop before a new one runs, and ${limit.reason}.`,
      };
    }
  },
};
