import { spawnSync } from 'node:child_process';
import { UsageError } from '../model/error';
import { quote } from '../model/text';
import { DIST } from './layout';

/** Files by their path in dist, as slices of one buffer that threads share. */
export interface Snapshot {
  readonly bytes: Uint8Array;
  readonly slices: ReadonlyMap<string, readonly [start: number, end: number]>;
}

function git(cwd: string, args: readonly string[], input?: string): Buffer | undefined {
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

/** Undefined before the first commit. */
function resolveCommit(root: string, ref: string): string | undefined {
  if (gitText(root, 'rev-parse', '--is-inside-work-tree') !== 'true') {
    throw new UsageError(
      'This folder is not in a Git repository. Run `git init`, or compare two folders: plan <before> <after>.',
    );
  }
  const commit = gitText(root, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  if (commit || ref === 'HEAD') return commit;
  const isShallow = gitText(root, 'rev-parse', '--is-shallow-repository') === 'true';
  const fix = isShallow
    ? 'This is a shallow clone: run `git fetch --unshallow`, or check out with fetch-depth: 0'
    : 'Check its spelling, or fetch it first';
  throw new UsageError(`Git knows no commit ${quote(ref)}. ${fix}.`);
}

/** The YAML files of dist at a ref. `root` may be a subfolder of the repository. */
export function snapshotAt(root: string, ref: string): Snapshot {
  const commit = resolveCommit(root, ref);
  const listed = (commit && git(root, ['ls-tree', '-r', '-z', commit, '--', `${DIST}/`])?.toString()) || '';
  const files = Array.from(listed.matchAll(/100\d{3} blob (\w+)\t[^/]+\/([^\0]+\.yaml)\0/g), ([, id, path = '']) => ({
    id,
    path,
  }));
  const output =
    git(root, ['cat-file', '--batch', '--buffer'], files.map(({ id }) => `${id}\n`).join('')) ?? Buffer.alloc(0);
  const slices = new Map<string, [number, number]>();
  let next = 0;
  for (const { path } of files) {
    const start = output.indexOf('\n', next) + 1;
    const size = Number(output.toString('latin1', next, start).split(' ')[2]);
    if (Number.isNaN(size))
      throw new UsageError(`Git does not have ${DIST}/${path} of ${quote(ref)}. Fetch that commit in full.`);
    slices.set(path, [start, start + size]);
    next = start + size + 1;
  }
  const bytes = new Uint8Array(new SharedArrayBuffer(output.length));
  bytes.set(output);
  return { bytes, slices };
}

export function textIn({ bytes, slices }: Snapshot, path: string): string | undefined {
  const slice = slices.get(path);
  return slice && Buffer.from(bytes.buffer, slice[0], slice[1] - slice[0]).toString();
}
