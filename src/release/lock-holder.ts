/** The entry point of the thread that holds the lock on dist. It answers once it has it, and lets go when told to. */
import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { lock } from 'proper-lockfile';
import { codeOf } from '../files/text-file';

/** A run that was killed holds up the next one for this long. */
const STALE_MS = 5000;
const RETRY_MS = 100;
const PATIENCE_MS = 30 * 60_000;

async function hold(port: MessagePort, { root, lockfilePath }: { root: string; lockfilePath: string }): Promise<void> {
  const retries = { retries: PATIENCE_MS / RETRY_MS, factor: 1, minTimeout: RETRY_MS };
  const acquire = (retry: typeof retries | 0): Promise<() => Promise<void>> =>
    lock(root, { lockfilePath, stale: STALE_MS, retries: retry, onCompromised: () => {} });
  // Only a held lock is worth waiting for. A folder that cannot be written fails at once.
  const unlock = await acquire(0).catch((error) =>
    codeOf(error) === 'ELOCKED' ? acquire(retries) : Promise.reject(error),
  );
  port.postMessage('held');
  await once(port, 'message');
  await unlock().catch(() => {});
  port.postMessage('released');
}

if (parentPort) void hold(parentPort, workerData);
