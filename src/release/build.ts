import type { Origins } from '../checks/rule';
import type { Environment, Fleet } from '../fleet/fleet';
import { remember } from '../model/collections';
import type { KubeObject } from '../model/object';
import { Scopes } from '../model/scope';
import { buildComponent } from '../sources/cdk8s';
import { lineOf } from '../yaml/locate';
import { documentsOf, type Piece } from '../yaml/split';
import { DIST, manifestsPath } from './layout';
import { isTooLargeForClientSide, prepare } from './manifest';
import { type OutputFile, outputFile } from './rendered-file';
import { fitForServerSideApply } from './server-side';

export interface RenderedEnvironment {
  readonly environment: Environment;
  /** By component name, in the order of the names. */
  readonly components: ReadonlyMap<string, OutputFile>;
  readonly objects: readonly KubeObject[];
  readonly scopes: Scopes;
  readonly notes: readonly string[];
}

export function renderEnvironment(environment: Environment, { argocd }: Fleet): RenderedEnvironment {
  const built = Object.entries(environment.components)
    .map(([name, component]) => buildComponent(name, component, environment))
    .sort((left, right) => (left.name < right.name ? -1 : 1));
  const rendered = built.flatMap(({ objects }) =>
    argocd?.syncPolicy?.serverSideApply ? fitForServerSideApply(objects, isTooLargeForClientSide) : objects,
  );
  const scopes = new Scopes(rendered, environment.clusterScopedKinds);
  const manifests = prepare(rendered, scopes);
  const objects = manifests.map(({ object }) => object);
  const components = new Map(
    built.map(({ name, objects: own }) => [
      name,
      outputFile(manifestsPath(environment.name, name), manifests.splice(0, own.length)),
    ]),
  );
  return { environment, components, objects, scopes, notes: built.flatMap(({ notes }) => notes) };
}

/** Points findings at the lines that the objects have, or would have, in dist. */
export function originsIn(files: Iterable<OutputFile>): Origins {
  const fileOf = new Map<KubeObject, OutputFile>();
  for (const file of files) for (const object of file.objects) fileOf.set(object, file);
  const pieces = new Map<OutputFile, Map<KubeObject | undefined, Piece>>();
  return {
    isRendered: (object) => fileOf.has(object),
    fileOf: (object) => (fileOf.has(object) ? `${DIST}/${fileOf.get(object)?.path}` : undefined),
    lineOf(object, field) {
      const file = fileOf.get(object);
      const piece =
        file &&
        remember(
          pieces,
          file,
          () => new Map(documentsOf(file.text).map((each, index) => [file.objects[index], each])),
        ).get(object);
      return piece && lineOf(piece, field);
    },
  };
}
