/** The functions by which a template can differ from one render to the next, and rewrites that expose them. */
import { readYaml } from '../../yaml/read';
import { CLOCK_AHEAD_SECONDS } from '../unstable';
import { type ChartContents, isTemplate } from './chart';

/** Those of Helm and Sprig that use chance, the clock or the order of a map. A date function falls back on the clock. */
const UNSTABLE = [
  'rand(?:AlphaNum|Alpha|Ascii|Numeric|Bytes|Int)|shuffle|uuidv4',
  'gen(?:PrivateKey|CA|SelfSignedCert|SignedCert)(?:WithKey)?|bcrypt|htpasswd|encryptAES',
  'now|ago|date|dateInZone|date_in_zone|htmlDate|htmlDateInZone|durationRound',
  'keys|values',
].join('|');

const LITERAL = String.raw`"(?:[^"\\\n]|\\.)*"|\x60[^\x60]*\x60|'(?:[^'\\\n]|\\.)*'`;
/** As Go reads them: a comment, or an action, which does not end inside a literal. One that never ends runs to the end. */
const COMMENT_OR_ACTION = new RegExp(
  String.raw`\{\{(?:-\s)?/\*[^]*?(?:\*/|$)|(\{\{)(?:${LITERAL}|[^}]|\}(?!\}))*(?:\}\}|$)`,
  'g',
);
const NAME = String.raw`(?<![\w.$\x80-\uffff])(${UNSTABLE})(?![\w\x80-\uffff])`;
const LITERAL_OR_CALL = new RegExp(`${LITERAL}|${NAME}`, 'g');
const CALL = new RegExp(NAME);

/** The usual ways to use a map's keys, in which their order plays no part. */
const AFTER_SORT = /\b(?:sortAlpha|len) +\( *$/;
const BEFORE_SORT = /^(?: +[$.][$.\w]*)* *\| *(?:uniq *\| *)?(?:sortAlpha|len)\b/;

function isSorted(name: string, action: string, start: number): boolean {
  const rest = action.slice(start + name.length);
  const isWrapped = AFTER_SORT.test(action.slice(0, start)) && /^(?: +[$.][$.\w]*)+ *\)/.test(rest);
  return name === 'keys' && (isWrapped || BEFORE_SORT.test(rest));
}

function withCalls(template: string, replace: (name: string) => string, onLiteral?: (text: string) => void): string {
  return template.replace(COMMENT_OR_ACTION, (action, isAction) => {
    if (!isAction) return action;
    return action.replace(LITERAL_OR_CALL, (match, name: string | undefined, start: number) => {
      if (!name) onLiteral?.(match);
      return name && !isSorted(name, action, start) ? replace(name) : match;
    });
  });
}

/** Two renders in one second would agree on a date. */
export function withClockAhead(template: string): string {
  return withCalls(template, (name) => (name === 'now' ? `(dateModify "${CLOCK_AHEAD_SECONDS}s" now)` : name));
}

/** A render of this that succeeds has called none of them, so it gives what the template itself always gives. */
export function withUnstableCallsFailing(template: string): string {
  return withCalls(template, () => 'fail');
}

/** For text that is not a template, but that a chart may hand to `tpl`. Its quotes and spaces may be escaped. */
export function mayCallUnstable(text: string): boolean {
  return Array.from(text.matchAll(/\{\{.*?(?:\}\}|$)/gs)).some(([action]) =>
    CALL.test(action.replace(/\\[nrt]/g, ' ')),
  );
}

/** No template sees the comments of a chart's values, nor needs a README's examples. */
function fileMayCallUnstable(path: string, bytes: Buffer): boolean {
  if (/(?:^|\/)README\.md$/.test(path) || !bytes.includes('{{') || !mayCallUnstable(bytes.toString())) return false;
  if (!/^(?:charts\/[^/]+\/)*values\.yaml$/.test(path)) return true;
  // Helm may read a document that we cannot.
  const errors: unknown[] = [];
  const documents = readYaml(bytes.toString(), (error) => errors.push(error));
  return errors.length > 0 || documents.some(({ value }) => mayCallUnstable(JSON.stringify(value)));
}

/** Whether a chart may reach one of them through `tpl`, where no rewrite can stop it. */
export function hidesUnstableCalls({ files }: ChartContents): boolean {
  return [...files].some(([path, bytes]) => {
    if (!isTemplate(path)) return fileMayCallUnstable(path, bytes);
    const literals: string[] = [];
    withCalls(bytes.toString(), String, (literal) => literals.push(literal));
    return literals.some(mayCallUnstable);
  });
}
