/** Says less about routine changes until a plan can be read. What is dangerous stays, however long it is. */
import { groupBy, sortedUnique, sum } from '../../model/collections';
import { listSome, plural } from '../../model/text';
import type { Plan } from '../../plan/change';
import { STRICTER } from '../../plan/crd';
import { isAddition, MOSTLY_NEW } from '../../plan/describe-field';
import { wrapList } from '../terminal';
import { isBare, mostDangerousFirst, type ShownChange, sectionsOf } from './plan-sections';

/** With the closing lines, a plan comes to 200 at most. */
const MAX_LINES = 190;
const MIN_COUNTED = 3;
const MAX_PLACES = 30;
const SHORT_TEXT_LINES = 6;

type Step = (changes: readonly ShownChange[]) => ShownChange[];

function isRoutine({ category, importance }: ShownChange): boolean {
  return ['restart', 'finding', 'update'].includes(category) && importance !== 'high' && importance !== 'breaking';
}

/** Every object that restarts is named. */
const counted = (change: ShownChange): ShownChange => ({
  ...change,
  isCounted: isRoutine(change) && change.category !== 'restart',
});

const reworded =
  (summaryOf: (change: ShownChange) => string | false): Step =>
  (changes) =>
    changes.map((change) => ({ ...change, summary: (isRoutine(change) && summaryOf(change)) || change.summary }));

/** Makes one of an object's changes to the same field. */
const joined =
  (applies: (change: ShownChange) => boolean, summaryOf: (first: ShownChange, items: string[]) => string): Step =>
  (changes) => {
    const groups = groupBy(changes, (change) => {
      const { category, object, field, item, summary, environments } = change;
      return item && applies(change) ? [category, object, field, isAddition(summary), environments].join('\n') : change;
    });
    return [...groups.values()].flatMap((group) => {
      if (group.length < MIN_COUNTED) return group;
      const items = group.map(({ item }) => item ?? '');
      return { ...group[0], item: undefined, summary: summaryOf(group[0], items) };
    });
  };

const textsOver = (lines: number): Step =>
  reworded(({ summary }) => {
    const [first, ...rest] = summary.split('\n');
    return (rest.length > lines || rest[0] === MOSTLY_NEW) && `${first} the text changes`;
  });

/** A schema repeats its types, so one field may break in hundreds of places. The shortest path stands for the rest. */
function oncePerName(places: readonly string[]): string[] {
  const byName = groupBy(places, (place) => place.replace(/(?<=^\S+ )\S*\.(?=[^\s.]+\.[^\s.]+(?: |$))/, ''));
  return Array.from(byName.values(), (alike) => {
    const [shortest] = alike.sort((left, right) => left.length - right.length);
    return alike.length > 1 ? `${shortest} (and ${alike.length - 1} like it)` : shortest;
  });
}

/** In the order in which they are tried: what a reader would miss least goes first. */
const STEPS: readonly Step[] = [
  reworded(({ field, importance }) => importance === 'low' && `${field} changes`),
  joined(
    ({ field }) => field === STRICTER,
    (_, items) => `${plural(items.length, 'field')} ${STRICTER}: ${listSome(items, 2)}`,
  ),
  textsOver(SHORT_TEXT_LINES),
  reworded(({ summary }) => /^data\.\S+: the text changes$/.test(summary) && 'a text in data changes'),
  joined(
    isRoutine,
    ({ field, summary }, items) =>
      `${field}: ${items.length} ${isAddition(summary) ? 'added' : 'changed'} (${listSome([...new Set(items)])})`,
  ),
  (changes) => changes.map((change) => ({ ...change, standsAlone: false })),
  joined(
    ({ importance }) => importance === 'breaking',
    ({ field }, items) =>
      wrapList(`${field}:`, items.length > MAX_PLACES ? oncePerName(items) : items)
        .map((line) => line.trim())
        .join('\n'),
  ),
  (changes) => changes.map(counted),
  textsOver(0),
  reworded(
    ({ category, summary }) => category === 'finding' && summary.replace(/(?<=(?:warning|unknown|error) \S+): .*/s, ''),
  ),
  reworded(
    ({ category, field }) =>
      category !== 'finding' && field !== 'schema' && `${field?.replace(/^data\..*/s, 'data')} changes`,
  ),
  reworded(({ category }) => category !== 'finding' && 'other fields change'),
];

function lineCountOf(changes: readonly ShownChange[]): number {
  return sum(sectionsOf(changes), ({ topics }) => 2 + sum([...topics.values()], (lines) => 1 + lines.length));
}

function hasUnnamedObjects(changes: readonly ShownChange[]): boolean {
  const shared = groupBy(
    changes.filter(({ isCounted }) => isCounted),
    ({ summary }) => summary,
  );
  return [...shared.values()].some((alike) => {
    const objects = sortedUnique(alike.map(({ object }) => object));
    return listSome(objects) !== objects.join(', ');
  });
}

export interface ShownPlan {
  /** Most dangerous first. */
  readonly changes: readonly ShownChange[];
  /** Whether `--all` would say more. */
  readonly isShortened: boolean;
}

export function shorten(plan: Plan, showsAll: boolean): ShownPlan {
  const all = mostDangerousFirst(plan.changes);
  if (showsAll) return { changes: all.map((change) => ({ ...change, standsAlone: true })), isShortened: false };
  const whole: readonly ShownChange[] = all
    .filter(({ importance }) => importance !== 'detail')
    .map((change) => ({ ...change, standsAlone: isBare(change), isCounted: false }))
    .map((change) => (change.importance === 'low' ? counted(change) : change));
  const length = lineCountOf(whole);
  let [changes, lines] = [whole, length];
  for (const step of STEPS) {
    if (lines <= MAX_LINES) break;
    changes = step(changes);
    lines = lineCountOf(changes);
  }
  if (lines < length) return { changes, isShortened: true };
  return { changes: whole, isShortened: whole.length < all.length || hasUnnamedObjects(whole) };
}
