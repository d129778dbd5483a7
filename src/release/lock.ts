import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { packagePath } from '../files/package-paths';
import { FleetError } from '../model/error';

/**
 * Keeps two runs from writing one dist. A thread of its own holds the lock, since a slow
 * component would stop its heartbeat, and its signal handlers would keep a looping one alive.
 */
export class DistLock {
  /** Resolves once no other run is writing. */
  readonly held: Promise<void>;
  private readonly path: string;
  private readonly holder: Worker;
  private own?: string;

  constructor(root: string) {
    this.path = join(root, '.dist.lock');
    this.holder = new Worker(packagePath('lib/lock-holder.js'), {
      workerData: { root, lockfilePath: this.path },
      execArgv: [],
    });
    this.held = once(this.holder, 'message').then(() => {
      this.own = this.identity();
    });
    // It is awaited only once the fleet has loaded.
    this.held.catch(() => {});
  }

  /** Throws if another run took over, which it can after this whole process was suspended. */
  confirm(): void {
    if (this.identity() !== this.own)
      throw new FleetError('Another synth took over dist, so this one wrote nothing. Run it again.');
  }

  async release(): Promise<void> {
    await this.held.catch(() => {});
    if (this.identity() === this.own) {
      this.holder.postMessage('release');
      await once(this.holder, 'message');
    }
    void this.holder.terminate();
  }

  private identity(): string {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.birthtimeMs}`;
  }
}

/** A run that only checks needs no lock. */
export async function withDistLock<Result>(
  root: string,
  { check }: { readonly check?: boolean },
  work: (lock: DistLock | undefined) => Promise<Result>,
): Promise<Result> {
  const lock = check ? undefined : new DistLock(root);
  try {
    return await work(lock);
  } finally {
    await lock?.release();
  }
}
