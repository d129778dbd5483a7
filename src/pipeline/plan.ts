import { groupFindings } from '../checks/group';
import { type Finding, leavesObjectsOut } from '../checks/rule';
import { selectNames } from '../fleet/select';
import { groupBy, sortedUnique } from '../model/collections';
import type { Plan } from '../plan/change';
import { type LocatedChange, settingChanges } from '../plan/compare';
import { mergeChanges } from '../plan/merge';
import { filesIn, snapshotAt } from '../release/git';
import { ARGO_CD_DIRECTORY, ROOT_FILE } from '../release/layout';
import { parseStored, type StoredFile, storedReleases } from '../release/read';
import { changesIn } from './compare';
import { planTask } from './plan-task';
import type { Project } from './project';
import { runTask, type ThreadOptions } from './threads';

function rootChanges(project: Project, files: readonly StoredFile[]): LocatedChange[] {
  const earlier = files.find(({ path }) => path === ROOT_FILE);
  const changes = earlier ? settingChanges(parseStored(earlier).objects, project.applications.rootFile().objects) : [];
  return changes.map((change) => ({
    ...change,
    summary: `${change.summary} (apply root.yaml again)`,
    environment: ARGO_CD_DIRECTORY,
  }));
}

/** Compares the fleet as it would render now with dist at a Git ref. With `failures`, the plan is not whole. */
export async function planFleet(
  project: Project,
  ref: string,
  globs: readonly string[],
  options: ThreadOptions,
): Promise<Plan & { failures: Finding[] }> {
  const snapshot = snapshotAt(project.source.root, ref);
  const files = filesIn(snapshot);
  // Files that no Application points at never reached a cluster.
  const stored = [...storedReleases(files).values()].filter(({ applications }) => applications);
  const lifetimes = { before: new Set(stored.map(({ environment }) => environment)), after: new Set(project.select()) };
  const selected = new Set<string | undefined>(
    selectNames(sortedUnique([...lifetimes.before, ...lifetimes.after]), globs),
  );
  const earlier = groupBy(
    stored,
    ({ server, environment }) => server ?? (project.has(environment) ? project.serverOf(environment) : environment),
  );
  const clusters = Array.from(new Set([...project.clusters.keys(), ...earlier.keys()]), (server) => ({
    server,
    before: earlier.get(server)?.map(({ environment }) => environment) ?? [],
    after: project.clusters.get(server) ?? [],
  })).filter(({ before, after }) => [...before, ...after].some((name) => selected.has(name)));

  const { results, findings } = await runTask(project, planTask, { snapshot, lifetimes }, clusters, options);
  // A finding is shown for a neighbour too, since the chosen environment may be its cause.
  const changes = changesIn(results, (raw, checked, time) =>
    project.waive(time === 'after' ? [...raw, ...findings] : raw, checked),
  ).filter(
    ({ category, environment, from }) => category === 'finding' || selected.has(environment) || selected.has(from),
  );
  return {
    ...mergeChanges([...changes, ...rootChanges(project, files)]),
    failures: groupFindings(findings.filter(leavesObjectsOut)),
  };
}
