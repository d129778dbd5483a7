import { retiredGrants } from '../argocd/retired';
import type { KubeObject } from '../model/object';
import { nameOf } from '../model/object';
import { type ComparedChange, compareSides, type Side } from '../plan/compare';
import type { EnvironmentChanges } from '../plan/merge';
import { changesTo } from '../plan/object-changes';
import { type RenderedEnvironment, renderEnvironment } from '../release/build';
import type { Snapshot } from '../release/git';
import { type CommittedEnvironment, committedEnvironments, NOTHING } from '../release/read';
import { checkEnvironment, clusterKeyOf } from './analyse';
import type { Project } from './project';
import type { Job } from './threads';

export interface PlanInput {
  readonly snapshot: Snapshot;
  /** The earlier name of each environment that has a new one. */
  readonly renamed: ReadonlyMap<string, string>;
}

/** Changes to Argo CD's objects themselves. Their coming and going shows in what they hold. */
export function settingChanges(before: readonly KubeObject[], after: readonly KubeObject[]): ComparedChange[] {
  return after.flatMap((object) => {
    const earlier = before.find((other) => other.kind === object.kind && nameOf(other) === nameOf(object));
    return earlier ? changesTo(earlier, object) : [];
  });
}

function planEnvironment(
  project: Project,
  rendered: RenderedEnvironment,
  committed: CommittedEnvironment | undefined,
): EnvironmentChanges[] {
  const { environment, components } = rendered;
  const place = { environment: environment.name, cluster: clusterKeyOf(environment.cluster.server) };
  const earlierApplications = committed?.textOf(committed.applicationsPath);
  let applications = project.applications.fileFor(rendered);
  const hasSameApplications = applications.text === earlierApplications;
  if (
    committed &&
    hasSameApplications &&
    [...components.values()].every(({ path, text }) => committed.textOf(path) === text)
  )
    return [];

  const { subject, findings } = checkEnvironment(project, rendered);
  const after: Side = {
    components: new Map(Array.from(components, ([name, { objects }]) => [name, objects])),
    placement: subject.placement,
    findings,
  };
  if (!committed) return [{ ...place, changes: compareSides(NOTHING, after) }];

  const settings: ComparedChange[] = [];
  if (!hasSameApplications) {
    applications = project.applications.fileFor(
      rendered,
      retiredGrants(rendered, earlierApplications, (path) => committed.textOf(path)),
    );
    settings.push(
      ...settingChanges(committed.objectsOf(committed.applicationsPath, applications), applications.objects),
    );
    const { cluster } = committed;
    if (cluster !== '' && cluster !== place.cluster) {
      return [
        { ...place, cluster, changes: committed.abandoned(`the environment leaves ${cluster} for another server`) },
        { ...place, changes: [...compareSides(NOTHING, after), ...settings] },
      ];
    }
  }
  const earlier = committed.componentsLike(rendered);
  const origins = { fileOf: () => undefined, lineOf: () => undefined, isRendered: () => true };
  const checked = project.checkObjects(environment, [...earlier.values()].flat(), origins);
  const before: Side = {
    components: earlier,
    placement: checked.subject.placement,
    findings: checked.findings.filter(({ rule }) => rule !== 'unused-waiver'),
  };
  return [{ ...place, changes: [...compareSides(before, after, project.fleet.argocd?.syncPolicy), ...settings] }];
}

export const planJob: Job<PlanInput, EnvironmentChanges[]> = {
  name: 'plan',
  start(project, { snapshot, renamed }) {
    const committed = committedEnvironments(snapshot);
    return {
      run(environment) {
        const earlierName = renamed.get(environment.name);
        const planned = planEnvironment(
          project,
          renderEnvironment(environment, project.fleet),
          committed.get(earlierName ?? environment.name),
        );
        if (earlierName === undefined) return planned;
        const summary = `renamed from ${earlierName}: its objects are adopted intact`;
        return [
          ...planned,
          {
            environment: environment.name,
            changes: [{ category: 'move', object: `environment ${environment.name}`, summary }],
          },
        ];
      },
    };
  },
};
