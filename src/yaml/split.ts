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

function cutBefore({ text, line }: Piece, boundary: RegExp): Piece[] {
  const starts = [0, ...Array.from(text.matchAll(boundary), ({ index }) => index + 1)];
  let next = line;
  return starts.map((start, position) => {
    const piece = { text: text.slice(start, starts[position + 1]), line: next };
    next += countLines(piece.text);
    return piece;
  });
}

/** Kubernetes also cuts at these lines before it parses, and takes one JSON object after another. */
export function documentsOf(text: string): Piece[] {
  const boundary = /^\s*\{/.test(text) ? /\n(?=---\s)|(?<=\}\r?)\n(?=\{)/g : /\n(?=\uFEFF?---(?:\s|$))/g;
  return cutBefore({ text, line: 1 }, boundary);
}

/** The items of a `List` in the layout that kubectl prints, each as a sequence of one. Undefined for anything else. */
export function listItemsOf({ text, line }: Piece): Piece[] | undefined {
  const header = /^items:\r?\n(?=- )/m.exec(text);
  if (!header || !/^kind: List\r?$/m.test(text)) return undefined;
  const start = header.index + header[0].length;
  const length = text.slice(start).search(/\n[^-\s#]/);
  const items = text.slice(start, length < 0 ? undefined : start + length + 1);
  return cutBefore({ text: items, line: line + countLines(text, start) }, /\n(?=- )/g);
}
