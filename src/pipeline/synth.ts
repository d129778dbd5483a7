import { posix } from 'node:path';
import { addressOf } from '../argocd/root';
import { groupFindings } from '../checks/group';
import { type Finding, hasErrors } from '../checks/rule';
import { directorySizeFinding } from '../checks/rules/argocd-skips';
import { ManifestFile } from '../files/manifest-file';
import { compareText, groupBy, sum } from '../model/collections';
import { UsageError } from '../model/error';
import { type Dist, isStaged, type Listing } from '../release/dist-folder';
import { ARGO_CD_DIRECTORY, DIST, ownerOf, ROOT_FILE, recordPath, STAGES_DIRECTORY } from '../release/layout';
import type { DistLock } from '../release/lock';
import type { Waiting } from '../stages/waiting';
import { type DistChanges, joinChanges, leftoversIn, updatesIn } from './dist-changes';
import { type GroupedNote, groupNotes, notesOnHelmVersion, notesOnRemoved } from './notes';
import type { Project } from './project';
import { Scope } from './scope';
import { type ClusterMembers, type SynthInput, synthTask } from './synth-task';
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
  readonly notes: readonly GroupedNote[];
  /** What the source has changed in later stages, and dist has not. */
  readonly waiting: readonly Waiting[];
}

/** What must hold before anything is written. */
export interface WriteGuards {
  readonly lock?: DistLock;
  readonly typesChecked?: () => Promise<void>;
}

/** With a `stage`, the run is a promotion. */
export interface RunOptions extends SynthOptions, ThreadOptions {
  readonly stage?: string;
  readonly components?: readonly string[];
}

/** One run over dist. The task sees to each environment's files, and this to everything else. */
class Synth {
  private readonly scope: Scope;
  private readonly dist: Dist;
  private readonly sharedListing: Listing;
  /** The environments that dist has, and that the run does not cover. */
  private readonly kept: readonly string[];

  constructor(
    private readonly project: Project,
    private readonly options: RunOptions,
  ) {
    const scope = new Scope(project, options);
    this.scope = scope;
    this.dist = scope.stored.folder;
    this.sharedListing = new Map([...scope.stored.argoCdListing, ...this.dist.list(STAGES_DIRECTORY)]);
    // An environment is removed whole, so a promotion of components leaves it.
    const isCovered = (name: string): boolean => scope.selected.has(name) && (project.has(name) || !options.components);
    this.kept = [...scope.inDist].filter((name) => !isCovered(name));
  }

  async run({ lock, typesChecked }: WriteGuards): Promise<SynthReport> {
    const { project, options, scope } = this;
    const input = this.input();
    const clusters = this.clusters(input);
    const threads = new Threads(project, clusters.length, options);
    try {
      const { results, ...remarks } = await threads.map(synthTask, input, clusters);
      const bytes = new Map(results.flatMap(({ applicationBytes }) => applicationBytes));
      // One that has failed stays too.
      const surviving = [...scope.inDist].filter((name) => project.has(name) || scope.isHeld(name));
      const inDist = [...new Set([...bytes.keys(), ...this.kept, ...surviving])];
      const shared = this.sharedChanges(inDist);
      const changes = [...results, shared].flatMap((part) => part.changes);
      const found = [
        ...project.sharedFindings(),
        ...[remarks, ...results, shared].flatMap((part) => part.findings),
        ...this.sizeFindings(inDist, bytes),
      ];
      const findings = groupFindings(project.waive(found, scope.rendered));
      if (!options.check && !hasErrors(findings)) {
        await typesChecked?.();
        const batches = [batchOf(shared.changed), ...results.map(({ batch }) => batch)];
        await writeChanges(this.dist, changes, batches, threads, () => lock?.confirm());
      }
      const neighbours = options.stage === undefined ? clusters.flatMap(({ kept }) => kept) : [];
      return {
        environments: scope.rendered.length,
        changes: changes
          .filter(({ path }) => options.check || !isStaged(path))
          .sort((left, right) => compareText(left.path, right.path)),
        findings,
        notes: groupNotes([
          ...remarks.notes,
          ...notesOnRemoved(project, neighbours),
          ...notesOnHelmVersion(project, changes),
        ]),
        waiting: results.flatMap(({ waiting }) => waiting),
      };
    } finally {
      threads.close();
    }
  }

