import { Applications, type RenderedRelease } from '../argocd/applications';
import { type Finding, leavesObjectsOut, type Rule } from '../checks/rule';
import { applyWaivers } from '../checks/waivers';
import { Cache } from '../files/cache';
import { PackedCache } from '../files/packed-cache';
import { type Bundle, evaluate } from '../fleet/evaluate';
import { componentsOf, type Environment, type Fleet, waiversOf } from '../fleet/fleet';
import { selectNames } from '../fleet/select';
import { Inventory } from '../inventory/read';
import { mergeFacts, serverKeyOf } from '../model/cluster';
import { groupBy, merged, remember, sortedUnique } from '../model/collections';
import { FleetError } from '../model/error';
import { renderComponents } from '../release/build';
import type { StoredRelease } from '../release/read';
import type { Release } from '../release/release';
import { buildComponents } from '../sources/build';
import { ImportedFiles } from '../sources/files';
import { finishNow, type Steps } from '../sources/steps';
import { argoCdFindings, type ClusterSettings } from './analyse';

/** All that another thread needs to open the same project. */
export interface ProjectSource {
  /** The folder that holds dist. */
  readonly root: string;
  /** Absent when a program hands over the fleet itself, which then stays on one thread. */
  readonly bundle?: Bundle;
  /** Replaces every environment's. */
  readonly inventory?: string;
  /** Absent if nothing is to be kept between runs. */
  readonly cacheFolder?: string;
}

/** Clusters often share one. Keeping all would grow with the fleet. */
const MAX_INVENTORIES_KEPT = 8;

/** A fleet in its folder. Each thread has its own. */
export class Project {
  readonly applications: Applications;
  /** Environments' names, by the key of their server. */
  readonly clusters: ReadonlyMap<string, readonly string[]>;
  /** The built-in rules' findings, for each state of a cluster. */
  readonly cachedFindings: PackedCache;
  private readonly environments: ReadonlyMap<string, Environment>;
  private readonly inventories = new Map<string, Inventory>();

  constructor(
    readonly source: ProjectSource,
    readonly fleet: Fleet,
    readonly imported = new ImportedFiles(source.root, new Cache(source.cacheFolder)),
  ) {
    this.applications = new Applications(fleet);
    this.cachedFindings = new PackedCache(imported.cache);
    this.environments = new Map(fleet.environments.map((environment) => [environment.name, environment]));
    this.clusters = groupBy(this.environments.keys(), (name) => this.serverOf(name));
  }

  /** With its source run again, as far as it has one. */
  reloaded(): Project {
    return this.source.bundle ? new Project(this.source, evaluate(this.source.bundle) as Fleet, this.imported) : this;
  }

  has(name: string): boolean {
    return this.environments.has(name);
  }

  environment(name: string): Environment {
    const environment = this.environments.get(name);
    if (environment) return environment;
    throw new FleetError(
      `Environment ${name} was gone when the fleet was loaded again. Its source must give the same fleet each time.`,
    );
  }

  serverOf(name: string): string {
    return serverKeyOf(this.environment(name).cluster.server);
  }

  /** The names that match any of the globs, or all when there is none. */
  select(globs: readonly string[] = []): string[] {
    return selectNames([...this.environments.keys()], globs);
  }

  /** The environments on each server that one of these is on. */
  clustersOf(names: readonly string[]): (readonly string[])[] {
    return Array.from(new Set(names.map((name) => this.serverOf(name))), (server) => this.clusters.get(server) ?? []);
  }

  /** `stored` is what dist held of it before. */
  *steps(name: string, stored?: StoredRelease): Steps<RenderedRelease> {
    const environment = this.environment(name);
    const built = yield* buildComponents(environment, this.imported);
    return this.applications.complete(
      renderComponents(this.fleet, environment, built, this.imported.cache),
      environment,
      stored,
    );
  }

  /** Blocks while Helm or Kustomize runs. */
  render(name: string, stored?: StoredRelease): RenderedRelease {
    return finishNow(this.steps(name, stored), this.imported.programs);
  }

  /** Whether any component needs a program run. */
  get runsPrograms(): boolean {
    return this.fleet.environments.some((each) =>
      componentsOf(each).some(({ source }) => typeof source !== 'function' && source.type !== 'manifests'),
    );
  }

  /** What these environments say about the cluster that they share. */
  settingsOf(names: readonly string[]): ClusterSettings {
    const { inventories, ...declared } = this.declaredBy(names);
    return merged(declared, {
      inventory: inventories.map((path) => this.inventoryAt(path).file),
      promisesOf: (name?: string) => this.environments.get(name ?? '')?.survives,
      rulesOf: (name?: string) => this.rulesOf(name),
    });
  }

  /** All of a server's settings that the built-in rules read, as plain data. No inventory is parsed for it. */
  describeSettingsOf(server: string, releases: readonly Release[]): object {
    const { inventories, ...declared } = this.declaredBy(this.clusters.get(server) ?? []);
    return merged(declared, {
      inventories: inventories.map((path) => [path, this.inventoryAt(path).digest]),
      promises: releases.map(({ environment }) => this.environments.get(environment ?? '')?.survives),
    });
  }

  rulesOf(name: string | undefined): Rule[] {
    return [...(this.fleet.rules ?? []), ...(this.environments.get(name ?? '')?.rules ?? [])];
  }

  /** About the root and the shards. */
  sharedFindings(): Finding[] {
    return this.fleet.argocd?.customize ? argoCdFindings(this.applications.sharedFiles(this.select())) : [];
  }

  /** Applies the waivers of the fleet, its environments and their components, to a run that covered `checked`. */
  waive(findings: readonly Finding[], checked: Iterable<string>): Finding[] {
    const whole = new Set(checked);
    for (const finding of findings.filter(leavesObjectsOut))
      for (const name of finding.environments ?? []) whole.delete(name);
    const isComplete = this.fleet.environments.every(({ name }) => whole.has(name));
    return applyWaivers(findings, waiversOf(this.fleet), (name) => (name === undefined ? isComplete : whole.has(name)));
  }

  private declaredBy(
    names: readonly string[],
  ): Pick<ClusterSettings, 'facts' | 'clusterScopedKinds'> & { inventories: string[] } {
    const environments = names.toSorted().map((name) => this.environment(name));
    return {
      facts: mergeFacts(environments.map(({ cluster }) => cluster)),
      clusterScopedKinds: environments.flatMap(({ clusterScopedKinds }) => clusterScopedKinds ?? []),
      inventories: sortedUnique(environments.flatMap(({ inventory }) => this.source.inventory ?? inventory ?? [])),
    };
  }

  private inventoryAt(path: string): Inventory {
    if (!this.inventories.has(path) && this.inventories.size >= MAX_INVENTORIES_KEPT) this.inventories.clear();
    return remember(this.inventories, path, () => new Inventory(this.source.root, path));
  }
}
