import { componentsOf, isChart } from '../fleet/fleet';
import { compareText, groupBy, sortedUnique } from '../model/collections';
import { DIST, ownerOf } from '../release/layout';
import { LOCK_FILE } from '../sources/helm/lock';
import type { Project } from './project';
import type { Note } from './renderer';
import type { FileChange } from './write';

export interface GroupedNote {
  readonly text: string;
  readonly environments: readonly string[];
}

export function groupNotes(notes: readonly Note[]): GroupedNote[] {
  const byText = [...groupBy(notes, ({ text }) => text)].sort(([left], [right]) => compareText(left, right));
  return byText.map(([text, own]) => ({ text, environments: sortedUnique(own.map(({ environment }) => environment)) }));
}

/** Helm's releases do not all render a chart alike, so a change in dist may be nobody's edit. */
export function notesOnHelmVersion(project: Project, changes: readonly FileChange[]): Note[] {
  const environments = changes.flatMap(({ path, action }) => {
    const { environment = '', component } = ownerOf(path) ?? {};
    const components =
      action === 'changed' && project.has(environment) ? componentsOf(project.environment(environment)) : [];
    return components.some((each) => each.name === component && isChart(each)) ? environment : [];
  });
  const locked = environments.length > 0 ? project.imported.lock?.helm : undefined;
  const installed = locked && project.imported.programs.versionOf('helm');
  if (installed === locked) return [];
  const text =
    `This is Helm ${installed}, but ${LOCK_FILE} records ${locked}, and that may be why charts in ${DIST} change. ` +
    `Use ${locked}, or run \`cdk8s-fleet vendor\` to record this one.`;
  return environments.map((environment) => ({ text, environment }));
}

/** For the environments that a partial run leaves in dist. */
export function notesOnRemoved(project: Project, kept: readonly string[]): Note[] {
  const text = `The fleet no longer has this environment, but ${DIST} does. Run synth on the whole fleet, or promote its stage, to remove it.`;
  return kept.filter((name) => !project.has(name)).map((environment) => ({ text, environment }));
}
