import type { Loaded } from './documents';
import type { ProgramRunner, Run } from './programs';

/**
 * Work that needs programs run. It yields the runs that it waits for and is given their results,
 * so one piece of code serves the commands, which run several at once, and the synchronous library.
 */
export type Steps<Result> = Generator<readonly Run[], Result, readonly Loaded[]>;

export function* resultsOf(runs: readonly Run[]): Steps<readonly Loaded[]> {
  return runs.length > 0 ? yield runs : [];
}

export function finishNow<Result>(steps: Steps<Result>, runner: ProgramRunner): Result {
  let step = steps.next();
  while (!step.done) step = steps.next(step.value.map((run) => runner.runNow(run)));
  return step.value;
}

/** `around` wraps each stretch of the work between two waits. */
export async function finish<Result>(
  steps: Steps<Result>,
  runner: ProgramRunner,
  around: <Step>(stretch: () => Step) => Step,
): Promise<Result> {
  let step = around(() => steps.next());
  while (!step.done) {
    const results = await Promise.all(step.value.map((run) => runner.run(run)));
    step = around(() => steps.next(results));
  }
  return step.value;
}
