import { remember, sum } from '../../model/collections';
import { isKind, type KubeObject, nameOf, namespaceOf, specOf } from '../../model/object';
import { countOf } from '../../model/quantity';
import { requirementsOf } from '../../model/selector';
import { plural } from '../../model/text';
import { runsToCompletion, type Workload } from '../../model/workload';
import { selectorMatches } from '../../placement/match';
import { LabelIndex } from '../../placement/pod-terms';
import type { BuiltInRule } from '../rule';
import type { BudgetSpec } from '../validation/kinds';

/** The controller rounds both kinds of percentage up, and with neither limit it allows nothing. */
function allowsEviction({ minAvailable, maxUnavailable }: Partial<BudgetSpec>, pods: number): boolean {
  if (maxUnavailable != null) return countOf(maxUnavailable, pods, Math.ceil) > 0;
  return minAvailable != null && countOf(minAvailable, pods, Math.ceil) < pods;
}

export const drainBlocked: BuiltInRule = {
  id: 'drain-blocked',
  remedy: 'Give each pod one PodDisruptionBudget, with maxUnavailable: 1.',
  *check({ objects, workloads }) {
    const budgets = objects.filter((object) => isKind(object, 'policy', 'PodDisruptionBudget'));
    if (budgets.length === 0) return;
    // A drain leaves DaemonSet pods alone, and a Job's pods end by themselves.
    const evictable = workloads.filter(
      (workload) => workload.kind !== 'DaemonSet' && !runsToCompletion(workload) && workload.replicas > 0,
    );
    const index = new LabelIndex(evictable, ({ namespace, podLabels }) => ({ namespace, labels: podLabels }));
    const budgetsOf = new Map<Workload, Map<string, KubeObject>>();
    for (const object of budgets) {
      const spec = specOf<BudgetSpec>(object);
      const covered = index
        .candidates(namespaceOf(object), requirementsOf(spec.selector))
        .filter(({ podLabels }) => selectorMatches(spec.selector, podLabels));
      for (const workload of covered) remember(budgetsOf, workload, () => new Map()).set(nameOf(object), object);
      const pods = sum(covered, ({ replicas }) => replicas);
      if (pods === 0 || allowsEviction(spec, pods)) continue;
      const field = (['maxUnavailable', 'minAvailable'] as const).find((each) => spec[each] != null);
      const limit = field ? `${field} ${spec[field]}` : 'neither minAvailable nor maxUnavailable';
      const scalesClear = allowsEviction(
        spec,
        sum(covered, ({ maxReplicas }) => maxReplicas),
      );
      yield {
        severity: scalesClear ? 'warning' : 'error',
        object,
        message: `With ${limit} and ${plural(pods, 'pod')}${scalesClear ? " at the autoscaler's minimum" : ''}, it never allows an eviction, so a node drain hangs.`,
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
