/** Cuts a stream into pieces that can be parsed one at a time, which keeps memory in step with the largest. */

export interface Piece {
  readonly text: string;
  /** The number of its first line in the file. */
  readonly line: number;
}

function countLines(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < end; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function cutBefore(text: string, boundary: RegExp): string[] {
  const starts = [0, ...Array.from(text.matchAll(boundary), ({ index }) => index + 1)];
  return starts.map((start, position) => text.slice(start, starts[position + 1]));
}

function numbered(texts: readonly string[], firstLine: number): Piece[] {
  let next = firstLine;
  return texts.map((text) => {
    const line = next;
    next += countLines(text);
    return { text, line };
  });
}

/** Kubernetes also cuts at these lines before it parses, and takes one JSON object after another. */
export function documentTextsOf(text: string): string[] {
  return cutBefore(text, /^\s*\{/.test(text) ? /\n(?=---\s)|(?<=\}\r?)\n(?=\{)/g : /\n(?=\uFEFF?---(?:\s|$))/g);
}

export function documentsOf(text: string): Piece[] {
  return numbered(documentTextsOf(text), 1);
}

/** The items of a `List` in the layout that kubectl prints, each as a sequence of one. Undefined for anything else. */
export function listItemsOf({ text, line }: Piece): Piece[] | undefined {
  const header = /^items:\r?\n(?=- )/m.exec(text);
  if (!header || !/^kind: List\r?$/m.test(text)) return undefined;
  const start = header.index + header[0].length;
  const length = text.slice(start).search(/\n[^-\s#]/);
  const items = text.slice(start, length < 0 ? undefined : start + length + 1);
  return numbered(cutBefore(items, /\n(?=- )/g), line + countLines(text, start));
}
