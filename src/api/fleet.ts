import { resolve } from 'node:path';
import { groupFindings } from '../checks/group';
import type { Finding } from '../checks/rule';
import { cacheFolderOf } from '../files/cache';
import type { Fleet } from '../fleet/fleet';
import { validateFleet } from '../fleet/validate';
import type { KubeObject } from '../model/object';
import { Analysis } from '../pipeline/analyse';
import { Project } from '../pipeline/project';
import { StabilityCheck } from '../pipeline/stability';
import { type SynthOptions, type SynthReport, synthProject } from '../pipeline/synth';
import { withDistLock } from '../release/lock';
import { filesOf } from '../release/release';

export interface ProjectOptions {
  /**
   * The folder that holds dist, and where inventories' paths start.
   * @default - the working directory
   */
  readonly root?: string;
}

export interface Rendered {
  /** Each chosen environment's files and the root's, by their path in dist. */
  readonly files: ReadonlyMap<string, { readonly objects: readonly KubeObject[]; readonly text: string }>;
  readonly findings: readonly Finding[];
}

/** Renders and checks environments in memory, for tests. A component that throws, throws here. */
export function render(fleet: Fleet, options: ProjectOptions & Pick<SynthOptions, 'environments'> = {}): Rendered {
  const project = new Project({ root: resolve(options.root ?? '.') }, validateFleet(fleet));
  const selected = new Set(project.select(options.environments));
  const clusters = project
    .clustersOf([...selected])
    .map((names) => ({ names, releases: names.map((name) => project.render(name)) }));
  const findings = clusters.flatMap(({ names, releases }) =>
    new Analysis({ ...project.settingsOf(names), releases }).findings(),
  );
  const all = clusters.flatMap(({ releases }) => releases);
  const stability = new StabilityCheck();
  for (const release of all) {
    stability.offer(release, () => false);
    // This cannot wait for a component's callbacks, so one that adds an object throws instead.
    for (const { chart } of release.built) chart?.lock();
  }
  findings.push(...project.sharedFindings(), ...stability.findings(project));
  const chosen = all.filter(({ environment }) => selected.has(environment));
  const files = [...chosen.flatMap(filesOf), ...project.applications.sharedFiles(project.select())];
  return {
    files: new Map(files.map(({ path, objects, text }) => [path, { objects, text }])),
    findings: groupFindings(
      project.waive(
        findings,
        clusters.flatMap(({ names }) => names),
      ),
    ),
  };
}

/** What the `synth` command does, on this thread, and without the type check. */
export async function synth(fleet: Fleet, options: ProjectOptions & SynthOptions = {}): Promise<SynthReport> {
  const root = resolve(options.root ?? '.');
  const project = new Project({ root, cacheFolder: cacheFolderOf(root) }, validateFleet(fleet));
  const { environments, check, dropRetired } = options;
  return withDistLock(root, options, (lock) => synthProject(project, { environments, check, dropRetired }, { lock }));
}
