import type { FieldPath } from '../../model/object';
import { inspectChoice, type Report } from '../../model/problem';
import { quote } from '../../model/text';

export const PROTOCOLS = ['TCP', 'UDP', 'SCTP'];

export function eachOf<Item>(
  items: readonly Item[] | undefined,
  path: FieldPath,
  field: string,
  inspect: (item: Item, path: FieldPath) => void,
): void {
  items?.forEach((item, index) => {
    inspect(item, [...path, field, index]);
  });
}

/** Reports a name that it has been given before. */
export function uniqueNames(report: Report): (name: string | undefined, path: FieldPath) => void {
  const seen = new Set<string>();
  return (name, path) => {
    if (!name) return;
    if (seen.has(name)) report([...path, 'name'], `repeats ${quote(name)}, and must be unique`);
    seen.add(name);
  };
}

/** An empty value stands for the default. */
export function inspectOption(
  value: string | undefined,
  choices: readonly string[],
  path: FieldPath,
  field: string,
  report: Report,
): void {
  if (value) inspectChoice(value, choices, [...path, field], report);
}

export function inspectRange(
  value: number | undefined,
  min: number,
  max: number,
  path: FieldPath,
  field: string,
  report: Report,
): void {
  if (value == null || (value >= min && value <= max)) return;
  report(
    [...path, field],
    `is ${value}, but must be ${max === Infinity ? `at least ${min}` : `from ${min} to ${max}`}`,
  );
}

export function inspectCountOrPercent(
  value: number | string | undefined,
  path: FieldPath,
  field: string,
  report: Report,
): void {
  if (typeof value !== 'string') inspectRange(value, 0, Infinity, path, field, report);
  else if (!/^\d+%$/.test(value))
    report([...path, field], `is ${quote(value)}, but must be a number without quotes, or a percentage`);
  else if (field !== 'maxSurge' && Number.parseInt(value, 10) > 100)
    report([...path, field], `is ${value}, but must not exceed 100%`);
}