  private input(): SynthInput {
    const { project, options, scope, sharedListing } = this;
    const root = this.dist.readReplaceable(ROOT_FILE, sharedListing);
    const current = project.applications.rootFile();
    const isRootMoved = root !== undefined && this.addressIn(root) !== addressOf(current.objects);
    const isResharded = [...sharedListing.keys()].some((path) => {
      const environment = ownerOf(path)?.environment;
      return environment !== undefined && path !== project.applications.pathOf(environment);
    });
    if (!scope.isWhole && (isRootMoved || isResharded)) {
      const what = isRootMoved ? "root Application's name, namespace, repository or path" : 'number of shards';
      throw new UsageError(`The ${what} has to change, which touches every environment. Run synth on the whole fleet.`);
    }
    return {
      sharedListing,
      records: scope.stages.records,
      held: new Set([...scope.selected].filter((name) => scope.isHeld(name))),
      unopened: new Set(scope.rendered.filter((name) => !scope.isOpen(name) && !scope.inDist.has(name))),
      components: options.components,
      isRootMoved,
      dropRetired: options.dropRetired ?? false,
      writes: !options.check,
    };
  }

  /** Undefined for a root that has been edited until it cannot be read. */
  private addressIn(text: string): string | undefined {
    const file = new ManifestFile(ROOT_FILE, text);
    return file.findings.length > 0 ? undefined : addressOf(file.objects);
  }

  private clusters({ held: allHeld }: SynthInput): ClusterMembers[] {
    const { project, scope } = this;
    const rendered = groupBy(scope.rendered, (name) => project.serverOf(name));
    const [held, kept] = [scope.byStoredServer(allHeld), scope.byStoredServer(this.kept)];
    return Array.from(new Set([...rendered.keys(), ...held.keys()]), (server) => ({
      server,
      rendered: rendered.get(server) ?? [],
      held: held.get(server) ?? [],
      kept: kept.get(server) ?? [],
    }));
  }

  /** The root, the shards, and the files of whatever is no longer to be in dist. */
  private sharedChanges(inDist: readonly string[]): DistChanges {
    const { project, dist, scope, sharedListing } = this;
    const { applications, fleet } = project;
    const files = applications.sharedFiles(
      inDist,
      scope.isWhole && this.options.dropRetired ? [] : sharedListing.keys(),
    );
    // A partial run adds the root if there is none, and otherwise leaves it alone.
    const written = files.filter(({ path }) => scope.isWhole || path !== ROOT_FILE || !sharedListing.has(path));
    const staying = new Set([...inDist, ARGO_CD_DIRECTORY, STAGES_DIRECTORY]);
    const gone = [...(scope.isWhole ? dist.top().keys() : scope.selected)].filter((name) => !staying.has(name));
    const listing: Listing = new Map([...sharedListing, ...gone.flatMap((name) => [...dist.list(name)])]);
    const keepsRecords = fleet.stages !== undefined || !scope.isWhole;
    const wanted = [
      ...files.map(({ path }) => path),
      ...inDist.flatMap((name) => [applications.pathOf(name), ...(keepsRecords ? [recordPath(name)] : [])]),
    ];
    return joinChanges([updatesIn(dist, sharedListing, written), leftoversIn(dist, listing, wanted)]);
  }

  private sizeFindings(inDist: readonly string[], bytes: ReadonlyMap<string, number>): Finding[] {
    const { applications } = this.project;
    return [...groupBy(inDist, (name) => posix.dirname(applications.pathOf(name)))].flatMap(([directory, names]) =>
      directorySizeFinding(
        `${DIST}/${directory}`,
        sum(names, (name) => bytes.get(name) ?? this.dist.sizeOf(applications.pathOf(name))),
      ).map((finding) => ({ ...finding, remedy: 'Raise argocd.shards.' })),
    );
  }
}

/** Renders and checks everything, and only then brings dist up to date. */
export async function synthProject(project: Project, options: RunOptions, guards: WriteGuards): Promise<SynthReport> {
  await guards.lock?.held;
  return new Synth(project, options).run(guards);
}
