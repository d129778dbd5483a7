import { argoCdOf } from '../argocd/settings';
import { componentsOf } from '../fleet/fleet';
import { sortedUnique } from '../model/collections';
import { FleetError, UsageError } from '../model/error';
import type { KubeObject } from '../model/object';
import { listSome, quote } from '../model/text';
import { filesIn, snapshotAt } from '../release/git';
import { DIST, ownerOf } from '../release/layout';
import { storedReleases } from '../release/read';
import { unhealthyAmong } from '../stages/health';
import { readRecords } from '../stages/record';
import { Stages } from '../stages/stages';
import type { Project } from './project';
import { Scope } from './scope';
import { compareWithDist } from './status';
import { type RunOptions, type SynthReport, synthProject, type WriteGuards } from './synth';

export interface PromoteOptions extends RunOptions {
  readonly stage: string;
  /** Goes ahead of the stages before it. */
  readonly force?: boolean;
  /** A dump of Argo CD's Applications, in which those stages must be Synced and Healthy. */
  readonly applications?: readonly KubeObject[];
}

const MAX_REASONS_SHOWN = 20;

function refuse(heading: string, reasons: readonly string[], advice: string): void {
  if (reasons.length === 0) return;
  const rest = reasons.length > MAX_REASONS_SHOWN ? [`and ${reasons.length - MAX_REASONS_SHOWN} more`] : [];
  throw new FleetError(
    [heading, ...[...reasons.slice(0, MAX_REASONS_SHOWN), ...rest].map((reason) => `  ${reason}`), advice].join('\n'),
  );
}

function refuseUnknownComponents(project: Project, options: PromoteOptions): void {
  const { selected, stored } = new Scope(project, options);
  const known = sortedUnique(
    [...selected].flatMap((name) => [
      ...(project.has(name) ? componentsOf(project.environment(name)).map((component) => component.name) : []),
      ...[...stored.folder.list(name).keys()].flatMap((path) => ownerOf(path)?.component ?? []),
    ]),
  );
  const unknown = options.components?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new UsageError(
      `No environment that is promoted has a component ${quote(unknown)}. There are: ${listSome(known, 10)}.`,
    );
}

/** The stages before this one must hold, at HEAD, what the source renders for the components that are promoted. */
async function requireEarlierStages(project: Project, options: PromoteOptions): Promise<SynthReport['findings']> {
  const { root } = project.source;
  const snapshot = snapshotAt(root, 'HEAD');
  const files = filesIn(snapshot);
  const stages = new Stages(project.fleet, readRecords(files));
  const earlier = stages.before(options.stage);
  const items = [...new Set([...project.select(), ...storedReleases(files).keys()])]
    .map((environment) => ({ environment, stage: stages.of(environment) }))
    .filter(({ stage = '' }) => earlier.includes(stage));
  const { environments, failures } = await compareWithDist(project, { snapshot }, items, options);
  if (failures.length > 0) return failures;

  const isPromoted = (component: string | undefined): boolean => options.components?.includes(component ?? '') ?? true;
  const behind = environments.flatMap(({ waiting }) => waiting).filter(({ component }) => isPromoted(component));
  const first = earlier.find((stage) => behind.some((each) => each.stage === stage));
  refuse(
    `The last commit's ${DIST} does not have this change in every stage before ${options.stage}:`,
    behind.map(({ stage, environment, component = 'its project' }) => `${stage}: ${environment}, ${component}`),
    `Run ${first === earlier[0] ? 'synth' : `promote ${first}`} and commit first. For an urgent fix, --force goes ahead.`,
  );
  if (!options.applications) return [];
  const expected = environments.flatMap(({ environment, components }) =>
    components
      .filter(isPromoted)
      .map((component) => ({ environment, component, applicationsPath: project.applications.pathOf(environment) })),
  );
  refuse(
    `The stages before ${options.stage} are not all Synced and Healthy with this change:`,
    unhealthyAmong(
      root,
      expected,
      options.applications,
      argoCdOf(project.fleet.repoUrl, project.fleet.argocd).namespace,
    ),
    'Wait for them, and take a new dump. For an urgent fix, --force goes ahead.',
  );
  return [];
}

/** Writes one stage's part of dist, once the stages before it have the change. */
export async function promote(project: Project, options: PromoteOptions, guards: WriteGuards): Promise<SynthReport> {
  refuseUnknownComponents(project, options);
  const failures = options.force ? [] : await requireEarlierStages(project, options);
  if (failures.length > 0) return { environments: 0, changes: [], findings: failures, notes: [], waiting: [] };
  return synthProject(project, options, guards);
}
