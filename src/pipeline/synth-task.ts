import type { RenderedRelease } from '../argocd/applications';
import type { Finding } from '../checks/rule';
import { groupBy } from '../model/collections';
import { FleetError } from '../model/error';
import { Dist, type Listing, refuseConflict } from '../release/dist-folder';
import { committedFiles } from '../release/git';
import { ARGO_CD_DIRECTORY, DIST, ownerOf } from '../release/layout';
import { StoredRelease, storedReleases } from '../release/read';
import { componentFilesOf } from '../release/release';
import { Analysis } from './analyse';
import { type DistChanges, joinChanges, leftoversIn, updatesIn } from './dist-changes';
import type { Renderer } from './renderer';
import type { Task } from './threads';
import { type Batch, batchOf, type FileChange } from './write';

export interface SynthInput {
  /** Everything under Argo CD's folder, which all environments share. */
  readonly argoCdListing: Listing;
  readonly dropRetired: boolean;
  readonly writes: boolean;
}

/** The environments that will be on one server once dist is written. */
export interface ClusterMembers {
  readonly server: string;
  readonly rendered: readonly string[];
  /** Those that this run leaves in dist as they are. */
  readonly kept: readonly string[];
}

export interface SynthResult {
  readonly changes: readonly FileChange[];
  readonly batch: Batch;
  readonly findings: readonly Finding[];
  /** The size of each environment's Applications. */
  readonly applicationBytes: readonly (readonly [environment: string, bytes: number])[];
}

/** Compares environments with dist, on one thread. */
class DistComparison {
  private readonly dist: Dist;
  private committed?: ReadonlyMap<string, StoredRelease>;
  private readonly applications: Map<string | undefined, [string, 'file' | 'folder' | 'link'][]>;

  constructor(
    private readonly renderer: Renderer,
    private readonly input: SynthInput,
  ) {
    this.dist = new Dist(renderer.project.source.root);
    // By environment, since a file changes folder when the fleet grows into shards.
    this.applications = groupBy(input.argoCdListing, ([path]) => ownerOf(path)?.environment);
  }

  stored(name: string, listing = this.dist.list(name)): StoredRelease {
    const files = this.dist.filesIn(new Map([...listing, ...(this.applications.get(name) ?? [])]));
    return new StoredRelease(
      name,
      files.filter(({ path }) => ownerOf(path)),
    );
  }

  /** The environment's Applications at HEAD, when those on disk are gone or damaged. */
  private committedInPlaceOf(stored: StoredRelease): StoredRelease | undefined {
    if (stored.applications?.read().includes('\nkind: AppProject\n')) return undefined;
    this.committed ??= storedReleases(committedFiles(this.renderer.project.source.root, ARGO_CD_DIRECTORY));
    return this.committed.get(stored.environment);
  }

  /** Undefined if the environment fails. */
  async update(name: string): Promise<(DistChanges & { release: RenderedRelease }) | undefined> {
    const { dist, input, renderer } = this;
    const listing = dist.list(name);
    const stored = this.stored(name, listing);
    const committed = input.dropRetired ? undefined : this.committedInPlaceOf(stored);
    const release = await renderer.render(name, input.dropRetired ? undefined : (committed ?? stored));
    if (!release) return undefined;
    const files = componentFilesOf(release);
    return renderer.attempt([name], () => {
      // It may be in a folder that it is about to leave.
      if (stored.applications) refuseConflict(stored.applications.path, stored.applications.read());
      if (committed && release.retired.length > 0) {
        throw new FleetError(
          `The last commit has Applications for this environment that are gone from ${DIST}, or cannot be read. Without them its project ` +
            `would lose grants that Argo CD needs to prune. Run \`git checkout HEAD -- ${DIST}\`, or synth --drop-retired if the clusters have pruned.`,
        );
      }
      const { findings, ...changes } = joinChanges([
        updatesIn(dist, listing, files, stored),
        updatesIn(dist, input.argoCdListing, [release.applications], stored),
        leftoversIn(
          dist,
          listing,
          files.map(({ path }) => path),
        ),
      ]);
      return { ...changes, release, findings: findings.map((finding) => ({ ...finding, environments: [name] })) };
    });
  }
}

/** Renders, checks and compares with dist. It writes nothing. */
export const synthTask: Task<SynthInput, ClusterMembers, SynthResult> = {
  name: 'synth',
  start(renderer, input) {
    const { project } = renderer;
    const comparison = new DistComparison(renderer, input);
    return async ({ server, rendered, kept }) => {
      const updates = (await Promise.all(rendered.map((name) => comparison.update(name)))).filter(
        (each) => each !== undefined,
      );
      if (updates.length === 0) return undefined;
      const releases = [
        ...updates.map(({ release }) => release),
        ...kept.map((name) => comparison.stored(name).read()),
      ];
      const settings = project.settingsOf(project.clusters.get(server) ?? []);
      const found = renderer.attempt(rendered, () => new Analysis({ ...settings, releases }).findings()) ?? [];
      const { changes, changed, findings } = joinChanges(updates);
      return {
        changes,
        batch: batchOf(input.writes ? changed : []),
        findings: [...found, ...findings],
        applicationBytes: updates.map(({ release }) => [
          release.environment,
          Buffer.byteLength(release.applications.text),
        ]),
      };
    };
  },
};
