import { podsNeededToRoll } from '../../placement/strategy';
import { appliedWorkloadsOf } from '../derived';
import type { BuiltInRule } from '../rule';

export const quotaBlocksSurge: BuiltInRule = {
  id: 'rollout-deadlock',
  remedy: 'Leave room in the quota for one more pod, or set maxUnavailable to at least 1.',
  *check(context) {
    for (const workload of appliedWorkloadsOf(context)) {
      const limit = context.admission.quotaRoomIn(workload.namespace)?.limits.get(workload);
      const wanted = limit ? context.placement.wantedBy(workload) : 0;
      if (!limit || wanted === 0 || limit.pods < wanted || limit.pods >= podsNeededToRoll(workload, wanted)) continue;
      yield {
        severity: 'error',
        object: workload.object,
        message: `It installs, but no later update can finish: no old pod may stop before a new one runs, and ${limit.reason}.`,
      };
    }
  },
};
