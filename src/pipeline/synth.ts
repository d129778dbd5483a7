import { posix } from 'node:path';
import { groupFindings } from '../checks/group';
import { type Finding, hasErrors } from '../checks/rule';
import { directorySizeFinding } from '../checks/rules/argocd-skips';
import { ManifestFile } from '../files/manifest-file';
import type { Environment } from '../fleet/fleet';
import { selectEnvironments } from '../fleet/validate';
import { compareText, groupBy, sum } from '../model/collections';
import { UsageError } from '../model/error';
import { Scopes } from '../model/scope';
import { Dist, isStaged, type Listing } from '../release/dist-folder';
import { ARGO_CD_DIRECTORY, DIST, MANIFESTS, ROOT_FILE, SHARDS_FILE } from '../release/layout';
import { type Lock, lockDist } from '../release/lock';
import type { OutputFile } from '../release/rendered-file';
import { type Claim, claimsOf, clashesAmong, sharingEnvironments } from './analyse';
import type { Project } from './project';
import { changeOf, type FileChange, type Leftovers, leftoversIn, type SynthResult, synthJob } from './synth-task';
import { type Completed, type LaneOptions, runJob } from './threads';

export interface SynthOptions {
  /**
   * Names or globs.
   * @default - the whole fleet
   */
  readonly environments?: readonly string[];
  /** Writes nothing, and only reports what is stale. */
  readonly check?: boolean;
  /** Takes from each project the kinds and namespaces that it kept so that Argo CD could prune. */
  readonly dropRetired?: boolean;
}

export interface SynthReport {
  readonly environments: number;
  /** What differs from dist, by path within it. It was written unless `check` is set or a finding is an error. */
  readonly changes: readonly FileChange[];
  readonly findings: readonly Finding[];
  readonly notes: readonly { readonly text: string; readonly environments: readonly string[] }[];
}

/** One run over dist. The lanes see to each environment's folder, and this to everything else. */
class Run {
  private readonly dist: Dist;
  private readonly selected: readonly Environment[];
  private readonly isWhole: boolean;
  private readonly top: Listing;
  private readonly argoCdListing: Listing;

  constructor(
    private readonly project: Project,
    private readonly options: SynthOptions & LaneOptions,
  ) {
    this.dist = new Dist(project.root);
    this.selected = selectEnvironments(project.fleet, options.environments ?? []);
    this.isWhole = !options.environments?.length;
    this.top = this.dist.top();
    this.argoCdListing = this.dist.list(ARGO_CD_DIRECTORY);
  }

  async run(beforeWriting: () => Promise<void>): Promise<SynthReport> {
    const { project, options, argoCdListing } = this;
    const shared = this.sharedFiles();
    const sharedChanges = shared.flatMap((file) => changeOf(file, this.dist.readReplaceable(file.path, argoCdListing)));
    const input = { argoCdListing, dropRetired: options.dropRetired ?? false, writes: !options.check };

    return runJob(project, [synthJob, input], this.selected, options, async (completed) => {
      const { results, failures } = completed;
      const leftovers = this.leftovers(shared);
      const changes = [...results.flatMap((result) => result.changes), ...sharedChanges, ...leftovers.changes];
      const findings = groupFindings([
        ...failures,
        ...results.flatMap((result) => result.findings),
        ...leftovers.findings,
        ...this.sizeFindings(results),
        ...clashesAmong([...this.claimsLeftAlone(), ...results.flatMap(({ claims }) => claims)]),
      ]);
      if (!options.check && !hasErrors(findings)) {
        await this.write(changes, shared, completed, beforeWriting);
      }
      const notes = groupBy(
        results.flatMap(({ environment, notes }) => notes.map((text) => ({ text, environment }))),
        ({ text }) => text,
      );
      return {
        environments: this.selected.length,
        changes: changes
          .filter(({ path }) => options.check || !isStaged(path))
          .sort((left, right) => compareText(left.path, right.path)),
        findings,
        notes: Array.from(notes, ([text, sources]) => ({
          text,
          environments: sources.map(({ environment }) => environment),
        })),
      };
    });
  }

