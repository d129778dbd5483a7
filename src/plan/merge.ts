import { compareText, groupBy, sortedUnique } from '../model/collections';
import { CATEGORIES, type Change, type Plan, type PlannedChange } from './change';
import { type ComparedChange, describeMove } from './compare';

export interface EnvironmentChanges {
  /** Absent for YAML outside a fleet. */
  readonly environment?: string;
  /** Equal for environments on one cluster. */
  readonly cluster?: string;
  readonly changes: readonly ComparedChange[];
}

type Located = ComparedChange & Omit<EnvironmentChanges, 'changes'>;

const PLACEHOLDER = '<environment>';

/** An object that leaves one environment and arrives in another on the same cluster has moved. */
function joinMoves(changes: readonly Located[]): Located[] {
  const halves = groupBy(changes, (change) =>
    change.identity && change.cluster ? `${change.cluster} ${change.identity}` : change,
  );
  return [...halves.values()].flatMap((group) => {
    const [from, to] = [
      group.find(({ category }) => category !== 'create'),
      group.find(({ category }) => category === 'create'),
    ];
    if (!from || !to) return group;
    return [
      {
        ...to,
        category: 'move',
        summary: describeMove(`environment ${from.environment}`, `${to.environment}`, from.category === 'delete'),
      },
    ];
  });
}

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
  const reworded = (change: PlannedChange): Change => ({
    category: change.category,
    object: textOf(change.object, change),
    summary: textOf(change.summary, change),
  });
  return Array.from(groupBy(changes, (change) => Object.values(reworded(change)).join('\n')).values(), (group) => ({
    ...(group.length > 1 ? reworded(group[0]) : group[0]),
    environments: sortedUnique(group.flatMap(({ environments }) => environments)),
  }));
}

/** Each change once, most dangerous first. Changes that differ only by their environment's name count as one. */
export function mergeChanges(all: readonly EnvironmentChanges[]): Plan {
  const located = joinMoves(all.flatMap(({ changes, ...place }) => changes.map((change) => ({ ...change, ...place }))));
  const planned = located.map(({ category, object, summary, environment }) => ({
    category,
    object,
    summary,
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
