import { type ApiObject, App, Chart } from 'cdk8s';
import type { Component, Environment } from '../fleet/fleet';
import { FleetError } from '../model/error';
import { NOTE_METADATA, SYNC_WAVE } from '../model/keys';
import { annotationOf, itemsOf, type KubeObject, withAnnotations } from '../model/object';
import { FirstResolver } from './resolver';
import { apiObjectsAmong, wavesOf } from './waves';

export interface BuiltComponent {
  readonly name: string;
  readonly objects: readonly KubeObject[];
  /** What its constructs want the user to know. */
  readonly notes: readonly string[];
}

/** Runs one component in an App of its own. `App.synth` is not used: it validates the whole App again for each chart. */
export function buildComponent(
  name: string,
  component: Component,
  { name: environment, cluster, namespace }: Environment,
): BuiltComponent {
  const resolver = new FirstResolver();
  const app = new App({ resolvers: [resolver] });
  const stockResolvers = app.resolvers.length;
  // The environment's name stays out of the path, so the names that cdk8s derives from it are alike everywhere.
  const returned: unknown = component(new Chart(app, name, { namespace }), cluster, { name: environment, namespace });
  if (returned instanceof Promise) {
    returned.catch(() => {});
    throw new FleetError(
      `${name} is an async function, so what it adds after an await would be lost. Make it synchronous.`,
    );
  }

  resolver.skipsPlainData = app.resolvers.length === stockResolvers;
  const constructs = app.node.findAll();
  const complaints = constructs.flatMap(({ node }) => node.validate().map((complaint) => `${node.path}: ${complaint}`));
  if (complaints.length > 0) throw new FleetError(complaints.join('\n'));
  const manifests = new Map<ApiObject, KubeObject>(
    apiObjectsAmong(constructs).map((object) => [object, resolver.reveal(object.toJson())]),
  );
  const waves = wavesOf(constructs, (object) => annotationOf(manifests.get(object) as KubeObject, SYNC_WAVE));
  const objects = [...manifests].flatMap(([object, manifest]) => {
    const wave = waves.get(object);
    const items = (itemsOf(manifest) ?? [manifest]) as KubeObject[];
    return wave === undefined ? items : items.map((item) => withAnnotations(item, { [SYNC_WAVE]: String(wave) }));
  });
  const notes = constructs.flatMap(({ node }) =>
    node.metadata.filter(({ type }) => type === NOTE_METADATA).map(({ data }) => `${name}: ${data}`),
  );
  return { name, objects, notes };
}
