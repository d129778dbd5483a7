import { groupFindings } from '../checks/group';
import { sum } from '../model/collections';
import { Analysis } from './analyse';
import { type Inspection, inspectionOf } from './inspection';
import type { Project } from './project';
import { runTask, type Task, type ThreadOptions } from './threads';

/** An item is the environments on one server. */
export const inspectTask: Task<{ withPlacement: boolean }, readonly string[], Inspection> = {
  name: 'inspect',
  start(renderer, { withPlacement }) {
    return async (names) => {
      const releases = await renderer.renderAll(names);
      if (releases.length === 0) return undefined;
      return renderer.attempt(names, () =>
        inspectionOf(new Analysis({ ...renderer.project.settingsOf(names), releases }), withPlacement),
      );
    };
  },
};

/** Checks the chosen environments, each together with the others on its server. */
export async function inspectFleet(
  project: Project,
  globs: readonly string[],
  withPlacement: boolean,
  options: ThreadOptions,
): Promise<Inspection> {
  const selected = project.select(globs);
  const clusters = project.clustersOf(selected);
  const { results, findings } = await runTask(project, inspectTask, { withPlacement }, clusters, options);
  const reports = new Map(results.flatMap((result) => result.clusters).map((report) => [report.environment, report]));
  return {
    objects: sum(results, ({ objects }) => objects),
    passedOver: 0,
    findings: groupFindings(
      project.waive(
        [...project.sharedFindings(), ...findings, ...results.flatMap((result) => result.findings)],
        clusters.flat(),
      ),
    ),
    clusters: selected.flatMap((name) => reports.get(name) ?? []),
  };
}
