import type { LabelSelector, LabelSelectorRequirement } from './kubernetes.generated';
import { labelKey, labelValue } from './names';
import type { FieldPath, Labels } from './object';
import { inspectChoice, inspectLabels, inspectSyntax, type Report } from './problem';

export type Requirement = LabelSelectorRequirement;

export const LABEL_OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'] as const;

export function labelRequirements(labels: Labels | undefined): Requirement[] {
  return Object.entries(labels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value ?? ''] }));
}

/** Everything that a selector demands, all of which must hold. */
export function requirementsOf(selector: LabelSelector | null | undefined): Requirement[] {
  return [...labelRequirements(selector?.matchLabels), ...(selector?.matchExpressions ?? [])];
}

export function describeRequirement({ key, operator, values }: Requirement): string {
  if (operator === 'In' && values?.length === 1) return `${key}=${values[0]}`;
  return values?.length
    ? `${key} ${operator} [${values.map((value) => value || '""').join(', ')}]`
    : `${key} ${operator}`;
}

export function inspectRequirement(
  { key, operator, values }: Requirement,
  operators: readonly string[],
  path: FieldPath,
  report: Report,
): void {
  const count = values?.length ?? 0;
  inspectSyntax(key, labelKey, [...path, 'key'], report);
  inspectChoice(operator, operators, [...path, 'operator'], report);
  if (operator === 'In' || operator === 'NotIn') {
    if (count === 0) report([...path, 'values'], `must not be empty with ${operator}`);
    values?.forEach((value, index) => {
      inspectSyntax(value ?? '', labelValue, [...path, 'values', index], report);
    });
  } else if (operator === 'Exists' || operator === 'DoesNotExist') {
    if (count > 0) report([...path, 'values'], `must be empty with ${operator}`);
  } else if (operators.includes(operator) && count !== 1) {
    report([...path, 'values'], `must hold exactly one number with ${operator}`);
  }
}

export function inspectSelector(selector: LabelSelector | null | undefined, path: FieldPath, report: Report): void {
  inspectLabels(selector?.matchLabels, [...path, 'matchLabels'], report);
  selector?.matchExpressions?.forEach((requirement, index) => {
    inspectRequirement(requirement, LABEL_OPERATORS, [...path, 'matchExpressions', index], report);
  });
}
