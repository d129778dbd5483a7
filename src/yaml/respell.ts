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
  (before, after) => /^ *$/.test(before) && /^[|>][-+\d]*\s*(?:#.*)?\r?$/.test(after) && ` ${before}${after}`,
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

/** Undefined if Kubernetes would refuse the text too. */
export function respell(text: string, { reason, mark }: YAMLException): string | undefined {
  if (!mark) return undefined;
  const start = text.lastIndexOf('\n', mark.position - 1) + 1;
  const end = `${text}\n`.indexOf('\n', mark.position);
  const [before, after] = [text.slice(start, mark.position), text.slice(mark.position, end)];
  // Between brackets or quotes, indentation means nothing, and Kubernetes demands none.
  // It doubles with each try, until it is enough.
  const line = reason.startsWith('deficient indentation')
    ? `${' '.repeat(before.length + 8)}${before}${after}`
    : RESPELLINGS.reduce<string | false>((found, each) => found || each(before, after), false);
  return line ? text.slice(0, start) + line + text.slice(end) : undefined;
}
