import type { Finding } from '../../checks/rule';
import { groupBy, uniqueBy } from '../../model/collections';
import { listSome, plural } from '../../model/text';
import { indent, paint, plain, wrapList } from '../terminal';

const COLOURS = { error: 'red', warning: 'yellow', unknown: 'cyan' } as const;
const MAX_PLACES = 5;
const MAX_MESSAGES = 8;
const MAX_ERRORS_NAMED = 50;

type Findings = readonly [Finding, ...Finding[]];

export function locationOf({ file, line }: Finding): string | undefined {
  return file && (line ? `${file}:${line}` : file);
}

export function environmentList(environments: readonly string[]): string {
  return environments.length > 4
    ? `${environments.length} environments (${listSome(environments)})`
    : environments.join(', ');
}

function contextOf(finding: Finding): string {
  const { node, environments } = finding;
  return [locationOf(finding), node && `example node ${node}`, environments && `in ${environmentList(environments)}`]
    .filter(Boolean)
    .join(', ');
}

const titleOf = ({ severity, rule }: Finding): string => `${paint(COLOURS[severity], severity)} ${paint('bold', rule)}`;
const nested = (text: string): string => text.replaceAll('\n', '\n  ');

function findingText(finding: Finding): string {
  const { object, message, remedy } = finding;
  return [
    `${titleOf(finding)}${object ? ` ${plain(object)}` : ''}`,
    indent([contextOf(finding), message, nested(`Fix: ${remedy}`)].filter(Boolean).join('\n'), 2),
  ].join('\n');
}

/** A remedy's first line is the advice. The rest is what to add to one object. */
function partsOf({ remedy }: Finding): [advice: string, addition: string] {
  const [advice = '', ...rest] = String(remedy).split('\n');
  return [advice, rest.join('\n')];
}

/** The findings of one message. Errors are also named beyond the first few. */
function messageLines(findings: Findings): string[] {
  const [{ message, severity }] = findings;
  const shown = findings.length > MAX_PLACES + 1 ? MAX_PLACES : findings.length;
  const lines = findings.slice(0, shown).map((each) => [each.object, contextOf(each)].filter(Boolean).join(', '));
  const rest = findings.slice(shown).map((each) => each.object ?? contextOf(each));
  const named = severity === 'error' ? rest.slice(0, MAX_ERRORS_NAMED - shown) : [];
  if (named.length > 0) lines.push(wrapList('also', named).join('\n'));
  if (rest.length > named.length) lines.push(`and ${rest.length - named.length} more`);
  return [message, ...lines.filter(Boolean).map((line) => nested(`  ${line}`))];
}

/** Findings that share their advice, by message. */
function adviceLines(messages: readonly Findings[]): string[] {
  const examples = uniqueBy(messages, ([first]) => partsOf(first)[1]).map(([first]) => first);
  const isForAll = new Set(messages.flat().map(({ remedy }) => remedy)).size === 1;
  const additions = examples.slice(0, MAX_PLACES).flatMap((example) => {
    const [, addition] = partsOf(example);
    return addition ? nested(`  ${isForAll ? '' : `For ${example.object ?? 'the first'}. `}${addition}`) : [];
  });
  const [advice] = partsOf(examples[0] as Finding);
  return [...messages.flatMap(messageLines), `Fix: ${advice}`, ...additions];
}

/** One rule's findings of one severity. A rare message comes first, so that a common one cannot bury it. */
function groupText(findings: Findings): string {
  const messages = [...groupBy(findings, (finding) => `${finding.message}\n${partsOf(finding)[0]}`).values()].sort(
    (left, right) => left.length - right.length,
  );
  const shown = findings[0].severity === 'error' ? messages.length : MAX_MESSAGES;
  const lines = [...groupBy(messages.slice(0, shown), ([first]) => partsOf(first)[0]).values()].flatMap(adviceLines);
  const rest = messages.slice(shown).flat();
  if (rest.length > 0)
    lines.push(`And ${rest.length} more: ${listSome(rest.map((each) => each.object ?? contextOf(each)))}`);
  const hint = findings.length > MAX_PLACES + 1 ? '; `check --all` shows each in full' : '';
  return `${titleOf(findings[0])} (${findings.length} findings${hint})\n${indent(lines.join('\n'), 2)}`;
}

/** A few findings that each have their own advice have nothing to say once. */
function isWorthGrouping(findings: Findings): boolean {
  return findings.length > MAX_PLACES || uniqueBy(findings, (finding) => partsOf(finding)[0]).length < findings.length;
}

/** Grouped by severity and rule, in the order given, unless `showsAll`. */
export function findingsText(findings: readonly Finding[], showsAll = false): string {
  const groups = groupBy(findings, (finding) => (showsAll ? finding : `${finding.severity} ${finding.rule}`));
  return [...groups.values()]
    .flatMap((group) => (isWorthGrouping(group) ? groupText(group) : group.map(findingText)))
    .map((text) => `${text}\n`)
    .join('\n');
}

/** `1 error, 2 warnings`. */
export function tally(findings: readonly Finding[]): string {
  const counts = Array.from(
    groupBy(findings, ({ severity }) => severity),
    ([severity, { length }]) => (severity === 'unknown' ? `${length} not proved` : plural(length, severity)),
  );
  return counts.join(', ') || 'no findings';
}
