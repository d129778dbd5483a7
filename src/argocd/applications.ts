import { posix } from 'node:path';
import type { Environment, Fleet } from '../fleet/fleet';
import { gather, merged, sortedUnique, withValueAt } from '../model/collections';
import { FleetError } from '../model/error';
import { type KubeObject, specOf } from '../model/object';
import { objectsIn } from '../model/object-file';
import { builtInKindOf } from '../model/scope';
import type { RenderedComponents } from '../release/build';
import { applicationsPath, isInShard, ROOT_FILE, SHARDS_FILE, shardCountOf } from '../release/layout';
import { manifestsOf } from '../release/manifest';
import type { StoredRelease } from '../release/read';
import { componentFilesOf } from '../release/release';
import { RenderedFile } from '../release/rendered-file';
import { hasClientSideObjects } from '../release/server-side';
import { application, argoName } from './application';
import { customized } from './customize';
import { dependsOnOthers } from './dependencies';
import { importSettingsOf } from './imports';
import { mergeProjects, mergeSettings } from './merge';
import { appProject, type Grant, grantsFor, namespacesIn } from './project';
import { retiredGrants } from './retired';
import { holderApplication, rootObjects } from './root';
import { type ArgoCd, argoCdOf } from './settings';

/** An environment, whole: its components and the Argo CD objects that deliver them. */
export interface RenderedRelease extends RenderedComponents {
  readonly applications: RenderedFile;
  readonly grantsByComponent: ReadonlyMap<string, readonly Grant[]>;
  /** The grants that its project keeps only for pruning. */
  readonly retired: readonly Grant[];
  /** The release before it, from which those come. */
  readonly stored?: StoredRelease;
}

const fileOf = (path: string, objects: readonly KubeObject[]): RenderedFile =>
  new RenderedFile(path, manifestsOf(objects));

/** The prefix keeps an environment called `default` from replacing Argo CD's own project. */
const projectName = (environment: string): string => argoName(`fleet-${environment}`);

const FREE_TEXT_SETTINGS = ['annotations', 'customize', 'ignoreDifferences', 'labels', 'project'];
const addsFreeText = (level: object | undefined): boolean =>
  FREE_TEXT_SETTINGS.some((setting) => level && setting in level);

/** Argo CD's own objects for a fleet. */
export class Applications {
  private readonly argoCd: ArgoCd;
  private readonly shardCount: number;
  private readonly paths: ReadonlyMap<string, string>;

  constructor(private readonly fleet: Fleet) {
    this.argoCd = argoCdOf(fleet.repoUrl, fleet.argocd);
    this.shardCount = shardCountOf(fleet);
    // Hashing costs far less in one go.
    this.paths = new Map(fleet.environments.map(({ name }) => [name, applicationsPath(name, this.shardCount)]));
    this.checkNames();
  }

  pathOf(environment: string): string {
    return this.paths.get(environment) ?? applicationsPath(environment, this.shardCount);
  }

  /** Adds the environment's project, and an Application for each component. `stored` is the release before this one. */
  complete(
    rendered: RenderedComponents,
    { cluster: { server }, argocd }: Environment,
    stored?: StoredRelease,
  ): RenderedRelease {
    const { environment, components, scopes, built } = rendered;
    const outer = [this.fleet.argocd, argocd];
    const project = projectName(environment);
    const destination = argocd?.destination ?? { server };
    const imports = importSettingsOf(rendered, objectsIn(componentFilesOf(rendered)));
    const grantsByComponent = new Map(
      Array.from(components, ([name, files]) => [
        name,
        [...grantsFor(objectsIn(files), scopes), ...(imports.get(name)?.grants ?? [])],
      ]),
    );
    const grants = gather(grantsByComponent.values(), (own) => own);
    const retired = stored ? retiredGrants(rendered, grants, stored) : [];
    const applications = built.map(({ component: { name: component, argocd: own } }) => {
      const objects = objectsIn(components.get(component) ?? []);
      const { namespace, createsNamespace } = imports.get(component) ?? {};
      const placed = objects.filter((object) => scopes.isNamespaced(object) !== false);
      // An object that names no namespace goes to the Application's.
      const first = placed.some(({ metadata }) => !metadata?.namespace) ? 'default' : placed[0]?.metadata?.namespace;
      const object = application(this.argoCd, mergeSettings([...outer, own]), {
        name: argoName(environment, component),
        project,
        directory: `${environment}/${component}`,
        destination,
        namespace: namespace ?? first ?? namespacesIn([...grants, ...retired])[0],
        createsNamespace,
        isEmpty: objects.length === 0,
        hasCustomResources: objects.some((each) => !builtInKindOf(each)),
        dependsOnOthers: dependsOnOthers(objects, scopes, createsNamespace ? namespace : undefined),
        hasClientSideObjects: hasClientSideObjects(objects),
      });
      return customized(object, [...outer, own], { environment, component });
    });
    const settings = mergeProjects(outer.map((level) => level?.project));
    const own = customized(
      appProject(this.argoCd, { name: project, server, destination, settings, grants, retired }),
      outer,
      { environment },
    );
    return merged(rendered, {
      applications: this.fileOf(environment, [own, ...applications]),
      hasStockApplications: ![...outer, ...built.map(({ component }) => component.argocd)].some(addsFreeText),
      grantsByComponent,
      retired,
      stored,
    });
  }

