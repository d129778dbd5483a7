import { defaultNamespace, readPaths, requireReadable } from '../../files/read-paths';
import { readInventory } from '../../inventory/read';
import { FleetError, UsageError } from '../../model/error';
import { planFiles } from '../../pipeline/plan-files';
import { isRefused, type Plan } from '../../plan/change';
import type { Waiting } from '../../stages/waiting';
import { EXIT, print, withProgress } from '../terminal';
import { findingsText } from '../views/findings';
import { planText } from '../views/plan';
import { planMarkdown } from '../views/plan-markdown';
import { waitingLines } from '../views/waiting';

export interface PlanOptions {
  readonly format: string;
  readonly all?: boolean;
  readonly promote?: string;
  readonly base?: string;
  readonly environment?: string[];
  readonly inventory?: string;
  readonly namespace?: string;
  readonly threads?: number;
}

interface StagedPlan extends Plan {
  readonly stages?: readonly string[];
  readonly waiting?: readonly Waiting[];
}

async function planOfFleet({
  base = 'HEAD',
  environment = [],
  inventory,
  namespace,
  promote,
  threads,
}: PlanOptions): Promise<StagedPlan> {
  if (inventory || namespace)
    throw new UsageError(
      `--${inventory ? 'inventory' : 'namespace'} goes with two folders. A fleet says that in its source.`,
    );
  const [{ withProject }, { planFleet }] = await Promise.all([
    import('../../pipeline/open-project'),
    import('../../pipeline/plan'),
  ]);
  const { changes, waiting, failures, stages } = await withProject({ root: process.cwd() }, async (project) => ({
    ...(await withProgress(threads, (options) =>
      planFleet(project, { base, environments: environment, promote }, options),
    )),
    stages: project.fleet.stages,
  }));
  if (failures.length > 0)
    throw new FleetError(`There is no plan, because the fleet does not render.\n\n${findingsText(failures)}`);
  return { changes, ...(stages && { stages, waiting }) };
}

async function planOfFolders(
  before: string,
  after: string | undefined,
  { base, environment, inventory, namespace, promote }: PlanOptions,
): Promise<Plan> {
  if (after === undefined || base || environment || promote)
    throw new UsageError('Give two folders, as in `plan old new`, or none, with --base, --environment and --promote.');
  const read = async (path: string) => defaultNamespace(requireReadable(await readPaths([path])), namespace);
  const [earlier, later] = [await read(before), await read(after)];
  return planFiles(earlier.files, later.files, inventory === undefined ? [] : [readInventory('.', inventory)]);
}

export async function planCommand(
  before: string | undefined,
  after: string | undefined,
  options: PlanOptions,
): Promise<number> {
  const plan: StagedPlan = await (before === undefined ? planOfFleet(options) : planOfFolders(before, after, options));
  if (options.format === 'json') print(JSON.stringify(plan, undefined, 2));
  else
    print(
      (options.format === 'markdown' ? planMarkdown : planText)(
        plan,
        waitingLines(plan.waiting ?? [], plan.stages ?? []),
        options.all,
      ),
    );
  return isRefused(plan) ? EXIT.errors : EXIT.fine;
}
