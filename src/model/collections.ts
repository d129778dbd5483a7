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
export function valuesAt(root: unknown, steps: readonly string[]): [value: unknown, path: (string | number)[]][] {
  const found: [unknown, (string | number)[]][] = [];
  const path: (string | number)[] = [...steps];
  const visit = (value: unknown, depth: number): void => {
    const step = steps[depth];
    if (value == null) return;
    if (step === undefined) found.push([value, [...path]]);
    else if (step !== '*') visit((value as Record<string, unknown>)[step], depth + 1);
    else if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) {
        path[depth] = index;
        visit(value[index], depth + 1);
      }
    }
  };
  visit(root, 0);
  return found;
}

/** `flatMap` for a function that gives lists. It is several times as quick, which counts where every object passes. */
export function gather<Item, Result>(items: Iterable<Item>, resultsOf: (item: Item) => readonly Result[]): Result[] {
  const all: Result[] = [];
  for (const item of items) for (const result of resultsOf(item)) all.push(result);
  return all;
}

/**
 * `{ ...first, ...second }`, for places that every object passes. Where such a literal sees few shapes, Node 20 gives
 * each result a hidden class of its own, which slows all that reads it. This one sees many.
 */
export function merged<First extends object | undefined, Second extends object | undefined>(
  first: First,
  second: Second,
): NonNullable<First> & NonNullable<Second> {
  return { ...first, ...second } as NonNullable<First> & NonNullable<Second>;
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
  const kept: Partial<Fields> = {};
  for (const name in fields) if (Object.keys(fields[name] as object).length > 0) kept[name] = fields[name];
  return kept;
}
