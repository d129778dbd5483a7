import { defaultNamespace, readPaths, requireReadable } from '../../files/read-paths';
import { readInventory } from '../../inventory/read';
import { FleetError, UsageError } from '../../model/error';
import { planFiles } from '../../pipeline/plan-files';
import { isRefused, type Plan } from '../../plan/change';
import { EXIT, print, withProgress } from '../terminal';
import { findingsText } from '../views/findings';
import { planText } from '../views/plan';
import { planMarkdown } from '../views/plan-markdown';

export interface PlanOptions {
  readonly format: string;
  readonly base?: string;
  readonly environment?: string[];
  readonly inventory?: string;
  readonly namespace?: string;
  readonly threads?: number;
}

async function planOfFleet({
  base = 'HEAD',
  environment = [],
  inventory,
  namespace,
  threads,
}: PlanOptions): Promise<Plan> {
  if (inventory || namespace)
    throw new UsageError(
      `--${inventory ? 'inventory' : 'namespace'} goes with two folders. A fleet says that in its source.`,
    );
  const [{ withProject }, { planFleet }] = await Promise.all([
    import('../../pipeline/open-project'),
    import('../../pipeline/plan'),
  ]);
  const { changes, failures } = await withProject({ root: process.cwd() }, (project) =>
    withProgress(threads, (options) => planFleet(project, base, environment, options)),
  );
  if (failures.length > 0)
    throw new FleetError(`There is no plan, because the fleet does not render.\n\n${findingsText(failures)}`);
  return { changes };
}

async function planOfFolders(
  before: string,
  after: string | undefined,
  { base, environment, inventory, namespace }: PlanOptions,
): Promise<Plan> {
  if (after === undefined || base || environment)
    throw new UsageError('Give two folders, as in `plan old new`, or none, with --base and --environment.');
  const read = async (path: string) => defaultNamespace(requireReadable(await readPaths([path])), namespace);
  const [earlier, later] = [await read(before), await read(after)];
  return planFiles(earlier.files, later.files, inventory === undefined ? [] : [readInventory('.', inventory)]);
}

export async function planCommand(
  before: string | undefined,
  after: string | undefined,
  options: PlanOptions,
): Promise<number> {
  const plan = await (before === undefined ? planOfFleet(options) : planOfFolders(before, after, options));
  if (options.format === 'json') print(JSON.stringify(plan, undefined, 2));
  else print(options.format === 'markdown' ? planMarkdown(plan) : planText(plan));
  return isRefused(plan) ? EXIT.errors : EXIT.fine;
}