  /** A partial run adds the root if there is none, and otherwise leaves it alone. */
  private sharedFiles(): OutputFile[] {
    const files = this.project.applications.sharedFiles();
    if (this.isWhole || !this.argoCdListing.has(ROOT_FILE)) return files;
    const shards = this.argoCdListing.has(SHARDS_FILE) ? this.dist.read(SHARDS_FILE) : undefined;
    if (files.find(({ path }) => path === SHARDS_FILE)?.text !== shards) {
      throw new UsageError(
        `The shards in ${DIST}/${ARGO_CD_DIRECTORY} have to change, which touches every environment. Run synth on the whole fleet.`,
      );
    }
    return [];
  }

  private leftovers(shared: readonly OutputFile[]): Leftovers {
    if (!this.isWhole) return { changes: [], findings: [] };
    const { fleet, applications } = this.project;
    const names = new Set(fleet.environments.map(({ name }) => name));
    const others = [...this.top.keys()].filter((name) => !names.has(name));
    const listing: Listing = new Map(
      others.flatMap((name) => [...(name === ARGO_CD_DIRECTORY ? this.argoCdListing : this.dist.list(name))]),
    );
    return leftoversIn(this.dist, listing, [
      ...shared.map(({ path }) => path),
      ...Array.from(names, (name) => applications.pathOf(name)),
    ]);
  }

  private sizeFindings(results: readonly SynthResult[]): Finding[] {
    const { fleet, applications } = this.project;
    const rendered = new Map(results.map(({ environment, applicationBytes }) => [environment, applicationBytes]));
    return [...groupBy(fleet.environments, ({ name }) => posix.dirname(applications.pathOf(name)))].flatMap(
      ([directory, held]) =>
        directorySizeFinding(
          `${DIST}/${directory}`,
          sum(held, ({ name }) => rendered.get(name) ?? this.dist.sizeOf(applications.pathOf(name))),
        ).map((finding) => ({ ...finding, remedy: 'Raise argocd.shards.' })),
    );
  }

  /** An environment that this run leaves alone still holds its objects on a cluster that it shares. */
  private claimsLeftAlone(): Claim[] {
    if (this.isWhole) return [];
    const sharing = sharingEnvironments(this.project.fleet);
    const neighbours = new Set(
      [...new Set(this.selected.map(({ name }) => sharing.get(name)))].flatMap((group) => group ?? []),
    );
    for (const environment of this.selected) neighbours.delete(environment);
    return [...neighbours].flatMap((environment) => {
      const files = [...this.dist.list(environment.name)]
        .filter(([path, type]) => type === 'file' && posix.basename(path) === MANIFESTS)
        .map(([path]) => ({ path, objects: new ManifestFile(path, this.dist.read(path)).objects }));
      return claimsOf(
        environment,
        files,
        new Scopes(
          files.flatMap(({ objects }) => objects),
          environment.clusterScopedKinds,
        ),
      );
    });
  }

  /** Every file is staged before any is moved into place, so a full disk leaves dist as it was. */
  private async write(
    changes: readonly FileChange[],
    shared: readonly OutputFile[],
    lanes: Completed<unknown>,
    beforeWriting: () => Promise<void>,
  ): Promise<void> {
    const { dist } = this;
    const written = changes.filter(({ action }) => action !== 'removed').map(({ path }) => path);
    await beforeWriting();
    try {
      for (const { path, text } of shared) if (written.includes(path)) dist.stage(path, text);
      await lanes.finish();
      await beforeWriting();
    } catch (error) {
      for (const path of written) dist.unstage(path);
      throw error;
    }
    for (const path of written) dist.commit(path);
    for (const { path, action } of changes) if (action === 'removed') dist.remove(path);
  }
}

/** Renders and checks everything, and only then brings dist up to date. */
export async function synthProject(
  project: Project,
  options: SynthOptions & LaneOptions,
  typesChecked?: () => Promise<void>,
): Promise<SynthReport> {
  const lock: Lock | undefined = options.check ? undefined : await lockDist(project.root);
  try {
    return await new Run(project, options).run(async () => {
      await typesChecked?.();
      lock?.confirm();
    });
  } finally {
    await lock?.release();
  }
}
