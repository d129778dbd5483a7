import { compareText, groupBy, sortedUnique, uniqueBy } from '../model/collections';
import { type Finding, RENDER_ERROR, type Violation } from './rule';

const SEVERITY_ORDER = ['error', 'warning', 'unknown'];

/** Equal for the same finding in two environments. One that names no object is told apart by its place. */
export function findingKey({ rule, severity, object, file, line, message }: Finding): string {
  return `${rule}\n${severity}\n${object ?? (rule === RENDER_ERROR ? `${file}:${line}` : file)}\n${message}`;
}

/** Merges what repeats across environments, and puts errors first. */
export function groupFindings(findings: readonly Finding[]): Finding[] {
  const groups = groupBy(findings, (finding) => (finding.environments ? findingKey(finding) : finding));
  return Array.from(groups.values(), (repeats): Finding => {
    const [first] = repeats.sort((left, right) =>
      compareText(left.environments?.[0] ?? '', right.environments?.[0] ?? ''),
    );
    return first.environments
      ? { ...first, environments: sortedUnique(repeats.flatMap(({ environments }) => environments ?? [])) }
      : first;
  }).sort(
    (left, right) =>
      SEVERITY_ORDER.indexOf(left.severity) - SEVERITY_ORDER.indexOf(right.severity) ||
      compareText(left.file ?? '', right.file ?? '') ||
      (left.line ?? 0) - (right.line ?? 0) ||
      compareText(findingKey(left), findingKey(right)),
  );
}

/** An object may name one thing in several places. */
export function withoutRepeats(violations: readonly (Violation | undefined)[]): Violation[] {
  const found = violations.filter((violation) => violation !== undefined);
  return [...groupBy(found, ({ object }) => object).values()].flatMap((own) => uniqueBy(own, ({ message }) => message));
}
