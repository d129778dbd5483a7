import type { RenderedRelease } from '../argocd/applications';
import { mergeSettings } from '../argocd/merge';
import { settingChanges } from '../plan/compare';
import type { Listing } from '../release/dist-folder';
import { filesIn, type Snapshot } from '../release/git';
import { parseStored, StoredRelease, storedReleases } from '../release/read';
import { StoredDist } from '../release/stored-dist';
import { type Waiting, waitingIn } from '../stages/waiting';
import { validityFindingsOf } from './cluster-findings';
import { type Comparison, compareCluster, isInvalid, type Lifetimes, unchangedCluster } from './compare';
import { replacesNeighbour } from './next-release';
import type { Task } from './threads';

export interface PlanInput {
  readonly snapshot: Snapshot;
  readonly argoCdListing: Listing;
  readonly lifetimes: Lifetimes;
  /** The stage of each environment that this commit does not take from the source, unless it is new. */
  readonly unopened: ReadonlyMap<string, string | undefined>;
}

/** The environments on one server, at the base and now. */
export interface ClusterHistory {
  readonly server: string;
  readonly before: readonly string[];
  /** Those that come from the source. */
  readonly rendered: readonly string[];
  /** Those that stay as dist has them on disk. */
  readonly held: readonly string[];
}

export interface ClusterPlan {
  readonly comparison: Comparison;
  readonly waiting: readonly Waiting[];
}

function isSame(stored: StoredRelease | undefined, release: RenderedRelease): boolean {
  return stored?.applications?.read() === release.applications.text && stored.hasComponentsOf(release);
}

export const planTask: Task<PlanInput, ClusterHistory, ClusterPlan> = {
  name: 'plan',
  start(renderer, { snapshot, argoCdListing, lifetimes, unopened }) {
    const { project } = renderer;
    const base = storedReleases(filesIn(snapshot));
    const disk = new StoredDist(project.source.root, argoCdListing);
    const { revision } = mergeSettings([project.fleet.argocd]);

    /** One whose files have been deleted by hand stays as it was. */
    async function heldVersions(name: string): Promise<{ stored: StoredRelease; source?: RenderedRelease }> {
      const onDisk = disk.release(name);
      const stored = onDisk.applications ? onDisk : (base.get(name) ?? onDisk);
      return { stored, source: project.has(name) ? await renderer.render(name, stored) : undefined };
    }

    return async ({ server, ...names }) => {
      const [rendered, held] = await Promise.all([
        renderer.renderAll(names.rendered, (name) => base.get(name)),
        Promise.all(names.held.map(heldVersions)),
      ]);
      if (rendered.length < names.rendered.length) return undefined;
      const staying = () => held.map(({ stored, source }) => stored.read(source));
      const deferred = rendered.filter(
        (each) => unopened.has(each.environment) && replacesNeighbour(each, staying(), (name) => project.has(name)),
      );
      const written = rendered.filter((each) => !deferred.includes(each));
      const waiting = [
        ...held,
        ...deferred.map((source) => ({ stored: new StoredRelease(source.environment, []), source })),
      ].flatMap(({ stored, source }) => waitingIn(stored, source, unopened.get(stored.environment)));
      const isUnchanged =
        names.before.length === written.length + held.length &&
        written.every((each) => isSame(base.get(each.environment), each)) &&
        held.every(({ stored }) => base.get(stored.environment)?.equals(stored));
      if (isUnchanged)
        return renderer.attempt(names.rendered, () => ({
          comparison: unchangedCluster(server, validityFindingsOf(project, server, written)),
          waiting,
        }));

      const cluster = project.settingsOf(project.clusters.get(server) ?? []);
      const after = [...written, ...staying()];
      const current = new Map(
        [...written, ...held.flatMap(({ source }) => source ?? [])].map((release) => [release.environment, release]),
      );
      const before = names.before.flatMap((name) => base.get(name)?.read(current.get(name)) ?? []);
      const settings = after.flatMap(({ environment = '', applications }) => {
        const earlier = base.get(environment)?.applications;
        const changes =
          earlier && applications
            ? settingChanges(parseStored(earlier, current.get(environment)?.applications).objects, applications.objects)
            : [];
        return changes.map((change) => ({ ...change, environment }));
      });
      return renderer.attempt(names.rendered, () => {
        const comparison = compareCluster({ ...cluster, server, before, after, revision }, lifetimes);
        const changes = [...comparison.changes, ...settings];
        // dist does not record the version that it was made for, and `synth` wrote it with no such error.
        const findings = comparison.before.findings.filter((finding) => !isInvalid(finding));
        return { comparison: { ...comparison, changes, before: { ...comparison.before, findings } }, waiting };
      });
    };
  },
};
