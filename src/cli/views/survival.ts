import type { Finding } from '../../checks/rule';
import { groupBy, sum } from '../../model/collections';
import { listSome, plural } from '../../model/text';
import { type SurvivalAnswer, type SurvivalReport, verdictOf } from '../../pipeline/survival-report';
import { indent, paint, plain } from '../terminal';

const VERDICTS = {
  survives: ['survives', 'bold'],
  fails: ['does not survive', 'red'],
  unknown: ['is not proved to survive', 'cyan'],
} as const;
const FINDINGS_SHOWN = 3;

function verdictLine(answer: SurvivalAnswer): string {
  const verdict = verdictOf(answer);
  const [words, style] = VERDICTS[verdict];
  return `  ${paint(style, words)} ${plain(answer.title)}${answer.isRequired || verdict === 'survives' ? '' : ' (not promised)'}`;
}

function findingLines({ object, message, remedy }: Finding, label: string): string[] {
  return [`${label}${object ? ` ${object}` : ''}`, `  ${message}`, `  Fix: ${remedy}`];
}

function answerText({ title, findings, notes }: SurvivalAnswer, showsAll: boolean): string[] {
  const shown = showsAll ? findings : findings.slice(0, FINDINGS_SHOWN);
  const labelOf = ({ severity }: Finding, index: number): string =>
    severity === 'unknown' ? 'Not proved:' : index === 0 ? 'Worst case:' : 'Also:';
  const rest = Array.from(
    groupBy(findings.slice(shown.length), ({ severity }) => severity),
    ([severity, alike]) => {
      const names = listSome(alike.map(({ object }) => object ?? 'the cluster'));
      return `${alike.length} more ${severity === 'error' ? 'failing' : 'not proved'}: ${names}. --all shows each.`;
    },
  );
  const lines = [
    ...shown.flatMap((finding, index) => findingLines(finding, labelOf(finding, index))),
    ...rest,
    ...notes,
  ];
  return lines.length > 0 ? [`  ${paint('bold', `On ${title}`)}\n${indent(lines.join('\n'), 4)}`] : [];
}

function clusterText({ environments, nodes, startsFromPods, answers }: SurvivalReport, showsAll: boolean): string {
  const from = startsFromPods ? 'from where its pods are now' : 'over every placement of its pods';
  const heading = `${environments.join(' and ') || 'The cluster'} (${plural(nodes, 'node')}, ${from})`;
  return [
    [paint('bold', heading), ...answers.map(verdictLine)].join('\n'),
    ...answers.flatMap((answer) => answerText(answer, showsAll)),
  ].join('\n\n');
}

export function survivalText(reports: readonly SurvivalReport[], showsAll: boolean): string {
  const counts = Object.entries(VERDICTS).flatMap(([verdict]) => {
    const count = sum(reports, ({ answers }) => sum(answers, (answer) => Number(verdictOf(answer) === verdict)));
    return count > 0 ? `${count} ${{ survives: 'survived', fails: 'failed', unknown: 'not proved' }[verdict]}` : [];
  });
  const summary = reports.length > 1 ? [`${plural(reports.length, 'cluster')}. Events: ${counts.join(', ')}.`] : [];
  return [...summary, ...reports.map((report) => clusterText(report, showsAll))].join('\n\n');
}
