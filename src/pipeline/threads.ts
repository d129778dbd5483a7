/** Runs a job on many environments, on this thread and on workers that each load the fleet themselves. */
import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import type { Finding } from '../checks/rule';
import type { Bundle } from '../fleet/evaluate';
import type { Environment } from '../fleet/fleet';
import { FleetError, UsageError } from '../model/error';
import type { Project } from './project';

/** One thread's part of a job. */
export interface Lane<Result> {
  run(environment: Environment): Result;
  /** A second step, once every environment is known to be sound. */
  finish?(): void;
}

export interface Job<Input, Result> {
  /** How a worker finds it. */
  readonly name: string;
  start(project: Project, input: Input): Lane<Result>;
}

export interface LaneOptions {
  /** @default - one for each processor, as far as the fleet is large enough to gain by it */
  readonly threads?: number;
  readonly onProgress?: (done: number, total: number) => void;
}

export interface Assignment {
  readonly job: string;
  readonly input: unknown;
  readonly bundle: Bundle;
  readonly names: readonly string[];
  /** The index of the next environment to take. */
  readonly next: Int32Array;
}

export type Step<Result> = { index: number; result: Result } | { index: number; failure: Finding };
export type Message<Result> = { steps: Step<Result>[] } | { error: { message: string; isUsage: boolean } };

export interface Completed<Result> {
  /** Of the environments that rendered, in their order. */
  readonly results: Result[];
  readonly failures: Finding[];
  finish(): Promise<void>;
}

/** A worker has to load cdk8s and warm up before it is of use. */
const ENVIRONMENTS_PER_THREAD = 100;
const MAX_THREADS = 8;
const BREATH_MS = 50;

/** Takes environments until none is left. It pauses now and then, for the lock's heartbeat and for signals. */
export async function drain<Result>(
  project: Project,
  lane: Lane<Result>,
  { names, next }: Pick<Assignment, 'names' | 'next'>,
  onPause?: () => void,
): Promise<Step<Result>[]> {
  const byName = new Map(project.fleet.environments.map((environment) => [environment.name, environment]));
  const steps: Step<Result>[] = [];
  let pausedAt = performance.now();
  for (let index = Atomics.add(next, 0, 1); index < names.length; index = Atomics.add(next, 0, 1)) {
    const environment = byName.get(names[index] ?? '');
    if (!environment)
      throw new FleetError(
        `Environment ${names[index]} was gone when the fleet was loaded again. Its source must give the same fleet each time.`,
      );
    try {
      steps.push({ index, result: lane.run(environment) });
    } catch (error) {
      steps.push({ index, failure: project.failureOf(environment, error) });
    }
    if (performance.now() - pausedAt < BREATH_MS) continue;
    onPause?.();
    await setImmediate();
    pausedAt = performance.now();
  }
  return steps;
}

/**
 * With a lane on every core, V8's optimiser has no spare one, and it took 30% of a large run. Our large
 * functions never repay it. Only the command gets here: the library leaves its caller's process alone.
 */
function tuneForBusyCores(): void {
  setFlagsFromString('--max-optimized-bytecode-size=500');
  setFlagsFromString('--semi-space-growth-factor=16');
}

class RemoteLane<Result> {
  readonly worker: Worker;
  private readonly messages: AsyncIterator<Message<Result>[]>;

  constructor(workerData: Assignment) {
    this.worker = new Worker(join(__dirname, 'worker.js'), { workerData });
    this.messages = on(this.worker, 'message', { close: ['exit'] });
  }

  async reply(): Promise<Step<Result>[]> {
    const message: Message<Result> | undefined = (await this.messages.next()).value?.[0];
    if (!message) throw new FleetError('A component ended its thread. It must throw instead of calling process.exit.');
    if ('error' in message) throw new (message.error.isUsage ? UsageError : FleetError)(message.error.message);
    return message.steps;
  }
}

export async function runJob<Input, Result, Outcome>(
  project: Project,
  [job, input]: readonly [Job<Input, Result>, Input],
  environments: readonly Environment[],
  { threads, onProgress }: LaneOptions,
  conclude: (completed: Completed<Result>) => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  const { bundle } = project;
  const names = environments.map(({ name }) => name);
  const next = new Int32Array(new SharedArrayBuffer(4));
  const wanted =
    threads ?? Math.min(availableParallelism(), MAX_THREADS, Math.floor(names.length / ENVIRONMENTS_PER_THREAD));
  if (bundle && wanted > 1) tuneForBusyCores();
  const remotes = bundle
    ? Array.from(
        { length: Math.min(wanted, names.length) - 1 },
        () => new RemoteLane<Result>({ job: job.name, input, bundle, names, next }),
      )
    : [];
  try {
    const lane = job.start(project, input);
    const own = await drain(project, lane, { names, next }, () =>
      onProgress?.(Math.min(Atomics.load(next, 0), names.length), names.length),
    );
    const helpers = own.length < names.length ? remotes : [];
    const steps = [own, ...(await Promise.all(helpers.map((remote) => remote.reply())))]
      .flat()
      .sort((left, right) => left.index - right.index);
    return await conclude({
      results: steps.flatMap((step) => ('result' in step ? [step.result] : [])),
      failures: steps.flatMap((step) => ('failure' in step ? [step.failure] : [])),
      async finish() {
        for (const { worker } of helpers) worker.postMessage('finish');
        // Every lane must have stopped before a failure is cleaned up after.
        const settled = await Promise.allSettled([
          (async () => lane.finish?.())(),
          ...helpers.map((remote) => remote.reply()),
        ]);
        for (const outcome of settled) if (outcome.status === 'rejected') throw outcome.reason;
      },
    });
  } finally {
    for (const { worker } of remotes) void worker.terminate();
  }
}
