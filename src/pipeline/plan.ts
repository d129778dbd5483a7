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
import type { Waiting } from '../stages/waiting';
import { changesIn } from './compare';
import { planTask } from './plan-task';
import type { Project } from './project';
import { Scope } from './scope';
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

export interface FleetPlan extends Plan {
  /** What the source has changed in later stages, and this commit does not. */
  readonly waiting: readonly Waiting[];
  /** With these, the plan is not whole. */
  readonly failures: readonly Finding[];
}

export interface PlanScope {
  readonly base: string;
  readonly environments: readonly string[];
  /** A stage to take as promoted. */
  readonly promote?: string;
}

/** Compares dist at a Git ref with what `synth` would leave in it now. */
export async function planFleet(
  project: Project,
  { base, environments, promote }: PlanScope,
  options: ThreadOptions,
): Promise<FleetPlan> {
  const snapshot = snapshotAt(project.source.root, base);
  const files = filesIn(snapshot);
  const scope = new Scope(project, { stage: promote });
  const held = [...scope.inDist].filter((name) => scope.isHeld(name));
  // Files that no Application points at never reached a cluster.
  const stored = [...storedReleases(files).values()].filter(({ applications }) => applications);
  const lifetimes = {
    before: new Set(stored.map(({ environment }) => environment)),
    after: new Set([...project.select(), ...held]),
  };
  const selected = new Set<string | undefined>(
    selectNames(sortedUnique([...lifetimes.before, ...lifetimes.after]), environments),
  );
  const earlier = groupBy(stored, (release) => scope.serverOf(release));
  const heldOn = scope.byStoredServer(held);
  const clusters = Array.from(new Set([...project.clusters.keys(), ...earlier.keys(), ...heldOn.keys()]), (server) => ({
    server,
    before: earlier.get(server)?.map(({ environment }) => environment) ?? [],
    rendered: project.clusters.get(server)?.filter((name) => !scope.isHeld(name)) ?? [],
    held: heldOn.get(server) ?? [],
  })).filter((cluster) => [...cluster.before, ...cluster.rendered, ...cluster.held].some((name) => selected.has(name)));

  const unopened = new Map(
    [...lifetimes.after].filter((name) => !scope.isOpen(name)).map((name) => [name, scope.stages.of(name)]),
  );
  const input = { snapshot, argoCdListing: scope.stored.argoCdListing, lifetimes, unopened };
  const { results, findings } = await runTask(project, planTask, input, clusters, options);
  const comparisons = results.map(({ comparison }) => comparison);
  const ofSource = [...project.sharedFindings(), ...findings];
  // A finding is shown for a neighbour too, since the chosen environment may be its cause.
  const changes = changesIn(comparisons, (raw, checked, time) =>
    project.waive(time === 'after' ? [...raw, ...ofSource] : raw, checked),
  ).filter(
    ({ category, environment, from }) => category === 'finding' || selected.has(environment) || selected.has(from),
  );
  return {
    ...mergeChanges([...changes, ...rootChanges(project, files)]),
    waiting: results.flatMap(({ waiting }) => waiting).filter(({ environment }) => selected.has(environment)),
    failures: groupFindings(findings.filter(leavesObjectsOut)),
  };
}
