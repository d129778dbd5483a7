/** Shares a task's items between this thread and workers, each of which loads the fleet for itself. */
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { Piscina } from 'piscina';
import { packagePath } from '../files/package-paths';
import { FleetError, UsageError } from '../model/error';
import type { Project } from './project';
import { type Remarks, Renderer } from './renderer';

export interface Task<Input, Item, Result> {
  /** How a worker finds it. */
  readonly name: string;
  /** Reports no progress. */
  readonly isQuiet?: boolean;
  /** Called once on each thread. An item that gives undefined has no result. */
  start(renderer: Renderer, input: Input): (item: Item) => Result | undefined | Promise<Result | undefined>;
}

export interface ThreadOptions {
  /** @default - one for each processor, as far as the fleet is large enough to gain by it */
  readonly threads?: number;
  readonly onProgress?: (done: number, total: number) => void;
}

export interface Assignment<Input = unknown, Item = unknown> {
  readonly task: string;
  readonly input: Input;
  readonly items: readonly Item[];
  /** Shared by all threads: the index of the next item to take. */
  readonly next: Int32Array;
}

/** One thread's results, by the index of their item. */
export interface Share<Result> extends Remarks {
  readonly results: Map<number, Result | undefined>;
}

/** An error loses its class on the way between threads. */
export type Reply<Result> = Share<Result> | { readonly error: string; readonly isUsage: boolean };

export interface Completed<Result> extends Remarks {
  /** In the order of their items. */
  readonly results: readonly Result[];
}

/** A worker has to load cdk8s and warm up before it is of use. */
const CLUSTERS_PER_THREAD = 100;
const MAX_THREADS = 8;
const PAUSE_EVERY_MS = 50;

/** Takes items until none is left. It pauses now and then, so that messages and output get through. */
export async function takeShare<Input, Item, Result>(
  project: Project,
  task: Task<Input, Item, Result>,
  { input, items, next }: Assignment<Input, Item>,
  onPause?: (done: number, total: number) => void,
): Promise<Share<Result>> {
  const renderer = new Renderer(project);
  const run = task.start(renderer, input);
  const results = new Map<number, Result | undefined>();
  let pausedAt = performance.now();
  const takeItems = async (): Promise<void> => {
    for (let index = Atomics.add(next, 0, 1); index < items.length; index = Atomics.add(next, 0, 1)) {
      results.set(index, await run(items[index] as Item));
      if (performance.now() - pausedAt < PAUSE_EVERY_MS) continue;
      onPause?.(Math.max(results.size, Math.min(Atomics.load(next, 0), items.length) - atOnce), items.length);
      await setImmediate();
      pausedAt = performance.now();
    }
  };
  // While some items wait for Helm or the disk, others are checked.
  const atOnce = project.runsPrograms ? 2 * availableParallelism() : 1;
  const stopAll = (error: unknown): never => {
    Atomics.store(next, 0, items.length);
    throw error;
  };
  const loops = Array.from({ length: atOnce }, () => takeItems().catch(stopAll));
  // Nothing may still be writing when a caller cleans up.
  await Promise.allSettled(loops);
  await Promise.all(loops);
  project.cachedFindings.save();
  return { results, ...(await renderer.conclude()) };
}

/**
 * V8's optimiser took a quarter of a large run, mostly for functions that never repay it. Only the command
 * gets here: the library leaves its caller's process alone.
 */
function tuneV8(hasWorkers: boolean): void {
  setFlagsFromString('--semi-space-growth-factor=16');
  // Later versions of V8 do not have this flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
  // With a thread on every core, the optimiser has no spare one.
  else if (hasWorkers) setFlagsFromString('--max-optimized-bytecode-size=500');
}

function shareIn<Result>(reply: Reply<Result>): Share<Result> {
  if ('error' in reply) throw new (reply.isUsage ? UsageError : FleetError)(reply.error);
  return reply;
}

export class Threads {
  private readonly workers: number;
  private readonly pool?: Piscina;

  constructor(
    private readonly project: Project,
    clusters: number,
    private readonly options: ThreadOptions,
  ) {
    const wanted =
      options.threads ?? Math.min(availableParallelism(), MAX_THREADS, Math.floor(clusters / CLUSTERS_PER_THREAD));
    this.workers = project.source.bundle ? Math.max(0, Math.min(wanted, clusters) - 1) : 0;
    if (project.source.bundle) tuneV8(this.workers > 0);
    if (this.workers === 0) return;
    // Loaded late, since most fleets need no second thread.
    const { Piscina: Pool } = require('piscina') as typeof import('piscina');
    this.pool = new Pool({
      filename: packagePath('lib/worker.js'),
      minThreads: this.workers,
      maxThreads: this.workers,
      workerData: project.source,
    });
  }

  /** Every thread has stopped by the time that this settles, so a caller may clean up after a failure. */
  async map<Input, Item, Result>(
    task: Task<Input, Item, Result>,
    input: Input,
    items: readonly Item[],
  ): Promise<Completed<Result>> {
    const assignment = { task: task.name, input, items, next: new Int32Array(new SharedArrayBuffer(4)) };
    const remote = Promise.allSettled(
      Array.from({ length: this.workers }, async () => shareIn<Result>(await this.pool?.run(assignment))),
    );
    const [own] = await Promise.allSettled([
      takeShare(this.project, task, assignment, task.isQuiet ? undefined : this.options.onProgress),
    ]);
    const tookAll = own.status === 'fulfilled' && own.value.results.size === items.length;
    const shares = [own, ...(tookAll ? [] : await remote)].map((share) => {
      if (share.status === 'rejected') throw share.reason;
      return share.value;
    });
    const results = new Map(shares.flatMap((share) => [...share.results]));
    return {
      results: items.map((_, index) => results.get(index)).filter((result) => result !== undefined),
      findings: shares.flatMap(({ findings }) => findings),
      notes: shares.flatMap(({ notes }) => notes),
    };
  }

  close(): void {
    void this.pool?.destroy();
  }
}

/** For a command with one task. */
export async function runTask<Input, Item, Result>(
  project: Project,
  task: Task<Input, Item, Result>,
  input: Input,
  items: readonly Item[],
  options: ThreadOptions,
): Promise<Completed<Result>> {
  const threads = new Threads(project, items.length, options);
  return threads.map(task, input, items).finally(() => threads.close());
}
