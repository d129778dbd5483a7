export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first item of each key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return Array.from(groupBy(items, keyOf).values(), ([first]) => first);
}

export function sortedUnique(items: Iterable<string>): string[] {
  return [...new Set(items)].sort();
}

/** Orders by code unit, since the locale must not change our output. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

export function sum<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

export function least<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((lowest, item) => Math.min(lowest, amountOf(item)), Infinity);
}

export function greatest<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((highest, item) => Math.max(highest, amountOf(item)), 0);
}

/** The cached value, computed on first use. */
export function remember<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  compute: () => Value,
): Value {
  let value = cache.get(key);
  if (value === undefined) {
    value = compute();
    cache.set(key, value);
  }
  return value;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce((value, step) => (value as Record<string, unknown> | null | undefined)?.[step], root) ?? undefined;
}

/** Every value at a path in which `*` stands for each item of a list. Parts of the wrong shape are passed over. */
export function valuesAt(
  root: unknown,
  [step, ...rest]: readonly string[],
  path: readonly (string | number)[] = [],
): [value: unknown, path: readonly (string | number)[]][] {
  if (root == null) return [];
  if (step === undefined) return [[root, path]];
  if (step !== '*') return valuesAt(valueAt(root, [step]), rest, [...path, step]);
  return Array.isArray(root) ? root.flatMap((item, index) => valuesAt(item, rest, [...path, index])) : [];
}

/** A copy of `root` with one nested field replaced. */
export function withValueAt<Root>(root: Root, [field, ...rest]: readonly string[], value: unknown): Root {
  if (field === undefined) return value as Root;
  return { ...root, [field]: withValueAt(valueAt(root, [field]), rest, value) };
}

export function mapValues<Value, Mapped>(
  record: Readonly<Record<string, Value>>,
  change: (value: Value, key: string) => Mapped,
): Record<string, Mapped> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/** Visits a value and all that it holds. `path` is reused, so a visitor must copy it to keep it. */
export function walk(
  value: unknown,
  visit: (value: unknown, path: readonly (string | number)[]) => void,
  path: (string | number)[] = [],
): void {
  visit(value, path);
  if (typeof value !== 'object' || value === null) return;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    path.push(step);
    walk(child, visit, path);
    path.pop();
  }
}

/** A copy without the fields that are undefined. */
export function withoutUndefined<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutUndefined) as Value;
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields.map(([key, field]) => [key, withoutUndefined(field)])) as Value;
}

/** For a spread: only the lists and maps that hold something. */
export function nonEmpty<Fields extends Record<string, object>>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(fields).filter(([, field]) => Object.keys(field).length > 0),
  ) as Partial<Fields>;
}
