import { groupBy, sortedUnique } from '../../model/collections';
import type { Waiting } from '../../stages/waiting';
import { environmentList } from './findings';

export function imageLines(waiting: readonly Waiting[]): string[] {
  return sortedUnique(
    waiting.flatMap(({ images }) => images.map(({ from = 'none', to = 'none' }) => `${from} → ${to}`)),
  );
}

/** For each stage: what waits, in which environments, and the images that differ. */
export function waitingLines(waiting: readonly Waiting[], stages: readonly string[]): string[] {
  const byStage = [...groupBy(waiting, ({ stage = '' }) => stage)].sort(
    ([left], [right]) => stages.indexOf(left) - stages.indexOf(right),
  );
  return byStage.flatMap(([stage, own]) => [
    `Waiting for promote ${stage}:`,
    ...[
      ...groupBy(own, ({ component = 'the project', action }) =>
        action === 'changed' ? component : `${component}, to be ${action}`,
      ),
    ].flatMap(([what, parts]) => [
      `  ${what} (${environmentList(parts.map(({ environment }) => environment))})`,
      ...imageLines(parts).map((line) => `    ${line}`),
    ]),
  ]);
}
