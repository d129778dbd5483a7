import { statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../files/text-file';
import { FleetError } from '../model/error';

/** A run that was killed holds up the next one for this long. */
const STALE_MS = 5000;
const RETRY_MS = 100;
const PATIENCE_MS = 30 * 60_000;

export interface Lock {
  /** Throws if another run took over, which it can when this one was blocked for longer than `STALE_MS`. */
  confirm(): void;
  release(): Promise<void>;
}

/** Waits until no other run is writing this project's dist. */
export async function lockDist(root: string): Promise<Lock> {
  const { lock } = await import('proper-lockfile');
  const lockfilePath = join(root, '.dist.lock');
  const identity = (): string => {
    const stats = statSync(lockfilePath, { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.birthtimeMs}`;
  };
  const retries = { retries: PATIENCE_MS / RETRY_MS, factor: 1, minTimeout: RETRY_MS };
  const acquire = (retry: typeof retries | 0): Promise<() => Promise<void>> =>
    lock(root, { lockfilePath, stale: STALE_MS, retries: retry, onCompromised: () => {} });
  // Only a held lock is worth waiting for. A folder that cannot be written fails at once.
  const unlock = await acquire(0).catch((error) =>
    codeOf(error) === 'ELOCKED' ? acquire(retries) : Promise.reject(error),
  );
  const own = identity();
  return {
    confirm() {
      if (identity() !== own)
        throw new FleetError('Another synth took over dist, so this one wrote nothing. Run it again.');
    },
    release: () => (identity() === own ? unlock().catch(() => {}) : Promise.resolve()),
  };
}
