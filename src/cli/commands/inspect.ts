import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { type Finding, hasErrors, leavesObjectsOut } from '../../checks/rule';
import { applyWaivers } from '../../checks/waivers';
import { defaultNamespace, hasUnreadable, readPaths, requireObjects } from '../../files/read-paths';
import { readWaivers } from '../../files/waivers-file';
import { ENTRY } from '../../fleet/evaluate';
import { readInventory } from '../../inventory/read';
import { UsageError } from '../../model/error';
import { SCENARIOS } from '../../model/survival';
import { plural } from '../../model/text';
import { type FileSettings, inspectFiles } from '../../pipeline/inspect-files';
import type { Inspection, Wanted } from '../../pipeline/inspection';
import type { Project } from '../../pipeline/project';
import { DIST } from '../../release/layout';
import { EXIT, print, withProgress } from '../terminal';
import { findingsText, tally } from '../views/findings';
import { placementPage } from '../views/page/page';
import { sarifOf } from '../views/sarif';
import { whereText } from '../views/where';

export interface InspectOptions {
  readonly format: string;
  readonly environment?: string[];
  readonly inventory?: string;
  readonly namespace?: string;
  readonly waivers?: string;
  readonly threads?: number;
}

/** Loaded late, since reading YAML needs neither the compiler nor cdk8s. */
async function withProject<Result>(
  inventory: string | undefined,
  work: (project: Project) => Promise<Result>,
): Promise<Result> {
  return (await import('../../pipeline/open-project')).withProject({ root: process.cwd(), inventory }, work);
}

/** Files held to one environment. Its waivers are left out: those for its own components would all be unused. */
function lentBy(project: Project, globs: readonly string[]): FileSettings {
  const [name, another] = project.select(globs);
  if (!name || another) throw new UsageError('Files are checked against one cluster: give --environment one name.');
  const settings = project.settingsOf([name]);
  return {
    settingsOf: () => ({
      ...settings,
      rulesOf: () => settings.rulesOf?.(name) ?? [],
      promisesOf: () => settings.promisesOf?.(name),
    }),
    waive: (findings) => [...findings],
  };
}

/** A fleet's own dist is held to all that its source says, so that the findings are those of `synth`. */
function ownedBy(project: Project, isWhole: boolean): FileSettings {
  return {
    settingsOf: (names) => project.settingsOf(project.clustersOf(names.filter((name) => project.has(name))).flat()),
    serverOf: (name) => (project.has(name) ? project.serverOf(name) : undefined),
    waive: (findings, names) => project.waive(findings, isWhole ? names : []),
  };
}

async function inspect(paths: readonly string[], options: InspectOptions, wanted: Wanted): Promise<Inspection> {
  const { environment = [], inventory, namespace, waivers } = options;
  if (paths.length === 0) {
    if (waivers || namespace)
      throw new UsageError(`--${waivers ? 'waivers' : 'namespace'} goes with paths. A fleet says that in its source.`);
    const { inspectFleet } = await import('../../pipeline/inspect');
    return withProject(inventory, (project) =>
      withProgress(options.threads, (threads) => inspectFleet(project, environment, wanted, threads)),
    );
  }
  const extraWaivers = waivers === undefined ? [] : readWaivers(waivers);
  const input = defaultNamespace(requireObjects(await readPaths(paths), paths), namespace);
  const run = (settings: FileSettings): Inspection =>
    inspectFiles(
      input,
      { ...settings, waive: (...args) => applyWaivers(settings.waive(...args), extraWaivers) },
      wanted,
    );
  if (environment.length > 0) return withProject(inventory, async (project) => run(lentBy(project, environment)));
  const inDist = paths.map((path) => relative(DIST, path));
  if (existsSync(ENTRY) && inDist.every((path) => !path.startsWith('..'))) {
    return withProject(inventory, async (project) => run(ownedBy(project, inDist.includes(''))));
  }
  const settings = { inventory: inventory === undefined ? [] : [readInventory('.', inventory)] };
  return run({ settingsOf: () => settings, waive: (findings) => [...findings] });
}

export async function checkCommand(
  paths: string[],
  options: InspectOptions & { readonly all?: boolean },
): Promise<number> {
  const { findings, objects, passedOver } = await inspect(paths, options, { findings: true });
  if (options.format === 'text') {
    print(findingsText(findings, options.all));
    print(
      `${plural(objects, 'object')}, ${tally(findings)}.${passedOver > 0 ? ` Passed over ${plural(passedOver, 'file')} with no manifests.` : ''}`,
    );
  } else
    print(
      JSON.stringify(options.format === 'sarif' ? sarifOf(findings) : { findings, objects, passedOver }, undefined, 2),
    );
  if (hasUnreadable(findings)) return EXIT.usage;
  return hasErrors(findings) ? EXIT.errors : EXIT.fine;
}

/** `where production` means the environment, unless there is such a file. */
function namesEnvironments(words: readonly string[]): boolean {
  return existsSync(ENTRY) && words.every((word) => word !== '-' && !/[./\\]/.test(word) && !existsSync(word));
}

/** Takes environments' names as well as paths. */
export function inspectNamed(words: readonly string[], options: InspectOptions, wanted: Wanted): Promise<Inspection> {
  return namesEnvironments(words)
    ? inspect([], { ...options, environment: [...words, ...(options.environment ?? [])] }, wanted)
    : inspect(words, options, wanted);
}

/** With some findings, the picture has holes. The others are for `check` to fail on. */
export function exitForHoles(findings: readonly Finding[]): number {
  const holes = findings.filter(leavesObjectsOut);
  if (holes.length === 0) return EXIT.fine;
  console.error(findingsText(holes));
  return hasUnreadable(holes) ? EXIT.usage : EXIT.errors;
}

export async function whereCommand(words: string[], options: InspectOptions): Promise<number> {
  const survival = options.format === 'html' ? SCENARIOS : undefined;
  const inspection = await inspectNamed(words, options, { findings: true, placement: true, survival });
  const { clusters, findings } = inspection;
  if (options.format === 'html') print(placementPage(inspection));
  else print(options.format === 'json' ? JSON.stringify({ clusters, findings }) : whereText(clusters));
  return exitForHoles(findings);
}
