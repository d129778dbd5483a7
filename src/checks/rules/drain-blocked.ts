import { remember, sum } from '../../model/collections';
import { type KubeObject, nameOf } from '../../model/object';
import { plural } from '../../model/text';
import { runsToCompletion, type Workload } from '../../model/workload';
import { budgetsOver, describeLimit, disruptionsAllowed, isBudget } from '../../survival/budgets';
import type { BuiltInRule } from '../rule';

export const drainBlocked: BuiltInRule = {
  id: 'drain-blocked',
  remedy: 'Give each pod one PodDisruptionBudget, with maxUnavailable: 1.',
  *check({ objects, workloads }) {
    if (!objects.some(isBudget)) return;
    // A drain leaves DaemonSet pods alone, and a Job's pods end by themselves.
    const evictable = workloads.filter(
      (workload) => workload.kind !== 'DaemonSet' && !runsToCompletion(workload) && workload.replicas > 0,
    );
    const budgets = budgetsOver(objects, evictable, ({ namespace, podLabels }) => ({ namespace, labels: podLabels }));
    const budgetsOf = new Map<Workload, Map<string, KubeObject>>();
    for (const { object, spec, covered } of budgets) {
      for (const workload of covered) remember(budgetsOf, workload, () => new Map()).set(nameOf(object), object);
      const pods = sum(covered, ({ replicas }) => replicas);
      if (pods === 0 || disruptionsAllowed(spec, pods) > 0) continue;
      const scalesClear =
        disruptionsAllowed(
          spec,
          sum(covered, ({ maxReplicas }) => maxReplicas),
        ) > 0;
      yield {
        severity: scalesClear ? 'warning' : 'error',
        object,
        message: `With ${describeLimit(spec)} and ${plural(pods, 'pod')}${scalesClear ? " at the autoscaler's minimum" : ''}, it never allows an eviction, so a node drain hangs.`,
      };
    }
    for (const [{ object }, covering] of budgetsOf) {
      if (covering.size < 2) continue;
      yield {
        severity: 'error',
        object,
        message: `Budgets ${[...covering.keys()].join(' and ')} cover its pods, and the API refuses to evict a pod that has several.`,
      };
    }
  },
};
