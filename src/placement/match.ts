import type { LabelSelector, NodeSelector, Taint, Toleration } from '../model/kubernetes.generated';
import { type Labels, labelOf } from '../model/object';
import { type Requirement, requirementsOf } from '../model/selector';

const INTEGER = /^[-+]?\d+$/;

/** Whether a label's value, or its absence, meets a requirement. */
export function valueMeets(value: string | undefined, { operator, values }: Requirement): boolean {
  switch (operator) {
    case 'In':
    case 'NotIn': {
      const isListed =
        value !== undefined &&
        Boolean(values?.includes(value) || (value === '' && values?.some((listed) => listed === null)));
      return isListed === (operator === 'In');
    }
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
    case 'Lt': {
      const bound = values?.[0] ?? '';
      if (!INTEGER.test(value ?? '') || !INTEGER.test(bound)) return false;
      return operator === 'Gt' ? Number(value) > Number(bound) : Number(value) < Number(bound);
    }
    default:
      return false;
  }
}

export function firstUnmet(labels: Labels, requirements: readonly Requirement[]): Requirement | undefined {
  for (const requirement of requirements)
    if (!valueMeets(labelOf(labels, requirement.key), requirement)) return requirement;
  return undefined;
}

/** An absent selector matches nothing, and an empty one everything. */
export function selectorMatches(selector: LabelSelector | null | undefined, labels: Labels): boolean {
  return selector != null && !firstUnmet(labels, requirementsOf(selector));
}

/** For each term, the requirement that the node fails. Undefined if some term matches. */
export function unmetTerms(
  { nodeSelectorTerms }: NodeSelector,
  node: { readonly name: string; readonly labels: Labels },
): Requirement[] | undefined {
  const unmet: Requirement[] = [];
  for (const { matchExpressions, matchFields } of nodeSelectorTerms ?? []) {
    // An empty term matches no node.
    if (!matchExpressions?.length && !matchFields?.length) continue;
    const failed =
      firstUnmet(node.labels, matchExpressions ?? []) ?? matchFields?.find((field) => !valueMeets(node.name, field));
    if (!failed) return undefined;
    unmet.push(failed);
  }
  return unmet;
}

export function tolerates({ key, operator, value, effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || (value ?? '') === (taint.value ?? '');
}

export function firstUntolerated(taints: readonly Taint[], tolerations: readonly Toleration[]): Taint | undefined {
  return taints.find((taint) => !tolerations.some((toleration) => tolerates(toleration, taint)));
}

export function describeTaint({ key, value, effect }: Pick<Toleration, 'key' | 'value' | 'effect'>): string {
  return `${key || '*'}${value ? `=${value}` : ''}${effect ? `:${effect}` : ''}`;
}