  /** An environment's project and Applications, as its file in dist. */
  fileOf(environment: string, objects: readonly KubeObject[]): RenderedFile {
    return fileOf(this.pathOf(environment), objects);
  }

  /** Applications from dist, for a root that now has another namespace, repository or path. Nothing else in them changes. */
  readdressed(objects: readonly KubeObject[]): KubeObject[] {
    const { namespace, repoUrl, distPath } = this.argoCd;
    return objects.map((each) => {
      const object = withValueAt(each, ['metadata', 'namespace'], namespace);
      const { source, sourceRepos = [] } = specOf<{ source: { path: string }; sourceRepos: string[] }>(object);
      if (!source) return withValueAt(object, ['spec', 'sourceRepos'], [repoUrl, ...sourceRepos.slice(1)]);
      const path = posix.join(distPath, ...source.path.split('/').slice(-2));
      return withValueAt(object, ['spec', 'source'], { ...source, repoURL: repoUrl, path });
    });
  }

  rootFile(): RenderedFile {
    return this.sharedFile(ROOT_FILE, rootObjects(this.argoCd, this.fleet.argocd));
  }

  /**
   * The files that belong to no environment, for a dist that holds `environments`. A shard that dist has, and that no
   * environment is in any more, stays as an empty one: removing it would leave the Applications that it holds running.
   */
  sharedFiles(environments: readonly string[], earlierPaths: Iterable<string> = []): RenderedFile[] {
    const shardsAmong = (paths: Iterable<string>): string[] =>
      sortedUnique([...paths].filter(isInShard).map((path) => posix.dirname(path)));
    const used = shardsAmong(environments.map((name) => this.pathOf(name)));
    const emptied = shardsAmong(earlierPaths).filter((directory) => !used.includes(directory));
    const shards = [...used, ...emptied].sort().map((directory) => {
      const name = argoName(this.argoCd.rootName, 'shard', posix.basename(directory));
      return holderApplication(this.argoCd, this.fleet.argocd, {
        name,
        directory,
        isEmpty: emptied.includes(directory),
      });
    });
    return [
      this.rootFile(),
      ...(shards.length > 0 ? [this.sharedFile(SHARDS_FILE, shards)] : []),
      // Git stores no empty folder, and Argo CD takes a missing one for an error.
      ...emptied.map((directory) => fileOf(`${directory}/_empty.yaml`, [])),
    ];
  }

  private sharedFile(path: string, objects: readonly KubeObject[]): RenderedFile {
    return fileOf(
      path,
      objects.map((object) => customized(object, [this.fleet.argocd], {})),
    );
  }

  /** All of them live in one namespace. */
  private checkNames(): void {
    const root = 'argocd.rootName';
    const owners = new Map([
      [`AppProject ${this.argoCd.rootName}`, root],
      [`Application ${this.argoCd.rootName}`, root],
    ]);
    const claim = (name: string, owner: string): void => {
      const other = owners.get(name);
      if (other)
        throw new FleetError(`duplicate-object: ${owner} and ${other} would both render ${name}. Rename one of them.`);
      owners.set(name, owner);
    };
    for (const { name, components } of this.fleet.environments) {
      claim(`AppProject ${projectName(name)}`, `environment ${name}`);
      for (const component of Object.keys(components))
        claim(`Application ${argoName(name, component)}`, `${name}/${component}`);
    }
  }
}
