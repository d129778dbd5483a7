import { groupFindings } from '../checks/group';
import { type Finding, leavesObjectsOut } from '../checks/rule';
import { sortedUnique } from '../model/collections';
import type { Listing } from '../release/dist-folder';
import { filesIn, type Snapshot } from '../release/git';
import { ownerOf } from '../release/layout';
import { StoredRelease, storedReleases } from '../release/read';
import { StoredDist } from '../release/stored-dist';
import { type Waiting, waitingIn } from '../stages/waiting';
import type { Project } from './project';
import { Scope } from './scope';
import { runTask, type Task, type ThreadOptions } from './threads';

export interface EnvironmentStatus {
  readonly environment: string;
  readonly stage?: string;
  /** Those of the source and those of dist. */
  readonly components: readonly string[];
  readonly waiting: readonly Waiting[];
}

export interface Status {
  readonly stages: readonly string[];
  readonly environments: readonly EnvironmentStatus[];
  /** Components that threw. */
  readonly failures: readonly Finding[];
}

type StatusInput = { readonly snapshot: Snapshot } | { readonly argoCdListing: Listing };
type Item = Pick<EnvironmentStatus, 'environment' | 'stage'>;

/** Compares the source with dist, at a commit or on disk. It runs no rule. */
export const statusTask: Task<StatusInput, Item, EnvironmentStatus> = {
  name: 'status',
  start(renderer, input) {
    const { project } = renderer;
    const dist =
      'snapshot' in input
        ? storedReleases(filesIn(input.snapshot))
        : new StoredDist(project.source.root, input.argoCdListing);
    return async ({ environment, stage }) => {
      const stored =
        dist instanceof StoredDist
          ? dist.release(environment)
          : (dist.get(environment) ?? new StoredRelease(environment, []));
      const source = project.has(environment) ? await renderer.render(environment, stored) : undefined;
      if (project.has(environment) && !source) return undefined;
      const earlier = stored.componentFiles.flatMap(({ path }) => ownerOf(path)?.component ?? []);
      const components = sortedUnique([...earlier, ...(source?.components.keys() ?? [])]);
      return { environment, stage, components, waiting: waitingIn(stored, source, stage) };
    };
  },
};

export async function compareWithDist(
  project: Project,
  input: StatusInput,
  items: readonly Item[],
  options: ThreadOptions,
): Promise<Status> {
  const { results, findings } = await runTask(project, statusTask, input, items, options);
  return {
    stages: project.fleet.stages ?? [],
    environments: results,
    failures: groupFindings(findings.filter(leavesObjectsOut)),
  };
}

/** Against dist on disk. */
export function fleetStatus(project: Project, globs: readonly string[], options: ThreadOptions): Promise<Status> {
  const { selected, stages, stored } = new Scope(project, { environments: globs });
  const items = Array.from(selected, (environment) => ({ environment, stage: stages.of(environment) }));
  return compareWithDist(project, { argoCdListing: stored.argoCdListing }, items, options);
}
