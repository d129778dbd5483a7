import type { Finding } from '../../checks/rule';
import { groupBy } from '../../model/collections';
import { listSome, plural } from '../../model/text';
import { indent, paint, plain } from '../terminal';

const COLOURS = { error: 'red', warning: 'yellow', unknown: 'cyan' } as const;

export function locationOf({ file, line }: Finding): string | undefined {
  return file && (line ? `${file}:${line}` : file);
}

export function environmentList(environments: readonly string[]): string {
  return environments.length > 4
    ? `${environments.length} environments (${listSome(environments)})`
    : environments.join(', ');
}

function findingText(finding: Finding): string {
  const { severity, rule, object, message, node, remedy, environments } = finding;
  const context = [
    locationOf(finding),
    node && `example node ${node}`,
    environments && `in ${environmentList(environments)}`,
  ];
  return [
    `${paint(COLOURS[severity], severity)} ${paint('bold', rule)}${object ? ` ${plain(object)}` : ''}`,
    indent([context.filter(Boolean).join(', '), message, `Fix: ${remedy}`].filter(Boolean).join('\n'), 2),
  ].join('\n');
}

export function findingsText(findings: readonly Finding[]): string {
  return findings.map((finding) => `${findingText(finding)}\n`).join('\n');
}

/** `1 error, 2 warnings`. */
export function tally(findings: readonly Finding[]): string {
  const counts = Array.from(
    groupBy(findings, ({ severity }) => severity),
    ([severity, { length }]) => (severity === 'unknown' ? `${length} not proved` : plural(length, severity)),
  );
  return counts.join(', ') || 'no findings';
}
