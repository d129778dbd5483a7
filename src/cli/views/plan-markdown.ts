import { groupBy } from '../../model/collections';
import { listSome, plural } from '../../model/text';
import type { Plan } from '../../plan/change';
import { plain } from '../terminal';
import { SHORTENED, summaryOf } from './plan';
import { type Section, sectionsOf, TITLES, topicOf } from './plan-sections';
import { type ShownPlan, shorten } from './plan-shorten';

/** GitHub takes 65,536 characters in a comment. Counting bytes is on the safe side. */
const MAX_BYTES = 65_000;
const MAX_WAITING_LINES = 50;
const MAX_ENVIRONMENTS_NAMED = 1000;

/** Users' text goes only into fenced blocks, where nothing is markup, not even a mention. */
function fenced(lines: readonly string[]): string {
  const text = plain(lines.join('\n'));
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function sectionMarkdown({ environments, topics }: Section): string {
  const [only = ''] = environments;
  const blocks = [...topics].flatMap(([topic, lines]) => [`**${TITLES[topic]}**`, fenced(lines)]);
  if (environments.length === 0) return blocks.join('\n\n');
  if (environments.length === 1 && /^[\w-]+$/.test(only)) return [`### \`${only}\``, ...blocks].join('\n\n');
  return [
    `### ${plural(environments.length, 'environment')}`,
    fenced([listSome(environments, MAX_ENVIRONMENTS_NAMED)]),
    ...blocks,
  ].join('\n\n');
}

function markdownOf(
  summary: string,
  { changes, isShortened }: ShownPlan,
  waiting: readonly string[],
  shown: number,
): string {
  const omitted = [...groupBy(changes.slice(shown), topicOf)].map(
    ([topic, { length }]) => `${length} under "${TITLES[topic]}"`,
  );
  return [
    '## Plan',
    summary,
    ...sectionsOf(changes.slice(0, shown)).map(sectionMarkdown),
    ...(isShortened ? [SHORTENED] : []),
    ...(omitted.length > 0
      ? [`**Left out to fit GitHub's size limit:** ${omitted.join(', ')}. Run \`cdk8s-fleet plan --all\` to see all.`]
      : []),
    ...(waiting.length > 0
      ? [
          '### Not in this commit',
          fenced(
            waiting.length > MAX_WAITING_LINES
              ? [...waiting.slice(0, MAX_WAITING_LINES), '… run `cdk8s-fleet status` for the rest']
              : waiting,
          ),
        ]
      : []),
  ].join('\n\n');
}

/** As many changes as fit, most dangerous first. */
export function planMarkdown(plan: Plan, waiting: readonly string[], showsAll = false): string {
  const [summary, shown] = [summaryOf(plan), shorten(plan, showsAll)];
  const { length } = shown.changes;
  let [fits, tooMany] = [0, length + 1];
  while (tooMany - fits > 1) {
    const tried = tooMany > length ? length : (fits + tooMany) >>> 1;
    if (Buffer.byteLength(markdownOf(summary, shown, waiting, tried)) <= MAX_BYTES) fits = tried;
    else tooMany = tried;
  }
  return markdownOf(summary, shown, waiting, fits);
}
