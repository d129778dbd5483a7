import { EVENT_ID, type Event, getScalarValue, parseEvents } from 'js-yaml';
import { remember } from '../model/collections';
import type { FieldPath } from '../model/object';
import { MAX_DEPTH } from './read';
import type { Piece } from './split';

interface Child {
  /** The event at which the entry begins: its key, if it has one. */
  readonly start: number;
  readonly value: number;
}

/** Finds the lines of fields in one piece of YAML or JSON. */
class Outline {
  private readonly events: Event[];
  private readonly lineStarts: number[];
  private readonly children = new Map<number, Map<string, Child>>();

  constructor(readonly piece: Piece) {
    this.events = parseEvents(piece.text, { maxDepth: MAX_DEPTH });
    this.lineStarts = Array.from(piece.text.matchAll(/\n/g), ({ index }) => index);
  }

  /** The line of the deepest part of `path` that is written out. */
  lineOf(path: FieldPath): number {
    let found: Child = { start: 1, value: 1 };
    for (const step of path) {
      const child = this.childrenOf(found.value).get(String(step));
      if (!child) break;
      found = child;
    }
    const event = this.events[found.start];
    const offset =
      event &&
      ('valueStart' in event
        ? event.valueStart
        : 'start' in event
          ? event.start
          : 'anchorStart' in event && event.anchorStart);
    let [low, high] = [0, this.lineStarts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.lineStarts[middle] ?? 0) < (offset || 0)) low = middle + 1;
      else high = middle;
    }
    return this.piece.line + low;
  }

  private childrenOf(parent: number): Map<string, Child> {
    return remember(this.children, parent, () => {
      const children = new Map<string, Child>();
      const type = this.events[parent]?.type;
      if (type !== EVENT_ID.MAPPING && type !== EVENT_ID.SEQUENCE) return children;
      for (let start = parent + 1; this.events[start]?.type !== EVENT_ID.POP; ) {
        const key = this.events[start];
        const value = type === EVENT_ID.MAPPING ? this.endOf(start) : start;
        const name =
          value !== start && key?.type === EVENT_ID.SCALAR
            ? getScalarValue(this.piece.text, key)
            : String(children.size);
        children.set(name, { start, value });
        start = this.endOf(value);
      }
      return children;
    });
  }

  private endOf(start: number): number {
    let [next, depth] = [start, 0];
    do {
      const type = this.events[next++]?.type;
      if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++;
      else if (type === EVENT_ID.POP) depth--;
    } while (depth > 0);
    return next;
  }
}

let latest: Outline | undefined;

/** Parses again, and only when asked: few objects ever need more than their first line. */
export function lineOf(piece: Piece, path: FieldPath): number {
  if (path.length === 0) {
    const preamble = /^(?:\uFEFF?(?:---)?[ \t]*(?:#.*)?\r?\n)*/.exec(piece.text)?.[0] ?? '';
    return piece.line + preamble.split('\n').length - 1;
  }
  if (latest?.piece !== piece) latest = new Outline(piece);
  return latest.lineOf(path);
}
