/** Finds which item of a list became which. */
import { groupBy, remember, sum, walk } from '../model/collections';
import { fingerprintOf, isEqual, isMap } from './equal';

/** An item's index on each side. One is undefined for an item that comes or goes. */
export interface ItemPair {
  readonly from?: number;
  readonly to?: number;
  /** What people call it: its key, its name or its index. */
  readonly name: string;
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

/** These name an item, though several items may share the name. */
const NAMING_FIELDS = ['alert', 'record', 'name'];

/** A value that more items hold says little about which is which, and following it would take quadratic time. */
const MAX_HOLDERS = 16;
const MIN_LIKENESS = 0.4;
/** Items of different names are one only if little else differs. */
const MIN_LIKENESS_IF_RENAMED = 0.65;

function indexByKey(items: readonly unknown[], keys: readonly string[]): Map<string, number> | undefined {
  const indexes = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const holder = isMap(item) && isMap(item.metadata) ? item.metadata : item;
    const parts = keys.map((key) => (isMap(holder) ? holder[key] : undefined));
    if (!parts.every((part) => typeof part === 'string' || typeof part === 'number')) return undefined;
    indexes.set(parts.join('/'), index);
  }
  return indexes.size === items.length ? indexes : undefined;
}

function pairByKey(before: readonly unknown[], after: readonly unknown[]): ItemPair[] | undefined {
  for (const keys of LIST_KEYS) {
    const left = indexByKey(before, keys);
    const right = left && indexByKey(after, keys);
    if (!left || !right) continue;
    const names = new Set([...left.keys(), ...right.keys()]);
    return Array.from(names, (name) => ({ from: left.get(name), to: right.get(name), name }));
  }
  return undefined;
}

function nameOf(item: unknown): string | undefined {
  return NAMING_FIELDS.map((field) => isMap(item) && item[field]).find((name) => typeof name === 'string');
}

/** Each value with its path, whatever its place in a list, and each line of a text. */
function valuesOf(item: unknown): Set<string> {
  const values = new Set<string>();
  walk(item, (value, path) => {
    if (typeof value === 'object') return;
    const field = path.filter((step) => typeof step === 'string').join('.');
    for (const line of String(value).trimEnd().split('\n')) values.add(`${field}=${line}`);
  });
  return values;
}

/** The share of their values that two items have in common. */
function likenessOf(left: ReadonlySet<string>, right: ReadonlySet<string>): number {
  const [fewer, more] = left.size < right.size ? [left, right] : [right, left];
  return (2 * sum([...fewer], (value) => Number(more.has(value)))) / (left.size + right.size);
}

/** Each run of consecutive indexes, by the index before it. */
function runsOf(indexes: readonly number[]): Map<number, number[]> {
  let [neighbour, last] = [-1, -1];
  return groupBy(indexes, (index) => {
    if (index !== last + 1) neighbour = index - 1;
    last = index;
    return neighbour;
  });
}

class Pairing {
  /** The later index by the earlier one, and the reverse. */
  private readonly successors = new Map<number, number>();
  private readonly predecessors = new Map<number, number>();

  constructor(
    private readonly before: readonly unknown[],
    private readonly after: readonly unknown[],
  ) {}

  pairs(): ItemPair[] {
    this.pairEqual();
    this.pairAlike();
    this.pairInPlace();
    const { before, after } = this;
    const [earlierNames, laterNames] = [groupBy(before, nameOf), groupBy(after, nameOf)];
    const label = (item: unknown, index: number): string => {
      const name = nameOf(item);
      if (name === undefined) return String(index);
      return earlierNames.get(name)?.[1] || laterNames.get(name)?.[1] ? `${name} at ${index}` : name;
    };
    return [
      ...this.gone().map((from) => ({ from, name: label(before[from], from) })),
      ...after.map((item, to) => ({ from: this.predecessors.get(to), to, name: label(item, to) })),
    ];
  }

  private gone(): number[] {
    return [...this.before.keys()].filter((from) => !this.successors.has(from));
  }

  private arrived(): number[] {
    return [...this.after.keys()].filter((to) => !this.predecessors.has(to));
  }

  private pair(from: number, to: number | undefined): void {
    if (to === undefined || this.successors.has(from) || this.predecessors.has(to)) return;
    this.successors.set(from, to);
    this.predecessors.set(to, from);
  }

  private pairEqual(): void {
    const { before, after } = this;
    // The common end goes first, so that an item which the list has twice keeps its place.
    for (let [from, to] = [before.length - 1, after.length - 1]; Math.min(from, to) >= 0; from--, to--) {
      if (!isEqual(before[from], after[to])) break;
      this.pair(from, to);
    }
    const twinsOf = groupBy(this.arrived().reverse(), (to) => fingerprintOf(after[to]));
    for (const from of this.gone()) {
      const twins: number[] = twinsOf.get(fingerprintOf(before[from])) ?? [];
      // Items that differ only in a secret have one fingerprint.
      const twin = twins.findLastIndex((to) => isEqual(before[from], after[to]));
      if (twin >= 0) this.pair(from, twins.splice(twin, 1)[0]);
    }
  }

  /** The most alike first. A shared name outweighs all else. */
  private pairAlike(): void {
    const later = new Map(this.arrived().map((to) => [to, valuesOf(this.after[to])]));
    const holders = new Map<string, number[]>();
    for (const [to, values] of later) for (const value of values) remember(holders, value, () => []).push(to);
    const candidates = this.gone().flatMap((from) => {
      const [name, values] = [nameOf(this.before[from]), valuesOf(this.before[from])];
      const sharers = [...values].map((value) => holders.get(value) ?? []).filter((all) => all.length <= MAX_HOLDERS);
      const nearest = [...new Set(sharers.sort((left, right) => left.length - right.length).flat())];
      return nearest.slice(0, 2 * MAX_HOLDERS).flatMap((to) => {
        const isRenamed = name !== nameOf(this.after[to]);
        const likeness = likenessOf(values, later.get(to) ?? new Set()) + Number(name !== undefined && !isRenamed);
        return likeness >= (isRenamed ? MIN_LIKENESS_IF_RENAMED : MIN_LIKENESS) ? { from, to, likeness } : [];
      });
    });
    for (const { from, to } of candidates.sort((left, right) => right.likeness - left.likeness)) this.pair(from, to);
  }

  /** Where as many items come as go after the same neighbour, each has replaced one, unless their names differ. */
  private pairInPlace(): void {
    const arrivals = runsOf(this.arrived());
    for (const [neighbour, run] of runsOf(this.gone())) {
      const others = arrivals.get(this.successors.get(neighbour) ?? -1);
      if (others?.length !== run.length) continue;
      for (const [at, from] of run.entries()) {
        const to = others[at] as number;
        if (nameOf(this.before[from]) === nameOf(this.after[to])) this.pair(from, to);
      }
    }
  }
}

/** By a key that tells all the items apart or, failing that, by likeness. */
export function pairItems(before: readonly unknown[], after: readonly unknown[]): ItemPair[] {
  return pairByKey(before, after) ?? new Pairing(before, after).pairs();
}
