import { posix } from 'node:path';
import { retiredGrants } from '../argocd/retired';
import type { Finding } from '../checks/rule';
import { foreignFileFinding } from '../checks/rules/argocd-skips';
import { renderEnvironment } from '../release/build';
import { Dist, type Listing } from '../release/dist-folder';
import { DIST } from '../release/layout';
import type { OutputFile } from '../release/rendered-file';
import { type Claim, checkEnvironment, claimsOf, sharingEnvironments } from './analyse';
import type { Job } from './threads';

export interface FileChange {
  readonly path: string;
  readonly action: 'added' | 'changed' | 'removed';
}

export interface SynthInput {
  /** Everything under Argo CD's folder, which all environments share. */
  readonly argoCdListing: Listing;
  readonly dropRetired: boolean;
  readonly writes: boolean;
}

export interface Leftovers {
  readonly changes: FileChange[];
  readonly findings: Finding[];
}

export interface SynthResult extends Leftovers {
  readonly environment: string;
  readonly notes: readonly string[];
  readonly applicationBytes: number;
  readonly claims: readonly Claim[];
}

/** Sorts out the files that nothing renders: ours go, and the user's stay. */
export function leftoversIn(dist: Dist, listing: Listing, wanted: readonly string[]): Leftovers {
  const kept = new Set(wanted);
  const read = new Set(wanted.map((path) => posix.dirname(path)));
  const leftovers: Leftovers = { changes: [], findings: [] };
  for (const [path, type] of listing) {
    if (type === 'folder' || kept.has(path)) continue;
    if (type === 'file' && dist.isOurs(path)) leftovers.changes.push({ path, action: 'removed' });
    else if (read.has(posix.dirname(path))) leftovers.findings.push(...foreignFileFinding(`${DIST}/${path}`));
  }
  return leftovers;
}

export function changeOf({ path, text }: OutputFile, earlier: string | undefined): FileChange[] {
  return text === earlier ? [] : [{ path, action: earlier === undefined ? 'added' : 'changed' }];
}

/** Renders, checks and compares with dist. `finish` stages what changed. */
export const synthJob: Job<SynthInput, SynthResult> = {
  name: 'synth',
  start(project, { argoCdListing, dropRetired, writes }) {
    const dist = new Dist(project.root);
    const sharing = sharingEnvironments(project.fleet);
    const earlierPaths = new Map(
      [...argoCdListing].filter(([, type]) => type === 'file').map(([path]) => [posix.basename(path), path]),
    );
    // As bytes, which the garbage collector does not have to move.
    const pending = new Map<string, Buffer>();

    return {
      run(environment) {
        const rendered = renderEnvironment(environment, project.fleet);
        const listing = dist.list(environment.name);
        const components = [...rendered.components.values()];
        let applications = project.applications.fileFor(rendered);
        const earlier = new Map(components.map(({ path }) => [path, dist.readReplaceable(path, listing)]));
        earlier.set(applications.path, dist.readReplaceable(applications.path, argoCdListing));
        if (applications.text !== earlier.get(applications.path) && !dropRetired) {
          // It is in another folder when the fleet has just grown into shards.
          const earlierPath = earlierPaths.get(`${environment.name}.yaml`);
          const retired = retiredGrants(
            rendered,
            earlierPath && (earlier.get(earlierPath) ?? dist.read(earlierPath)),
            (path) => earlier.get(path),
          );
          if (retired.length > 0) applications = project.applications.fileFor(rendered, retired);
        }

        const files = [...components, applications];
        const leftovers = leftoversIn(
          dist,
          listing,
          components.map(({ path }) => path),
        );
        for (const file of files)
          if (writes && file.text !== earlier.get(file.path)) pending.set(file.path, Buffer.from(file.text));
        return {
          environment: environment.name,
          changes: [...files.flatMap((file) => changeOf(file, earlier.get(file.path))), ...leftovers.changes],
          findings: [...checkEnvironment(project, rendered).findings, ...leftovers.findings],
          notes: rendered.notes,
          applicationBytes: Buffer.byteLength(applications.text),
          claims: sharing.has(environment.name) ? claimsOf(environment, components, rendered.scopes) : [],
        };
      },
      finish() {
        for (const [path, bytes] of pending) dist.stage(path, bytes);
      },
    };
  },
};
