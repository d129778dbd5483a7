import { groupBy } from '../model/collections';
import { isEqual, isMap, own } from './equal';
import { type ItemPair, pairItems } from './pair-items';

interface Place {
  /** The fields that lead to it. List items are left out. */
  readonly fields: readonly string[];
  /** For people: `spec.template.spec.containers[web].image`. */
  readonly label: string;
  /** The innermost list item that it is, or is in. */
  readonly item?: string;
  /** The map that has the field, before and after. A list item has none. */
  readonly parents?: readonly [Record<string, unknown>, Record<string, unknown>];
}

export interface FieldChange extends Place {
  readonly before: unknown;
  readonly after: unknown;
  readonly form?: 'flag' | 'order';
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

function isReordered(pairs: readonly ItemPair[]): boolean {
  const kept = pairs.flatMap(({ from, to }) => (from === undefined || to === undefined ? [] : { from, to }));
  return kept.sort((left, right) => left.from - right.from).some(({ to }, at) => to < (kept[at - 1]?.to ?? 0));
}

class Differ {
  readonly changes: FieldChange[] = [];

  constructor(private readonly isNoChange: (change: FieldChange) => boolean) {}

  compare(before: unknown, after: unknown, place: Place): void {
    if (isEqual(before, after)) return;
    const { fields, label, item, parents } = place;
    const earlier = this.changes.length;
    const comesOrGoes = before == null || after == null;
    // An absent map or list is compared as an empty one, so that what arrives with it is named.
    const [leftMap, rightMap, leftList, rightList] = [before ?? {}, after ?? {}, before ?? [], after ?? []];
    if (isMap(leftMap) && isMap(rightMap) && (parents || !comesOrGoes)) {
      for (const key of new Set([...Object.keys(leftMap), ...Object.keys(rightMap)])) {
        const [one, other] = [own(leftMap, key), own(rightMap, key)];
        if (one === other) continue;
        const inner = label ? `${label}.${key}` : key;
        this.compare(one, other, { fields: [...fields, key], label: inner, item, parents: [leftMap, rightMap] });
      }
      // A map that holds nothing of note may still mean something by being there.
      if (comesOrGoes && this.changes.length === earlier) this.add({ ...place, before, after });
    } else if (Array.isArray(leftList) && Array.isArray(rightList) && leftList.length + rightList.length > 0) {
      // A list may be a default as a whole, though none of its items is one.
      if (comesOrGoes && this.isNoChange({ ...place, before, after })) return;
      const isCommandLine =
        ['args', 'command'].includes(fields.at(-1) ?? '') &&
        [...leftList, ...rightList].every((word) => typeof word === 'string');
      const isOrderChanged = isCommandLine
        ? !this.compareFlags(leftList, rightList, place)
        : this.compareItems(leftList, rightList, place);
      if (isOrderChanged) this.add({ ...place, before, after, form: 'order' });
    } else this.add({ ...place, before, after });
  }

  private add(change: FieldChange): void {
    if (!this.isNoChange(change)) this.changes.push(change);
  }

  /** Tells whether any flag differs. */
  private compareFlags(before: readonly unknown[], after: readonly unknown[], { fields, label, item }: Place): boolean {
    const [left, right] = [flagsOf(before), flagsOf(after)];
    const names = [...new Set([...left.keys(), ...right.keys()])].filter((name) => left.get(name) !== right.get(name));
    for (const name of names) {
      const place = { fields, label: `${label} ${name}`.trimEnd(), item: name || item };
      this.add({ ...place, before: left.get(name), after: right.get(name), form: 'flag' });
    }
    return names.length > 0;
  }

  /** Tells whether the items that stay have changed their order. */
  private compareItems(before: readonly unknown[], after: readonly unknown[], { fields, label }: Place): boolean {
    const pairs = pairItems(before, after);
    for (const { from = -1, to = -1, name } of pairs) {
      const place = { fields, label: `${label}[${name}]`, item: name };
      // A null that comes or goes is equal to the absent item, yet changes the list.
      if (Math.min(from, to) < 0) this.add({ ...place, before: before[from], after: after[to] });
      else this.compare(before[from], after[to], place);
    }
    return isReordered(pairs);
  }
}

/** What differs between two objects, but for what `isNoChange` accepts. */
export function diffFields(
  before: unknown,
  after: unknown,
  isNoChange: (change: FieldChange) => boolean = () => false,
): FieldChange[] {
  const differ = new Differ(isNoChange);
  differ.compare(before, after, { fields: [], label: '' });
  return differ.changes;
}
