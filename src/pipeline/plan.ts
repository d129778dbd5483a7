import { groupFindings } from '../checks/group';
import type { Finding } from '../checks/rule';
import { selectNames } from '../fleet/validate';
import { groupBy, sortedUnique } from '../model/collections';
import type { Plan } from '../plan/change';
import { mergeChanges } from '../plan/merge';
import { snapshotAt } from '../release/git';
import { ARGO_CD_DIRECTORY, ROOT_FILE } from '../release/layout';
import { CommittedEnvironment, committedEnvironments } from '../release/read';
import { clusterKeyOf } from './analyse';
import { planJob, settingChanges } from './plan-task';
import type { Project } from './project';
import { type LaneOptions, runJob } from './threads';

/** Compares the fleet as it would render now with dist at a Git ref. `failures` are components that threw. */
export function planFleet(
  project: Project,
  ref: string,
  globs: readonly string[],
  options: LaneOptions,
): Promise<Plan & { failures: Finding[] }> {
  const snapshot = snapshotAt(project.root, ref);
  const committed = committedEnvironments(snapshot);
  const { environments } = project.fleet;
  const current = new Set(environments.map(({ name }) => name));
  const selected = new Set(selectNames(sortedUnique([...current, ...committed.keys()]), globs));

  // One that goes and one that comes on the same cluster are a rename.
  const removed = new Map(
    [...committed].filter(([name, { applicationsPath }]) => applicationsPath && !current.has(name)),
  );
  const removedByCluster = groupBy(removed, ([, { cluster }]) => cluster);
  const renamed = new Map<string, string>();
  for (const { name, cluster } of environments) {
    const [earlierName] =
      (committed.has(name) ? undefined : removedByCluster.get(clusterKeyOf(cluster.server))?.shift()) ?? [];
    if (earlierName === undefined) continue;
    renamed.set(name, earlierName);
    removed.delete(earlierName);
  }

  const [root] = project.applications.sharedFiles();
  const rootChanges = settingChanges(new CommittedEnvironment(snapshot).objectsOf(ROOT_FILE), root?.objects ?? []);
  return runJob(
    project,
    [planJob, { snapshot, renamed }],
    environments.filter(({ name }) => selected.has(name)),
    options,
    ({ results, failures }) => {
      const abandoned = [...removed]
        .filter(([name]) => selected.has(name))
        .map(([environment, earlier]) => ({
          environment,
          cluster: earlier.cluster,
          changes: earlier.abandoned('its environment is gone, and Applications delete nothing'),
        }));
      const byHand = {
        environment: ARGO_CD_DIRECTORY,
        changes: rootChanges.map((change) => ({ ...change, summary: `${change.summary} (apply root.yaml again)` })),
      };
      return { ...mergeChanges([...results.flat(), ...abandoned, byHand]), failures: groupFindings(failures) };
    },
  );
}
