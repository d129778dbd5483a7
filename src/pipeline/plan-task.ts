import type { RenderedRelease } from '../argocd/applications';
import { mergeSettings } from '../argocd/merge';
import { settingChanges } from '../plan/compare';
import { filesIn, type Snapshot } from '../release/git';
import { parseStored, type StoredRelease, storedReleases } from '../release/read';
import { type Comparison, compareCluster, type Lifetimes } from './compare';
import type { Task } from './threads';

/** The environments on one server, at the base and now. */
export interface ClusterHistory {
  readonly server: string;
  readonly before: readonly string[];
  readonly after: readonly string[];
}

function isSame(stored: StoredRelease | undefined, release: RenderedRelease): boolean {
  return stored?.applications?.read() === release.applications.text && stored.hasComponentsOf(release);
}

/** A cluster that does not change has no result. */
export const planTask: Task<{ snapshot: Snapshot; lifetimes: Lifetimes }, ClusterHistory, Comparison> = {
  name: 'plan',
  start(renderer, { snapshot, lifetimes }) {
    const stored = storedReleases(filesIn(snapshot));
    return async ({ server, ...names }) => {
      const after = await renderer.renderAll(names.after, (name) => stored.get(name));
      if (after.length < names.after.length) return undefined;
      if (names.before.length === after.length && after.every((each) => isSame(stored.get(each.environment), each)))
        return undefined;

      const current = new Map(after.map((release) => [release.environment, release]));
      const before = names.before.flatMap((name) => stored.get(name)?.read(current.get(name)) ?? []);
      const settings = after.flatMap(({ environment, applications }) => {
        const earlier = stored.get(environment)?.applications;
        const changes = earlier ? settingChanges(parseStored(earlier, applications).objects, applications.objects) : [];
        return changes.map((change) => ({ ...change, environment }));
      });
      return renderer.attempt(names.after, () => {
        const comparison = compareCluster(
          {
            ...renderer.project.settingsOf(names.after),
            server,
            before,
            after,
            revision: mergeSettings([renderer.project.fleet.argocd]).revision,
          },
          lifetimes,
        );
        return { ...comparison, changes: [...comparison.changes, ...settings] };
      });
    };
  },
};
