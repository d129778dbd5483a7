import { constructFromEvents, EVENT_ID, type Event, parseEvents, YAMLException } from 'js-yaml';
import { withoutQuotedInput } from '../model/error';
import type { FieldPath } from '../model/object';
import { GO_SCHEMA } from './go-schema';
import { respell } from './respell';
import { documentsOf, listItemsOf, type Piece } from './split';

export const MAX_DEPTH = 200;
/** How many values the aliases of one file may add to it. */
const MAX_ALIASED_VALUES = 2_000_000;
/** Each respelling parses its document again. This many characters of that, in one file, take a few seconds. */
const MAX_PARSED_AGAIN = 50_000_000;

export class YamlError extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

export interface Document {
  readonly value: unknown;
  readonly piece: Piece;
  /** Where the value is within its piece. */
  readonly path: FieldPath;
  /** The line of a key that repeats. The last one counts, as it does for kubectl and Argo CD. */
  readonly repeatedKeyLine?: number;
}

class Reader {
  private aliasBudget = MAX_ALIASED_VALUES;
  private respellingBudget = MAX_PARSED_AGAIN;

  documentsIn(piece: Piece): Document[] {
    try {
      const items = listItemsOf(piece)?.flatMap((item) => this.parse(item));
      if (items) return items.map((item) => ({ ...item, value: (item.value as unknown[])[0], path: [0] }));
    } catch {
      // An alias may reach from one item into another. A real error comes up again below.
    }
    return this.parseJson(piece) ?? this.parse(piece);
  }

  private parseJson(piece: Piece): Document[] | undefined {
    if (!/^\s*[{[]/.test(piece.text)) return undefined;
    let value: unknown;
    try {
      value = JSON.parse(piece.text);
    } catch {
      return undefined;
    }
    measure(value, Infinity, piece);
    return [{ value, piece, path: [] }];
  }

  /** The events, with the text that they point into. */
  private eventsOf(written: Piece): { events: Event[]; piece: Piece } {
    let first: YAMLException | undefined;
    for (let piece = written; ; ) {
      try {
        return { events: parseEvents(piece.text, { maxDepth: MAX_DEPTH }), piece };
      } catch (error) {
        if (!(error instanceof YAMLException)) throw error;
        first ??= error;
        const position = error.mark?.position ?? 0;
        this.respellingBudget -= position;
        // A quote or a bracket that never closes is nearer to the first complaint than to the end of the text.
        if (this.respellingBudget < 0 || position >= piece.text.length) throw first;
        const text = respell(piece.text, error);
        if (text === undefined) throw error;
        piece = { ...piece, text };
      }
    }
  }

  private parse(written: Piece, repeatedKeyLine?: number): Document[] {
    const { text: source, line } = written;
    try {
      const { events, piece } = this.eventsOf(written);
      const options = {
        source: piece.text,
        schema: GO_SCHEMA,
        json: repeatedKeyLine !== undefined,
        maxTotalMergeKeys: MAX_ALIASED_VALUES,
      };
      const values = constructFromEvents(events, options);
      if (events.some(({ type }) => type === EVENT_ID.ALIAS)) {
        this.aliasBudget -= Math.max(0, measure(values, events.length + this.aliasBudget, piece) - events.length);
      }
      return values.map((value) => ({ value, piece, path: [], repeatedKeyLine }));
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const at = line + (error.mark?.line ?? 0);
      if (error.reason.startsWith('duplicated mapping key') && repeatedKeyLine === undefined)
        return this.parse(written, at);
      // A directive belongs to the document after it, and changes nothing for Kubernetes.
      if (/^(?:\s*(?:#|%YAML ).*\n)+\s*$/.test(source)) return [];
      // Only the reason: the snippet could show a secret.
      throw new YamlError(withoutQuotedInput(error.reason), at);
    }
  }
}

/** Counts values with aliases expanded, and stops at the limits. */
function measure(root: unknown, budget: number, { line }: Piece): number {
  let count = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++count > budget) throw new YamlError(`aliases expand to more than ${MAX_ALIASED_VALUES} values`, line);
    if (typeof value !== 'object' || value === null) return;
    if (depth > MAX_DEPTH) throw new YamlError(`nesting is deeper than ${MAX_DEPTH} levels`, line);
    for (const child of Object.values(value)) visit(child, depth + 1);
  };
  visit(root, 0);
  return count;
}

/** The documents of a YAML or JSON stream, read as Kubernetes reads them. Empty ones are left out. */
export function readYaml(
  text: string,
  onError: (error: YamlError) => void,
  known?: ReadonlyMap<string, unknown>,
): Document[] {
  const reader = new Reader();
  return documentsOf(text).flatMap((piece) => {
    const value = known?.get(piece.text);
    if (value) return [{ value, piece, path: [] }];
    try {
      return reader.documentsIn(piece).filter(({ value }) => value != null);
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      onError(error);
      return [];
    }
  });
}
