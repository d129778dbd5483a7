import { groupFindings } from '../checks/group';
import { sum } from '../model/collections';
import { Analysis } from './analyse';
import { type Inspection, inspectionOf, type Wanted } from './inspection';
import type { Project } from './project';
import { withWaivers } from './survival-report';
import { runTask, type Task, type ThreadOptions } from './threads';

/** An item is the environments on one server. */
export const inspectTask: Task<Wanted, readonly string[], Inspection> = {
  name: 'inspect',
  start(renderer, wanted) {
    return async (names) => {
      const releases = await renderer.renderAll(names);
      if (releases.length === 0) return undefined;
      return renderer.attempt(names, () =>
        inspectionOf(new Analysis({ ...renderer.project.settingsOf(names), releases }), wanted),
      );
    };
  },
};

/** Checks the chosen environments, each together with the others on its server. */
export async function inspectFleet(
  project: Project,
  globs: readonly string[],
  wanted: Wanted,
  options: ThreadOptions,
): Promise<Inspection> {
  const selected = project.select(globs);
  const clusters = project.clustersOf(selected);
  const { results, findings } = await runTask(project, inspectTask, wanted, clusters, options);
  const reports = new Map(results.flatMap((result) => result.clusters).map((report) => [report.environment, report]));
  const survival = new Map(
    results.flatMap((result) => result.survival).map((report) => [report.environments[0], report]),
  );
  return {
    objects: sum(results, ({ objects }) => objects),
    passedOver: 0,
    findings: groupFindings(
      project.waive(
        [...project.sharedFindings(), ...findings, ...results.flatMap((result) => result.findings)],
        clusters.flat(),
      ),
    ),
    survival: clusters
      .flatMap((names) => names.map((name) => survival.get(name)).find(Boolean) ?? [])
      .map((report) => withWaivers(report, (each) => project.waive(each, []))),
    clusters: selected.flatMap((name) => reports.get(name) ?? []),
  };
}
