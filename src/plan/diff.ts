import { groupBy, isRecord } from '../model/collections';
import { Hidden } from './secrets';

export interface FieldChange {
  /** The fields that lead to it. List items are left out. */
  readonly fields: readonly string[];
  /** For people: `spec.template.spec.containers[web].image`. */
  readonly label: string;
  readonly before: unknown;
  readonly after: unknown;
  readonly form?: 'flag' | 'order';
}

/** The fields by which list items are told apart, in the order in which they are tried. */
const LIST_KEYS = [
  ['mountPath'],
  ['name'],
  ['kind', 'name'],
  ['containerPort'],
  ['port'],
  ['key'],
  ['key', 'effect'],
  ['topologyKey'],
  ['host'],
  ['path'],
  ['ip'],
  ['namespace'],
  ['group', 'kind'],
];

export function isEqual(before: unknown, after: unknown): boolean {
  if (before === after || before == null || after == null) return (before ?? null) === (after ?? null);
  if (before instanceof Hidden) return before.equals(after);
  if (Array.isArray(before))
    return (
      Array.isArray(after) &&
      before.length === after.length &&
      before.every((item, index) => isEqual(item, after[index]))
    );
  if (!isRecord(before) || !isRecord(after) || after instanceof Hidden) return false;
  for (const key in before) if (!isEqual(before[key], own(after, key))) return false;
  for (const key in after) if (!Object.hasOwn(before, key) && after[key] != null) return false;
  return true;
}

const own = (record: Record<string, unknown>, key: string): unknown =>
  Object.hasOwn(record, key) ? record[key] : undefined;
const isMap = (value: unknown): value is Record<string, unknown> => isRecord(value) && !(value instanceof Hidden);

function keyed(
  before: readonly unknown[],
  after: readonly unknown[],
): [Map<string, unknown>, Map<string, unknown>] | undefined {
  const named = (item: unknown): unknown => (isMap(item) && isMap(item.metadata) ? item.metadata : item);
  for (const keys of LIST_KEYS) {
    const index = (items: readonly unknown[]): Map<string, unknown> =>
      new Map(
        items.flatMap((item) => {
          const holder = named(item);
          const parts = keys.map((key) => (isMap(holder) ? holder[key] : undefined));
          return parts.every((part) => typeof part === 'string' || typeof part === 'number')
            ? [[parts.join('/'), item] as const]
            : [];
        }),
      );
    const [left, right] = [index(before), index(after)];
    if (left.size === before.length && right.size === after.length) return [left, right];
  }
  return undefined;
}

/** Each flag with its values, and the other words under the empty name. */
function flagsOf(words: readonly unknown[]): Map<string, string> {
  const pairs: [string, string][] = [];
  for (let index = 0; index < words.length; index++) {
    const [, name, value] = /^(--?[A-Za-z][\w.-]*)(?:=(.*))?$/s.exec(String(words[index])) ?? [];
    const following = String(words[index + 1] ?? '-');
    if (!name) pairs.push(['', String(words[index])]);
    else if (value !== undefined || following.startsWith('-')) pairs.push([name, value ?? '(no value)']);
    else pairs.push([name, String(words[++index])]);
  }
  return new Map(
    Array.from(
      groupBy(pairs, ([name]) => name),
      ([name, group]) => [name, group.map(([, value]) => value).join(name ? ', ' : ' ')],
    ),
  );
}

class Differ {
  readonly changes: FieldChange[] = [];

  compare(before: unknown, after: unknown, fields: readonly string[], label: string): void {
    if (isEqual(before, after)) return;
    const earlier = this.changes.length;
    // An absent map or list is compared as an empty one, so that what arrives with it is named.
    const [leftMap, rightMap, leftList, rightList] = [before ?? {}, after ?? {}, before ?? [], after ?? []];
    const isWholeItem = label.endsWith(']') && (before == null || after == null);
    if (isMap(leftMap) && isMap(rightMap) && !isWholeItem) {
      for (const key of new Set([...Object.keys(leftMap), ...Object.keys(rightMap)])) {
        this.compare(own(leftMap, key), own(rightMap, key), [...fields, key], label ? `${label}.${key}` : key);
      }
    } else if (Array.isArray(leftList) && Array.isArray(rightList)) {
      this.compareLists(leftList, rightList, fields, label);
      if (this.changes.length === earlier && leftList.length > 0)
        this.changes.push({ fields, label, before, after, form: 'order' });
    }
    if (this.changes.length === earlier) this.changes.push({ fields, label, before, after });
  }

  private compareLists(
    before: readonly unknown[],
    after: readonly unknown[],
    fields: readonly string[],
    label: string,
  ): void {
    const isCommandLine =
      ['args', 'command'].includes(fields.at(-1) ?? '') &&
      [...before, ...after].every((word) => typeof word === 'string');
    const maps = isCommandLine ? [flagsOf(before), flagsOf(after)] : keyed(before, after);
    if (maps) {
      const [left, right] = maps as [Map<string, unknown>, Map<string, unknown>];
      for (const key of new Set([...left.keys(), ...right.keys()])) {
        const [one, other] = [left.get(key), right.get(key)];
        if (!isCommandLine) this.compare(one, other, fields, `${label}[${key}]`);
        else if (one !== other)
          this.changes.push({ fields, label: `${label} ${key}`.trimEnd(), before: one, after: other, form: 'flag' });
      }
      return;
    }
    // With no key, items that are on both sides drop out, and the rest pair up in order.
    const remaining = groupBy(after.keys(), (index) => fingerprintOf(after[index]));
    const gone = [...before.keys()].filter((index) => {
      const twins = remaining.get(fingerprintOf(before[index])) ?? [];
      const twin = twins.findIndex((other) => isEqual(before[index], after[other]));
      return twin < 0 || !twins.splice(twin, 1);
    });
    const arrived = [...remaining.values()].flat().sort((left, right) => left - right);
    for (let pair = 0; pair < Math.max(gone.length, arrived.length); pair++) {
      const [from = -1, to = -1] = [gone[pair], arrived[pair]];
      this.compare(before[from], after[to], fields, `${label}[${to < 0 ? from : to}]`);
    }
  }
}

/** Equal for equal values, whatever the order of their keys. */
function fingerprintOf(value: unknown): string {
  return (
    JSON.stringify(value, (_, field) =>
      isMap(field)
        ? Object.fromEntries(
            Object.entries(field)
              .filter(([, each]) => each != null)
              .sort(([left], [right]) => (left < right ? -1 : 1)),
          )
        : field,
    ) ?? ''
  );
}

/** What differs between two objects, with lists matched by their keys. */
export function diffFields(before: unknown, after: unknown): FieldChange[] {
  const differ = new Differ();
  differ.compare(before, after, [], '');
  return differ.changes;
}
