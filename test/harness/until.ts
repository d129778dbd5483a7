import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 200;

/** Polls until `probe` gives something truthy. A probe that throws is tried again, and its last error is reported. */
export async function until<Value>(
  what: string,
  probe: () => Value | Promise<Value>,
  seconds = 120,
): Promise<NonNullable<Value>> {
  const deadline = performance.now() + seconds * 1000;
  for (let cause: unknown; ; await sleep(POLL_MS)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`Timed out waiting for ${what}${cause ? `: ${cause}` : ''}`);
  }
}

/** Asserts again and again, for claims that something does not happen within a time. */
export async function throughout(seconds: number, assert: () => unknown): Promise<void> {
  for (const deadline = performance.now() + seconds * 1000; performance.now() < deadline; await sleep(POLL_MS))
    await assert();
}
