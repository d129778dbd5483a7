import { compareText, groupBy, sortedUnique } from '../model/collections';
import { CATEGORIES, type Change, type Plan, type PlannedChange } from './change';
import type { LocatedChange } from './compare';

const PLACEHOLDER = '<environment>';

function generalise(text: string, environment: string | undefined): string {
  if (!environment || !text.includes(environment)) return text;
  const isWordAt = (index: number): boolean => /[a-z0-9]/i.test(text.charAt(index));
  return text.replaceAll(environment, (name, at: number) =>
    isWordAt(at - 1) || isWordAt(at + name.length) ? name : PLACEHOLDER,
  );
}

/** Merges changes whose texts are equal under `textOf`. */
function mergeBy(
  changes: readonly PlannedChange[],
  textOf: (text: string, change: PlannedChange) => string,
): PlannedChange[] {
  const keyOf = (change: PlannedChange): string =>
    `${change.category}\n${textOf(change.object, change)}\n${textOf(change.summary, change)}`;
  const reworded = (change: PlannedChange): Change => ({
    ...change,
    object: textOf(change.object, change),
    summary: textOf(change.summary, change),
    ...(change.field && { field: textOf(change.field, change) }),
    ...(change.item && { item: textOf(change.item, change) }),
  });
  return Array.from(groupBy(changes, keyOf).values(), (group) => ({
    ...(group.length > 1 ? reworded(group[0]) : group[0]),
    environments: sortedUnique(group.flatMap(({ environments }) => environments)),
  }));
}

/** Each change once, most dangerous first. Changes that differ only by their environment's name count as one. */
export function mergeChanges(located: readonly LocatedChange[]): Plan {
  const planned = located.map(({ category, object, summary, field, item, importance, environment }) => ({
    category,
    object,
    summary,
    ...(field && { field }),
    ...(item && { item }),
    ...(importance && { importance }),
    environments: environment ? [environment] : [],
  }));
  const identical = mergeBy(planned, (text) => text);
  const changes = mergeBy(identical, (text, { environments }) =>
    environments.length === 1 ? generalise(text, environments[0]) : text,
  );
  return {
    changes: changes.sort(
      (left, right) =>
        CATEGORIES.indexOf(left.category) - CATEGORIES.indexOf(right.category) ||
        compareText(left.object, right.object) ||
        compareText(left.environments[0] ?? '', right.environments[0] ?? ''),
    ),
  };
}
