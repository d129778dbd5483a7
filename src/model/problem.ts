import type { Syntax } from './names';
import { labelKey, labelValue } from './names';
import { describePath, type FieldPath, type Labels } from './object';
import { quote } from './text';

/** Something wrong with one field. The message follows the field's path in a sentence. */
export interface Problem {
  readonly path: FieldPath;
  readonly message: string;
}

export type Report = (path: FieldPath, message: string) => void;

export function collectProblems(inspect: (report: Report) => void): Problem[] {
  const problems: Problem[] = [];
  inspect((path, message) => problems.push({ path, message }));
  return problems;
}

export function inspectSyntax(text: unknown, syntax: Syntax, path: FieldPath, report: Report): void {
  if (!syntax.accepts(text)) report(path, `is ${quote(text)}, but must be ${syntax.expected}`);
}

export function inspectChoice(value: unknown, choices: readonly string[], path: FieldPath, report: Report): void {
  if (!choices.includes(value as string)) report(path, `is ${quote(value)}, but must be one of ${choices.join(', ')}`);
}

export function inspectWholeNumber(value: unknown, min: number, path: FieldPath, report: Report): void {
  if (!Number.isInteger(value) || Number(value) < min)
    report(path, `is ${quote(value)}, but must be a whole number of at least ${min}`);
}

/** A sentence, without its full stop. */
export function describeProblem({ path, message }: Problem): string {
  return `${describePath(path)} ${message}`;
}

export function inspectLabels(labels: Labels | undefined, path: FieldPath, report: Report): void {
  for (const key in labels) {
    if (!labelKey.accepts(key)) report([...path, key], `is not a valid key: it must be ${labelKey.expected}`);
    const value = labels[key] ?? '';
    if (!labelValue.accepts(value)) inspectSyntax(value, labelValue, [...path, key], report);
  }
}
