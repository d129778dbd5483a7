import { existsSync } from 'node:fs';
import { hasErrors } from '../../checks/rule';
import { UNREADABLE } from '../../files/manifest-file';
import { hasUnreadable, readPaths, requireObjects } from '../../files/read-paths';
import { readWaivers } from '../../files/waivers-file';
import { ENTRY } from '../../fleet/evaluate';
import { selectEnvironments } from '../../fleet/validate';
import { readInventory } from '../../inventory/read';
import { UsageError } from '../../model/error';
import { plural } from '../../model/text';
import { type Inspection, inspectFleet } from '../../pipeline/inspect';
import { type FileSettings, inspectFiles } from '../../pipeline/inspect-files';
import { EXIT, print, withProgress } from '../terminal';
import { findingsText, tally } from '../views/findings';
import { placementPage } from '../views/page/page';
import { sarifOf } from '../views/sarif';
import { whereText } from '../views/where';

export interface InspectOptions {
  readonly format: string;
  readonly environment?: string[];
  readonly inventory?: string;
  readonly waivers?: string;
  readonly threads?: number;
}

/** Loaded late, since reading YAML needs neither the compiler nor cdk8s. */
const openProject = async () => (await import('../../pipeline/open-project')).withProject;

async function settingsOfEnvironment(globs: readonly string[]): Promise<FileSettings> {
  return (await openProject())(process.cwd(), async (project) => {
    const [environment, another] = selectEnvironments(project.fleet, globs);
    if (!environment || another)
      throw new UsageError('Files are checked against one cluster: give --environment one name.');
    const { cluster, rules = [] } = environment;
    // Its waivers are left out: those for its own components would all be reported as unused.
    return {
      cluster,
      inventory: project.inventoryOf(environment),
      rules: [...(project.fleet.rules ?? []), ...rules],
      waivers: [],
    };
  });
}

async function inspect(paths: readonly string[], options: InspectOptions, withPlacement: boolean): Promise<Inspection> {
  const { environment = [], inventory, waivers } = options;
  if (paths.length === 0) {
    if (waivers)
      throw new UsageError("--waivers goes with paths. A fleet has its waivers in each environment's source.");
    return (await openProject())(process.cwd(), (project) => {
      const replaced = inventory === undefined ? project : project.withInventory(inventory);
      return withProgress(options.threads, (lanes) => inspectFleet(replaced, environment, withPlacement, lanes));
    });
  }
  const settings: FileSettings = {
    ...(environment.length > 0 ? await settingsOfEnvironment(environment) : { inventory: [], waivers: [] }),
    ...(inventory !== undefined && { inventory: [readInventory('.', inventory)] }),
    ...(waivers !== undefined && { waivers: readWaivers(waivers) }),
  };
  return inspectFiles(requireObjects(await readPaths(paths), paths), settings, withPlacement);
}

export async function checkCommand(paths: string[], options: InspectOptions): Promise<number> {
  const { findings, objects, passedOver } = await inspect(paths, options, false);
  if (options.format === 'text') {
    print(findingsText(findings));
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

export async function whereCommand(words: string[], options: InspectOptions): Promise<number> {
  const inspection = namesEnvironments(words)
    ? await inspect([], { ...options, environment: [...words, ...(options.environment ?? [])] }, true)
    : await inspect(words, options, true);
  const { clusters, findings } = inspection;
  // With these, the picture has holes. Other findings are for `check` to fail on.
  const holes = findings.filter(({ rule }) => rule === UNREADABLE || rule === 'render-error');
  if (options.format === 'html') print(placementPage(inspection));
  else print(options.format === 'json' ? JSON.stringify({ clusters, findings }) : whereText(clusters));
  if (holes.length === 0) return EXIT.fine;
  console.error(findingsText(holes));
  return hasUnreadable(holes) ? EXIT.usage : EXIT.errors;
}
