import { git, gitText } from '../files/git';
import { uniqueBy } from '../model/collections';
import { UsageError } from '../model/error';
import { quote } from '../model/text';
import { ARGO_CD_DIRECTORY, DIST, STAGES_DIRECTORY } from './layout';
import type { StoredFile } from './read';
import { textOf } from './stored-text';

/** Files by their path in dist, as slices of one buffer that threads share. */
export interface Snapshot {
  readonly bytes: Uint8Array;
  readonly slices: ReadonlyMap<string, readonly [start: number, end: number]>;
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

/** The generated files of dist, or of some folders in it, at a ref. `root` may be a subfolder of the repository. */
export function snapshotAt(root: string, ref: string, folders: readonly string[] = ['']): Snapshot {
  const commit = resolveCommit(root, ref);
  const listed =
    (commit &&
      git(root, ['ls-tree', '-r', '-z', commit, '--', ...folders.map((folder) => `${DIST}/${folder}`)])?.toString()) ||
    '';
  const files = Array.from(
    listed.matchAll(/100\d{3} blob (\w+)\t[^/]+\/([^\0]+\.(?:yaml|lock))\0/g),
    ([, id, path = '']) => ({
      id,
      path,
    }),
  );
  // Clusters share most of their large files, and Git gives each once.
  const distinct = uniqueBy(files, ({ id }) => id);
  const output =
    git(root, ['cat-file', '--batch', '--buffer'], distinct.map(({ id }) => `${id}\n`).join('')) ?? Buffer.alloc(0);
  const blobs = new Map<string | undefined, [number, number]>();
  let next = 0;
  for (const { id, path } of distinct) {
    const start = output.indexOf('\n', next) + 1;
    const size = Number(output.toString('latin1', next, start).split(' ')[2]);
    if (Number.isNaN(size))
      throw new UsageError(`Git does not have ${DIST}/${path} of ${quote(ref)}. Fetch that commit in full.`);
    blobs.set(id, [start, start + size]);
    next = start + size + 1;
  }
  const slices = new Map(files.map(({ id, path }) => [path, blobs.get(id) as [number, number]]));
  const bytes = new Uint8Array(new SharedArrayBuffer(output.length));
  bytes.set(output);
  return { bytes, slices };
}

export function filesIn({ bytes, slices }: Snapshot): StoredFile[] {
  return Array.from(slices, ([path, [start, end]]) => ({
    path,
    read: () => textOf(Buffer.from(bytes.buffer, start, end - start)),
  }));
}

/** Argo CD's objects and the stages' records at HEAD. There are none outside a repository, or without Git. */
export function committedFiles(root: string): StoredFile[] {
  try {
    return filesIn(snapshotAt(root, 'HEAD', [ARGO_CD_DIRECTORY, STAGES_DIRECTORY]));
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}
