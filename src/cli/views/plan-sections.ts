/** How the text and the Markdown of a plan are laid out. */
import { groupBy, sortedUnique, uniqueBy } from '../../model/collections';
import { listSome, plural } from '../../model/text';
import type { PlannedChange } from '../../plan/change';
import { wrapList } from '../terminal';
import { environmentList } from './findings';

/** Most dangerous first. */
export const TITLES = {
  immutable: 'Refused as immutable',
  delete: 'Deleted',
  breaking: "Can break a CRD's users",
  orphan: 'Left running with no owner',
  move: 'Moved between Applications',
  survival: 'Survival lost and gained',
  restart: 'Restarted',
  nodes: 'Nodes gained and lost',
  finding: 'Findings',
  create: 'Created',
  update: 'Changed',
} as const;
export type Topic = keyof typeof TITLES;
const TOPICS = Object.keys(TITLES);

export interface ShownChange extends PlannedChange {
  /** Whether it is listed under its own object, even if others have it too. */
  readonly standsAlone?: boolean;
  /** Whether the objects that share it may be counted, and not all named. */
  readonly isCounted?: boolean;
}

export interface Section {
  readonly environments: readonly string[];
  /** Each object's name, then its changes, indented. */
  readonly topics: ReadonlyMap<Topic, readonly string[]>;
}

/** One change, wherever it happens. */
interface Repeat {
  readonly change: ShownChange;
  readonly objects: readonly string[];
  readonly environments: readonly string[];
}

export function topicOf({ category, importance }: PlannedChange): Topic {
  return importance === 'breaking' ? importance : category;
}

export function mostDangerousFirst(changes: readonly PlannedChange[]): PlannedChange[] {
  const rankOf = (change: PlannedChange): number =>
    2 * TOPICS.indexOf(topicOf(change)) + Number(change.importance === 'low');
  return [...changes].sort((left, right) => rankOf(left) - rankOf(right));
}

/** Such a summary only repeats the title. */
export function isBare({ summary }: PlannedChange): boolean {
  return summary === 'created' || summary === 'deleted';
}

function repeatsIn(changes: readonly ShownChange[]): Repeat[] {
  const groups = groupBy(changes, (change) =>
    change.standsAlone ? change : `${topicOf(change)} ${change.isCounted}\n${change.summary}`,
  );
  return Array.from(groups.values(), (alike) => {
    const places = Array.from(
      groupBy(alike, ({ object }) => object),
      ([object, own]) => ({ object, among: sortedUnique(own.flatMap((change) => change.environments)) }),
    );
    const environments = sortedUnique(places.flatMap(({ among }) => among));
    const objects = places.map(({ object, among }) =>
      among.length < environments.length ? `${object} (in ${environmentList(among)})` : object,
    );
    return { change: alike[0], objects, environments };
  });
}

/** Changes that the same objects share. */
function blockLines(block: readonly [Repeat, ...Repeat[]]): string[] {
  const [{ objects }] = block;
  const count = `${plural(objects.length, 'object')}:`;
  const heading = block.every(({ change }) => change.isCounted)
    ? [`${count} ${listSome(objects)}`]
    : wrapList(count, objects);
  const details = uniqueBy(block, ({ change }) => change.summary).filter(({ change }) => !isBare(change));
  return [
    ...(objects.length > 1 ? heading : objects),
    ...details.flatMap(({ change }) => `  ${change.summary.replaceAll('\n', '\n    ')}`.split('\n')),
  ];
}

/** A section for each set of environments, in the order of the changes. One that objects share is said once. */
export function sectionsOf(changes: readonly ShownChange[]): Section[] {
  return Array.from(groupBy(repeatsIn(changes), ({ environments }) => environments.join()).values(), (repeats) => ({
    environments: repeats[0].environments,
    topics: new Map(
      Array.from(
        groupBy(repeats, ({ change }) => topicOf(change)),
        ([topic, alike]) => [topic, [...groupBy(alike, ({ objects }) => objects.join()).values()].flatMap(blockLines)],
      ),
    ),
  }));
}
