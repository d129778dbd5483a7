/** For the command's own threads. The library leaves its caller's process alone. */
import { forbidExit } from '../sources/forbid-exit';

const strayErrors: unknown[] = [];

/** Keeps the user's code from ending the process, and from crashing it out of a callback. */
export function isolateUserCode(): void {
  forbidExit();
  const keep = (error: unknown): void => void strayErrors.push(error);
  process.on('uncaughtException', keep).on('unhandledRejection', keep);
}

/** What callbacks have thrown since this was last called. */
export function takeStrayErrors(): unknown[] {
  return strayErrors.splice(0);
}
