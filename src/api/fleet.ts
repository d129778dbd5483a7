import { resolve } from 'node:path';
import { groupFindings } from '../checks/group';
import type { Finding } from '../checks/rule';
import type { Fleet } from '../fleet/fleet';
import { selectEnvironments, validateFleet } from '../fleet/validate';
import type { KubeObject } from '../model/object';
import { checkEnvironment } from '../pipeline/analyse';
import { Project } from '../pipeline/project';
import { type SynthOptions, type SynthReport, synthProject } from '../pipeline/synth';
import { renderEnvironment } from '../release/build';

export interface ProjectOptions {
  /**
   * The folder that holds dist, and where inventories' paths start.
   * @default - the working directory
   */
  readonly root?: string;
}

export interface Rendered {
  /** Each environment's files, by their path in dist. */
  readonly files: ReadonlyMap<string, { readonly objects: readonly KubeObject[]; readonly text: string }>;
  readonly findings: readonly Finding[];
}

function projectOf(fleet: Fleet, { root = '.' }: ProjectOptions): Project {
  return new Project(resolve(root), validateFleet(fleet));
}

/** Renders and checks environments in memory, for tests. A component that throws, throws here. */
export function render(fleet: Fleet, options: ProjectOptions & Pick<SynthOptions, 'environments'> = {}): Rendered {
  const project = projectOf(fleet, options);
  const rendered = selectEnvironments(fleet, options.environments ?? []).map((each) => renderEnvironment(each, fleet));
  const files = rendered.flatMap((each) => [...each.components.values(), project.applications.fileFor(each)]);
  return {
    files: new Map(files.map(({ path, objects, text }) => [path, { objects, text }])),
    findings: groupFindings(rendered.flatMap((each) => checkEnvironment(project, each).findings)),
  };
}

/** What the `synth` command does, on this thread, and without the type check. */
export async function synth(fleet: Fleet, options: ProjectOptions & SynthOptions = {}): Promise<SynthReport> {
  return synthProject(projectOf(fleet, options), options);
}
