import { spawnSync } from 'node:child_process';
import { UsageError } from '../model/error';

/** Undefined if Git fails. */
export function git(cwd: string, args: readonly string[], input?: string): Buffer | undefined {
  // In a partial clone Git may fetch what is missing, and must not stop to ask for a password.
  const { error, status, stdout } = spawnSync('git', args, {
    cwd,
    input,
    maxBuffer: Infinity,
    env: { ...process.env, GIT_TERMINAL_PROMPT: '0' },
  });
  if (error) throw new UsageError(`git could not be run: ${error.message}.`);
  return status === 0 ? stdout : undefined;
}

export function gitText(cwd: string, ...args: string[]): string | undefined {
  return git(cwd, args)?.toString().trim();
}
