import { groupBy } from '../../model/collections';
import { plural } from '../../model/text';
import type { Category, Plan } from '../../plan/change';
import { indent, paint } from '../terminal';
import { sectionsOf, TITLES, type Topic } from './plan-sections';
import { shorten } from './plan-shorten';

export const SHORTENED = 'Routine changes are summed up. `cdk8s-fleet plan --all` lists each.';

const IN_RED: readonly Topic[] = ['immutable', 'delete', 'breaking'];

const COUNTED: Partial<Record<Category, string>> = {
  immutable: 'refused',
  delete: 'deleted',
  orphan: 'left with no owner',
  move: 'moved',
  restart: 'restarted',
  create: 'created',
  update: 'changed',
};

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

/** `waiting` are the lines about later stages. */
export function planText(plan: Plan, waiting: readonly string[], showsAll = false): string {
  const { changes, isShortened } = shorten(plan, showsAll);
  const sections = sectionsOf(changes).map(({ environments, topics }) => {
    const heading =
      environments.length > 1 ? `${environments.length} environments: ${environments.join(', ')}` : environments[0];
    const lines = [...topics].flatMap(([topic, own]) => [
      `  ${paint(IN_RED.includes(topic) ? 'red' : 'yellow', TITLES[topic])}`,
      indent(own.join('\n'), 4),
    ]);
    return [...(heading ? [paint('bold', heading)] : []), ...lines].join('\n');
  });
  return [
    ...sections,
    isShortened ? `${summaryOf(plan)}\n${SHORTENED}` : summaryOf(plan),
    ...(waiting.length > 0 ? [indent(waiting.join('\n'), 0)] : []),
  ].join('\n\n');
}
