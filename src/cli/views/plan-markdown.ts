import { groupBy } from '../../model/collections';
import { listSome, plural } from '../../model/text';
import type { Plan } from '../../plan/change';
import { plain } from '../terminal';
import { detailsOf, type Section, sectionsOf, summaryOf, TITLES } from './plan';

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

function sectionMarkdown({ environments, categories }: Section): string {
  const [only = ''] = environments;
  const blocks = [...categories].flatMap(([category, objects]) => [
    `**${TITLES[category]}**`,
    fenced(
      [...objects].flatMap(([object, changes]) => [
        object,
        ...detailsOf(changes).map((detail) => `  ${detail.replaceAll('\n', '\n    ')}`),
      ]),
    ),
  ]);
  if (environments.length === 0) return blocks.join('\n\n');
  if (environments.length === 1 && /^[\w-]+$/.test(only)) return [`### \`${only}\``, ...blocks].join('\n\n');
  return [
    `### ${plural(environments.length, 'environment')}`,
    fenced([listSome(environments, MAX_ENVIRONMENTS_NAMED)]),
    ...blocks,
  ].join('\n\n');
}

function markdownOf(plan: Plan, waiting: readonly string[], shown: number): string {
  const omitted = [...groupBy(plan.changes.slice(shown), ({ category }) => category)].map(
    ([category, { length }]) => `${length} under "${TITLES[category]}"`,
  );
  return [
    '## Plan',
    summaryOf(plan),
    ...sectionsOf({ changes: plan.changes.slice(0, shown) }).map(sectionMarkdown),
    ...(omitted.length > 0
      ? [`**Left out to fit GitHub's size limit:** ${omitted.join(', ')}. Run \`cdk8s-fleet plan\` to see all.`]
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
export function planMarkdown(plan: Plan, waiting: readonly string[]): string {
  let [fits, tooMany] = [0, plan.changes.length + 1];
  while (tooMany - fits > 1) {
    const tried = tooMany > plan.changes.length ? plan.changes.length : (fits + tooMany) >>> 1;
    if (Buffer.byteLength(markdownOf(plan, waiting, tried)) <= MAX_BYTES) fits = tried;
    else tooMany = tried;
  }
  return markdownOf(plan, waiting, fits);
}
