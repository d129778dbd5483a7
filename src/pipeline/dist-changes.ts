import { posix } from 'node:path';
import type { Finding } from '../checks/rule';
import { foreignFileFinding } from '../checks/rules/argocd-skips';
import type { Dist, Listing } from '../release/dist-folder';
import { DIST } from '../release/layout';
import type { StoredRelease } from '../release/read';
import type { OutputFile } from '../release/rendered-file';
import type { FileChange } from './write';

/** What has to happen to one part of dist. */
export interface DistChanges {
  readonly changes: readonly FileChange[];
  readonly changed: readonly OutputFile[];
  /** About the user's own files there. */
  readonly findings: readonly Finding[];
}

export const NO_CHANGES: DistChanges = { changes: [], changed: [], findings: [] };

export function joinChanges(parts: readonly DistChanges[]): DistChanges {
  return {
    changes: parts.flatMap(({ changes }) => changes),
    changed: parts.flatMap(({ changed }) => changed),
    findings: parts.flatMap(({ findings }) => findings),
  };
}

/** The files that differ from those on disk. `stored` may have read those already. */
export function updatesIn(
  dist: Dist,
  listing: Listing,
  files: readonly OutputFile[],
  stored?: StoredRelease,
): DistChanges {
  const changed = files.filter(({ path, text }) => dist.readReplaceable(path, listing, stored?.fileAt(path)) !== text);
  return {
    findings: [],
    changed,
    changes: changed.map(({ path }) => ({ path, action: listing.has(path) ? 'changed' : 'added' })),
  };
}

/** Sorts out the files that nothing renders: ours go, and the user's stay. */
export function leftoversIn(dist: Dist, listing: Listing, wanted: readonly string[]): DistChanges {
  const kept = new Set(wanted);
  const read = new Set(wanted.map((path) => posix.dirname(path)));
  const changes: FileChange[] = [];
  const findings: Finding[] = [];
  for (const [path, type] of listing) {
    if (type === 'folder' || kept.has(path)) continue;
    if (type === 'file' && dist.isOurs(path)) changes.push({ path, action: 'removed' });
    else if (read.has(posix.dirname(path))) findings.push(...foreignFileFinding(`${DIST}/${path}`));
  }
  return { changes, changed: [], findings };
}
