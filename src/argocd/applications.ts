import { posix } from 'node:path';
import type { Fleet } from '../fleet/fleet';
import { sortedUnique } from '../model/collections';
import { FleetError } from '../model/error';
import type { KubeObject } from '../model/object';
import { builtInKindOf } from '../model/scope';
import type { RenderedEnvironment } from '../release/build';
import { APPS_DIRECTORY, applicationsPath, ROOT_FILE, SHARDS_FILE, shardCountOf } from '../release/layout';
import { manifestsOf } from '../release/manifest';
import { type OutputFile, outputFile } from '../release/rendered-file';
import { hasClientSideObjects } from '../release/server-side';
import { application, argoName } from './application';
import { appProject, type Grant, grantsFor, namespacesIn } from './project';
import { holderApplication, rootObjects } from './root';
import { type ArgoCd, argoCdOf } from './settings';

const fileOf = (path: string, objects: readonly KubeObject[]): OutputFile => outputFile(path, manifestsOf(objects));

/** The prefix keeps an environment called `default` from replacing Argo CD's own project. */
const projectName = (environment: string): string => argoName(`fleet-${environment}`);

/** Argo CD's own objects for a fleet. */
export class Applications {
  private readonly argoCd: ArgoCd;
  private readonly shardCount: number;

  constructor(private readonly fleet: Fleet) {
    this.argoCd = argoCdOf(fleet.repoUrl, fleet.argocd);
    this.shardCount = shardCountOf(fleet);
  }

  pathOf(environment: string): string {
    return applicationsPath(environment, this.shardCount);
  }

  /** The environment's project, then an Application for each component. */
  fileFor(
    { environment, components, objects, scopes }: RenderedEnvironment,
    retired: readonly Grant[] = [],
  ): OutputFile {
    const { server } = environment.cluster;
    const project = projectName(environment.name);
    const grants = grantsFor(objects, scopes);
    const applications = Array.from(components, ([component, file]) => {
      const placed = file.objects.filter((object) => scopes.isNamespaced(object) !== false);
      // An object that names no namespace goes to the Application's.
      const own = placed.some(({ metadata }) => !metadata?.namespace) ? 'default' : placed[0]?.metadata?.namespace;
      return application(this.argoCd, {
        name: argoName(environment.name, component),
        project,
        directory: posix.dirname(file.path),
        server,
        namespace: own ?? namespacesIn([...grants, ...retired])[0],
        isEmpty: file.objects.length === 0,
        awaitsCrds: file.objects.some((object) => !builtInKindOf(object)),
        hasClientSideObjects: hasClientSideObjects(file.objects),
      });
    });
    return fileOf(this.pathOf(environment.name), [
      appProject(this.argoCd, { name: project, server, grants, retired }),
      ...applications,
    ]);
  }

  /** The files that belong to no environment. */
  sharedFiles(): OutputFile[] {
    this.checkNames();
    const root = fileOf(ROOT_FILE, rootObjects(this.argoCd, APPS_DIRECTORY));
    if (this.shardCount === 0) return [root];
    const directories = sortedUnique(this.fleet.environments.map(({ name }) => posix.dirname(this.pathOf(name))));
    const shards = directories.map((directory) =>
      holderApplication(this.argoCd, argoName(this.argoCd.rootName, 'shard', posix.basename(directory)), directory),
    );
    return [root, fileOf(SHARDS_FILE, shards)];
  }

  /** All of them live in one namespace. */
  checkNames(): void {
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
