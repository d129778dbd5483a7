import { uniqueBy } from '../model/collections';
import type { LabelSelector } from '../model/kubernetes.generated';
import { describe, isKind, type KubeObject, namespaceOf, specOf } from '../model/object';
import { countOf } from '../model/quantity';
import { requirementsOf } from '../model/selector';
import { selectorMatches } from '../placement/match';
import { LabelIndex, type Pods } from '../placement/pod-terms';

interface BudgetSpec {
  readonly selector?: LabelSelector;
  readonly minAvailable?: number | string;
  readonly maxUnavailable?: number | string;
  readonly unhealthyPodEvictionPolicy?: string;
}

/** A PodDisruptionBudget, with what it selects. */
export interface Budget<Covered> {
  readonly object: KubeObject;
  readonly spec: BudgetSpec;
  readonly covered: readonly Covered[];
}

export function isBudget(object: KubeObject): boolean {
  return isKind(object, 'policy', 'PodDisruptionBudget');
}

/** Of two with one name, the first counts. */
export function budgetsOver<Item>(
  objects: readonly KubeObject[],
  items: readonly Item[],
  podsOf: (item: Item) => Pods,
): Budget<Item>[] {
  const budgets = uniqueBy(objects.filter(isBudget), describe);
  const index = new LabelIndex(budgets.length > 0 ? items : [], podsOf);
  return budgets.map((object) => {
    const spec = specOf<BudgetSpec>(object);
    const candidates = index.candidates(namespaceOf(object), requirementsOf(spec.selector));
    return { object, spec, covered: candidates.filter((item) => selectorMatches(spec.selector, podsOf(item).labels)) };
  });
}

/** How many of so many pods may be down. The controller rounds percentages up, and with no limit allows none. */
export function disruptionsAllowed({ minAvailable, maxUnavailable }: BudgetSpec, pods: number): number {
  if (maxUnavailable != null) return Math.min(pods, countOf(maxUnavailable, pods, Math.ceil));
  return minAvailable == null ? 0 : pods - countOf(minAvailable, pods, Math.ceil);
}

export function describeLimit(spec: BudgetSpec): string {
  const field = (['maxUnavailable', 'minAvailable'] as const).find((each) => spec[each] != null);
  return field ? `${field} ${spec[field]}` : 'neither minAvailable nor maxUnavailable';
}
