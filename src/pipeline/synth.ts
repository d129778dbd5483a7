import { posix } from 'node:path';
import { addressOf } from '../argocd/root';
import { groupFindings } from '../checks/group';
import { type Finding, hasErrors } from '../checks/rule';
import { directorySizeFinding } from '../checks/rules/argocd-skips';
import { componentsOf, isChart } from '../fleet/fleet';
import { compareText, groupBy, sortedUnique, sum } from '../model/collections';
import { UsageError } from '../model/error';
import { Dist, isStaged, type Listing } from '../release/dist-folder';
import { ARGO_CD_DIRECTORY, DIST, ownerOf, ROOT_FILE, SHARDS_FILE } from '../release/layout';
import type { DistLock } from '../release/lock';
import { parseStored, storedReleases } from '../release/read';
import type { RenderedFile } from '../release/rendered-file';
import { LOCK_FILE } from '../sources/helm/lock';
import { type DistChanges, joinChanges, leftoversIn, NO_CHANGES, updatesIn } from './dist-changes';
import type { Project } from './project';
import type { Note } from './renderer';
import { type ClusterMembers, type SynthResult, synthTask } from './synth-task';
import { type ThreadOptions, Threads } from './threads';
import { batchOf, type FileChange, writeChanges } from './write';

export interface SynthOptions {
  /**
   * Names or globs.
   * @default - the whole fleet
   */
  readonly environments?: readonly string[];
  /** Writes nothing, and only reports what is stale. */
  readonly check?: boolean;
  /** Drops the grants and the empty shards that were kept so that Argo CD could prune. */
  readonly dropRetired?: boolean;
}

export interface SynthReport {
  readonly environments: number;
  /** What differs from dist, by path within it. It was written unless `check` is set or a finding is an error. */
  readonly changes: readonly FileChange[];
  readonly findings: readonly Finding[];
  readonly notes: readonly { readonly text: string; readonly environments: readonly string[] }[];
}

/** What must hold before anything is written. */
export interface WriteGuards {
  readonly lock?: DistLock;
  readonly typesChecked?: () => Promise<void>;
}

function groupNotes(notes: readonly Note[]): SynthReport['notes'] {
  const byText = [...groupBy(notes, ({ text }) => text)].sort(([left], [right]) => compareText(left, right));
  return byText.map(([text, own]) => ({ text, environments: sortedUnique(own.map(({ environment }) => environment)) }));
}

