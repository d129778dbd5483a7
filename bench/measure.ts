import { spawnSync } from 'node:child_process';
import type { Workspace } from './workspace';

export interface Command {
  /** For `sh`. What it prints goes to a file, unless it says otherwise. */
  readonly line: string;
  /** Runs before each timing, outside it. */
  readonly prepare?: () => void;
  readonly workspace: Workspace;
}

export interface Measure {
  readonly seconds: number;
  readonly megabytes: number;
}

export function runOnce({ line, prepare, workspace }: Command): Measure {
  prepare?.();
  // What the last run wrote must not be flushed during this one.
  spawnSync('sync');
  const startedAt = performance.now();
  const { status, stderr } = spawnSync(
    'time',
    ['-f', '%M', '-o', 'memory.txt', 'sh', '-c', `{ ${line}; } > output.txt`],
    { cwd: workspace.root, encoding: 'utf8' },
  );
  const seconds = (performance.now() - startedAt) / 1000;
  if (status !== 0) throw new Error(`${line} failed:\n${stderr}${workspace.read('output.txt').slice(0, 2000)}`);
  return { seconds, megabytes: Number(workspace.read('memory.txt')) / 1024 };
}

/** Whole processes, taking turns so that the machine's mood is shared. Each figure is a median. */
export function compare<Name extends string>(rounds: number, commands: Record<Name, Command>): Record<Name, Measure> {
  const entries = Object.entries<Command>(commands);
  const runs = Array.from({ length: rounds }, () => entries.map(([, command]) => runOnce(command)));
  const median = (index: number, field: keyof Measure): number =>
    runs.map((round) => round[index]?.[field] ?? 0).sort((left, right) => left - right)[rounds >> 1] ?? 0;
  return Object.fromEntries(
    entries.map(([name], index) => [
      name,
      { seconds: median(index, 'seconds'), megabytes: median(index, 'megabytes') },
    ]),
  ) as Record<Name, Measure>;
}
