import { groupBy } from '../../model/collections';
import { plural } from '../../model/text';
import type { Category, Plan, PlannedChange } from '../../plan/change';
import { indent, paint } from '../terminal';

export const TITLES: Record<Category, string> = {
  immutable: 'Refused as immutable',
  delete: 'Deleted',
  orphan: 'Left running with no owner',
  move: 'Moved between Applications',
  survival: 'Survival lost and gained',
  restart: 'Restarted',
  nodes: 'Nodes gained and lost',
  finding: 'Findings',
  create: 'Created',
  update: 'Changed',
};

const COUNTED: Partial<Record<Category, string>> = {
  immutable: 'refused',
  delete: 'deleted',
  orphan: 'left with no owner',
  move: 'moved',
  restart: 'restarted',
  create: 'created',
  update: 'changed',
};

export interface Section {
  readonly environments: readonly string[];
  readonly categories: Map<Category, Map<string, PlannedChange[]>>;
}

/** A section for each set of environments. The changes come most dangerous first, and so do the sections. */
export function sectionsOf({ changes }: Plan): Section[] {
  return Array.from(groupBy(changes, ({ environments }) => environments.join()).values(), (shared) => ({
    environments: shared[0].environments,
    categories: new Map(
      Array.from(
        groupBy(shared, ({ category }) => category),
        ([category, alike]) => [category, groupBy(alike, ({ object }) => object)],
      ),
    ),
  }));
}

export function summaryOf({ changes }: Plan): string {
  if (changes.length === 0) return 'No changes.';
  const counts = [...groupBy(changes, ({ category }) => category)].flatMap(([category, alike]) => {
    const objects = new Set(
      alike.flatMap(({ object, environments }) =>
        environments.length > 0 ? environments.map((name) => `${name} ${object}`) : [object],
      ),
    );
    return COUNTED[category] ? [`${objects.size} ${COUNTED[category]}`] : [];
  });
  const environments = new Set(changes.flatMap((change) => change.environments));
  return `Objects: ${counts.join(', ') || 'none changed'}${environments.size > 0 ? `, in ${plural(environments.size, 'environment')}` : ''}.`;
}

/** The lines under an object's name. A bare "created" only repeats the title. */
export function detailsOf(changes: readonly PlannedChange[]): string[] {
  return changes.map(({ summary }) => summary).filter((summary) => summary !== 'created' && summary !== 'deleted');
}

/** `waiting` are the lines about later stages. */
export function planText(plan: Plan, waiting: readonly string[]): string {
  const sections = sectionsOf(plan).map(({ environments, categories }) => {
    const heading =
      environments.length > 1 ? `${environments.length} environments: ${environments.join(', ')}` : environments[0];
    const lines = [...categories].flatMap(([category, objects]) => [
      `  ${paint(category === 'immutable' || category === 'delete' ? 'red' : 'yellow', TITLES[category])}`,
      ...[...objects].flatMap(([object, changes]) => [
        indent(object, 4),
        ...detailsOf(changes).map((detail) => indent(detail.replaceAll('\n', '\n  '), 6)),
      ]),
    ]);
    return [...(heading ? [paint('bold', heading)] : []), ...lines].join('\n');
  });
  return [...sections, summaryOf(plan), ...(waiting.length > 0 ? [indent(waiting.join('\n'), 0)] : [])].join('\n\n');
}
