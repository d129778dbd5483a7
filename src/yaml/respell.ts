/**
 * Kubernetes' reader accepts some text that the YAML specification forbids. Where our parser stops at such text,
 * it is spelled again with the same meaning and on the same line.
 */
import type { YAMLException } from 'js-yaml';

/** `before` and `after` are the line on either side of where the parser stopped. Gives the new line, if it applies. */
type Respelling = (before: string, after: string) => string | false;

const RESPELLINGS: readonly Respelling[] = [
  // A comment needs no space after a quote, a bracket, a comma or the header of a block scalar.
  (before, after) => after.startsWith('#') && /(?:["'[\]{},]|[|>][-+\d]*)$/.test(before) && `${before} ${after}`,
  // The header of a block scalar may line up with its key.
  (before, after) => /^ *$/.test(before) && /^[|>][-+\d]*\s*(?:#.*)?$/.test(after) && ` ${before}${after}`,
  // A single quote may be escaped between double quotes.
  (before, after) => before.endsWith('\\') && after.startsWith("'") && before.slice(0, -1) + after,
  // A dash may stand alone between brackets.
  (before, after) => /^-[,\]}]/.test(after) && `${before}"-"${after.slice(1)}`,
  // An alias ends at a colon.
  (before, after) => {
    const line = (before + after).replace(/(^\s*(?:- +)*|[{,]\s*)(\*[\w-]+):(?=\s|$)/, '$1$2 :');
    return line !== before + after && line;
  },
];

/**
 * A line between brackets, with those after it that surely are too: one that follows a comma or an opening bracket,
 * or starts with a closing one. Taking them together spares a parse for each.
 */
const RUN_OF_LINES = /(?:[^#\r\n]*(?:[,[{][ \t]*(?:\r\n?|\n)|(?:\r\n?|\n)(?=[ \t]*[\]}])))*[^\r\n]*/y;
const REST_OF_LINE = /[^\r\n]*/y;

function matchAt(pattern: RegExp, text: string, position: number): string {
  pattern.lastIndex = position;
  return pattern.exec(text)?.[0] ?? '';
}

/** Undefined if Kubernetes would refuse the text too. */
export function respell(text: string, { reason, mark }: YAMLException): string | undefined {
  if (!mark) return undefined;
  const { position } = mark;
  const start = Math.max(...['\n', '\r'].map((lineBreak) => text.lastIndexOf(lineBreak, position - 1))) + 1;
  const before = text.slice(start, position);
  const isIndentation = reason.startsWith('deficient indentation');
  const after = matchAt(isIndentation ? RUN_OF_LINES : REST_OF_LINE, text, position);
  // Between brackets or quotes, indentation means nothing, and Kubernetes demands none.
  // It doubles with each try, until it is enough.
  const lines = isIndentation
    ? (before + after).replace(/(?<![^\r\n])(?=[^\r\n])/g, ' '.repeat(before.length + 8))
    : RESPELLINGS.reduce<string | false>((found, each) => found || each(before, after), false);
  return lines ? text.slice(0, start) + lines + text.slice(position + after.length) : undefined;
}