/** Helm's releases do not all render a chart alike, so a change in dist may be nobody's edit. */
function notesOnHelmVersion(project: Project, changes: readonly FileChange[]): Note[] {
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

/** One run over dist. The task sees to each environment's files, and this to everything else. */
class Synth {
  private readonly dist: Dist;
  private readonly selected: ReadonlySet<string>;
  private readonly isWhole: boolean;
  private readonly top: Listing;
  private readonly argoCdListing: Listing;

  constructor(
    private readonly project: Project,
    private readonly options: SynthOptions & ThreadOptions,
  ) {
    this.dist = new Dist(project.source.root);
    this.selected = new Set(project.select(options.environments));
    this.isWhole = !options.environments?.length;
    this.top = this.dist.top();
    this.argoCdListing = this.dist.list(ARGO_CD_DIRECTORY);
  }

  async run({ lock, typesChecked }: WriteGuards): Promise<SynthReport> {
    const { project, options, dist, argoCdListing } = this;
    const sharedFiles = this.sharedFiles();
    const shared = joinChanges([updatesIn(dist, argoCdListing, sharedFiles), this.leftovers(sharedFiles)]);
    const clusters = this.clusters();
    const threads = new Threads(project, clusters.length, options);
    try {
      const input = { argoCdListing, dropRetired: options.dropRetired ?? false, writes: !options.check };
      const { results, ...remarks } = await threads.map(synthTask, input, clusters);
      const changes = [...results, shared].flatMap((part) => part.changes);
      const found = [
        ...project.sharedFindings(),
        ...[remarks, ...results, shared].flatMap((part) => part.findings),
        ...this.sizeFindings(results),
      ];
      const findings = groupFindings(project.waive(found, this.selected));
      if (!options.check && !hasErrors(findings)) {
        await typesChecked?.();
        const batches = [batchOf(shared.changed), ...results.map(({ batch }) => batch)];
        await writeChanges(dist, changes, batches, threads, () => lock?.confirm());
      }
      return {
        environments: this.selected.size,
        changes: changes
          .filter(({ path }) => options.check || !isStaged(path))
          .sort((left, right) => compareText(left.path, right.path)),
        findings,
        notes: groupNotes([
          ...remarks.notes,
          ...this.notesOnRemoved(clusters),
          ...notesOnHelmVersion(project, changes),
        ]),
      };
    } finally {
      threads.close();
    }
  }

  /** An environment that this run leaves alone counts on the server, and with the objects, that it has in dist. */
  private clusters(): ClusterMembers[] {
    const stored = this.isWhole ? [] : [...storedReleases(this.dist.filesIn(this.argoCdListing)).values()];
    const kept = groupBy(
      stored.filter(({ environment }) => !this.selected.has(environment)),
      ({ server }) => server,
    );
    return Array.from(
      groupBy(this.selected, (name) => this.project.serverOf(name)),
      ([server, rendered]) => ({
        server,
        rendered,
        kept: kept.get(server)?.map(({ environment }) => environment) ?? [],
      }),
    );
  }

  private notesOnRemoved(clusters: readonly ClusterMembers[]): Note[] {
    const text = `The fleet no longer has this environment, but ${DIST} does. Run synth on the whole fleet to remove it.`;
    return clusters
      .flatMap(({ kept }) => kept)
      .filter((name) => !this.project.has(name))
      .map((environment) => ({ text, environment }));
  }

  /** A partial run adds the root if there is none, and otherwise leaves it alone. */
  private sharedFiles(): RenderedFile[] {
    const { dist, argoCdListing, project } = this;
    const files = project.applications.sharedFiles(
      project.select(),
      this.isWhole && this.options.dropRetired ? [] : argoCdListing.keys(),
    );
    const [root, shards] = [ROOT_FILE, SHARDS_FILE].map((path) => dist.readReplaceable(path, argoCdListing));
    if (this.isWhole || root === undefined) return files;
    const earlierRoot = parseStored({ path: ROOT_FILE, read: () => root });
    const isRootMoved = addressOf(earlierRoot.objects) !== addressOf(project.applications.rootFile().objects);
    if (isRootMoved || files.find(({ path }) => path === SHARDS_FILE)?.text !== shards) {
      const what = isRootMoved ? "root Application's name, namespace, repository or path" : 'list of shards';
      throw new UsageError(`The ${what} has to change, which touches every environment. Run synth on the whole fleet.`);
    }
    return [];
  }

  private leftovers(shared: readonly RenderedFile[]): DistChanges {
    if (!this.isWhole) return NO_CHANGES;
    const others = [...this.top.keys()].filter((name) => !this.selected.has(name));
    const listing: Listing = new Map(
      others.flatMap((name) => [...(name === ARGO_CD_DIRECTORY ? this.argoCdListing : this.dist.list(name))]),
    );
    return leftoversIn(this.dist, listing, [
      ...shared.map(({ path }) => path),
      ...Array.from(this.selected, (name) => this.project.applications.pathOf(name)),
    ]);
  }

  private sizeFindings(results: readonly SynthResult[]): Finding[] {
    const { fleet, applications } = this.project;
    const rendered = new Map(results.flatMap(({ applicationBytes }) => applicationBytes));
    return [...groupBy(fleet.environments, ({ name }) => posix.dirname(applications.pathOf(name)))].flatMap(
      ([directory, held]) =>
        directorySizeFinding(
          `${DIST}/${directory}`,
          sum(held, ({ name }) => rendered.get(name) ?? this.dist.sizeOf(applications.pathOf(name))),
        ).map((finding) => ({ ...finding, remedy: 'Raise argocd.shards.' })),
    );
  }
}

/** Renders and checks everything, and only then brings dist up to date. */
export async function synthProject(
  project: Project,
  options: SynthOptions & ThreadOptions,
  guards: WriteGuards,
): Promise<SynthReport> {
  await guards.lock?.held;
  return new Synth(project, options).run(guards);
}
