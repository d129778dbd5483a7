import { posix } from 'node:path';
import type { Environment, Fleet } from '../fleet/fleet';
import { sortedUnique } from '../model/collections';
import { FleetError } from '../model/error';
import type { KubeObject } from '../model/object';
import { objectsIn } from '../model/object-file';
import { builtInKindOf } from '../model/scope';
import type { RenderedComponents } from '../release/build';
import { APPS_DIRECTORY, applicationsPath, isInShard, ROOT_FILE, SHARDS_FILE, shardCountOf } from '../release/layout';
import { manifestsOf } from '../release/manifest';
import type { StoredRelease } from '../release/read';
import { componentFilesOf } from '../release/release';
import { RenderedFile } from '../release/rendered-file';
import { hasClientSideObjects } from '../release/server-side';
import { application, argoName } from './application';
import { importSettingsOf } from './imports';
import { appProject, type Grant, grantsFor, namespacesIn } from './project';
import { retiredGrants } from './retired';
import { holderApplication, rootObjects } from './root';
import { type ArgoCd, argoCdOf } from './settings';

/** An environment, whole: its components and the Argo CD objects that deliver them. */
export interface RenderedRelease extends RenderedComponents {
  readonly applications: RenderedFile;
  /** The grants that its project keeps only for pruning. */
  readonly retired: readonly Grant[];
  /** The release before it, from which those come. */
  readonly stored?: StoredRelease;
}

const fileOf = (path: string, objects: readonly KubeObject[]): RenderedFile =>
  new RenderedFile(path, manifestsOf(objects));

/** The prefix keeps an environment called `default` from replacing Argo CD's own project. */
const projectName = (environment: string): string => argoName(`fleet-${environment}`);

/** Argo CD's own objects for a fleet. */
export class Applications {
  private readonly argoCd: ArgoCd;
  private readonly shardCount: number;

  constructor(private readonly fleet: Fleet) {
    this.argoCd = argoCdOf(fleet.repoUrl, fleet.argocd);
    this.shardCount = shardCountOf(fleet);
    this.checkNames();
  }

  pathOf(environment: string): string {
    return applicationsPath(environment, this.shardCount);
  }

  /** Adds the environment's project, and an Application for each component. `stored` is the release before this one. */
  complete(
    rendered: RenderedComponents,
    { cluster: { server } }: Environment,
    stored?: StoredRelease,
  ): RenderedRelease {
    const { environment, components, scopes, syncPolicies } = rendered;
    const project = projectName(environment);
    const all = objectsIn(componentFilesOf(rendered));
    const imports = importSettingsOf(rendered, all);
    const grants = [...grantsFor(all, scopes), ...[...imports.values()].flatMap((each) => each.grants)];
    const retired = stored ? retiredGrants(rendered, grants, stored) : [];
    const applications = Array.from(components, ([component, files]) => {
      const objects = objectsIn(files);
      const placed = objects.filter((object) => scopes.isNamespaced(object) !== false);
      // An object that names no namespace goes to the Application's.
      const own = placed.some(({ metadata }) => !metadata?.namespace) ? 'default' : placed[0]?.metadata?.namespace;
      return application(
        { ...this.argoCd, syncPolicy: syncPolicies.get(component) ?? {} },
        {
          name: argoName(environment, component),
          project,
          directory: `${environment}/${component}`,
          server,
          createsNamespace: imports.get(component)?.createsNamespace,
          namespace: imports.get(component)?.namespace ?? own ?? namespacesIn([...grants, ...retired])[0],
          isEmpty: objects.length === 0,
          awaitsCrds: objects.some((object) => !builtInKindOf(object)),
          hasClientSideObjects: hasClientSideObjects(objects),
        },
      );
    });
    const objects = [appProject(this.argoCd, { name: project, server, grants, retired }), ...applications];
    return { ...rendered, applications: fileOf(this.pathOf(environment), objects), retired, stored };
  }

  rootFile(): RenderedFile {
    return fileOf(ROOT_FILE, rootObjects(this.argoCd, APPS_DIRECTORY));
  }

  /**
   * The files that belong to no environment. A shard that dist has, and that no environment is in any
   * more, stays as an empty one: removing it would leave the Applications that it holds running.
   */
  sharedFiles(earlierPaths: Iterable<string> = []): RenderedFile[] {
    const shardsAmong = (paths: Iterable<string>): string[] =>
      sortedUnique([...paths].filter(isInShard).map((path) => posix.dirname(path)));
    const used = shardsAmong(this.fleet.environments.map(({ name }) => this.pathOf(name)));
    const emptied = shardsAmong(earlierPaths).filter((directory) => !used.includes(directory));
    const shards = [...used, ...emptied].sort().map((directory) => {
      const name = argoName(this.argoCd.rootName, 'shard', posix.basename(directory));
      return holderApplication(this.argoCd, name, directory, emptied.includes(directory));
    });
    return [
      this.rootFile(),
      ...(shards.length > 0 ? [fileOf(SHARDS_FILE, shards)] : []),
      // Git stores no empty folder, and Argo CD takes a missing one for an error.
      ...emptied.map((directory) => fileOf(`${directory}/_empty.yaml`, [])),
    ];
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
