/** What the user does to imported objects: `filter`, then `patches`, then `build`. */
import { JsonPatch } from 'cdk8s';
import picomatch from 'picomatch';
import { type Component, type Environment, factsOf } from '../fleet/fleet';
import type { ImportOptions, Patch } from '../fleet/imports';
import { remember, walk, withoutUndefined } from '../model/collections';
import { FleetError, messageOf } from '../model/error';
import { oncePerFrozen } from '../model/frozen';
import { describe, describePath, type KubeObject, nameOf } from '../model/object';
import { isCrd, Scopes } from '../model/scope';
import { listSome, quote } from '../model/text';
import { ComponentChart, type ComponentOutput } from './cdk8s';
import { withSafeHooks } from './hooks';
import { ImportedObject } from './imported-object';

const placers = new Map<string, (object: KubeObject) => KubeObject>();

/** Helm and kubectl do this when they install. Argo CD would use the Application's namespace, which no check could see. */
function inNamespace(objects: readonly KubeObject[], namespace: string): KubeObject[] {
  const scopes = new Scopes(objects);
  const place = remember(placers, namespace, () =>
    oncePerFrozen((object: KubeObject): KubeObject => ({ ...object, metadata: { ...object.metadata, namespace } })),
  );
  return objects.map((object) => (scopes.lacksNamespace(object) ? place(object) : object));
}

/** The objects that an import keeps, each in its namespace. */
export function selectObjects(
  objects: readonly KubeObject[],
  options: ImportOptions,
  environment: Environment,
): readonly KubeObject[] {
  const { filter, namespace = environment.namespace } = options;
  const placed = namespace === undefined ? objects : inNamespace(objects, namespace);
  return filter ? placed.filter((object) => filter(object, environment.cluster, factsOf(environment))) : placed;
}

function applyPatch(objects: readonly KubeObject[], { target, patch }: Patch, environment: Environment): KubeObject[] {
  const matchesName = picomatch(target.name ?? '**', { dot: true });
  const isOfKind = ({ kind }: KubeObject): boolean => kind === (target.kind ?? kind);
  const matches = (object: KubeObject): boolean =>
    isOfKind(object) &&
    matchesName(nameOf(object)) &&
    (target.namespace === undefined || target.namespace === object.metadata?.namespace);
  if (!objects.some(matches)) {
    const near = objects.some(isOfKind) ? objects.filter(isOfKind) : objects;
    throw new FleetError(
      `The patch for ${quote(target)} matches no object. There are: ${listSome(near.map(describe), 8)}.`,
    );
  }
  return objects.map((object) => {
    if (!matches(object)) return object;
    try {
      const copy = structuredClone(object);
      if (typeof patch !== 'function') return JsonPatch.apply(copy, ...patch);
      const returned: unknown = patch(copy, environment.cluster, factsOf(environment));
      if (returned instanceof Promise) throw new FleetError('it is an async function. Make it synchronous');
      // An assignment in an arrow function returns its value, so only a whole object replaces the copy.
      const isWhole =
        (returned as KubeObject | undefined)?.apiVersion === object.apiVersion &&
        (returned as KubeObject).kind === object.kind;
      return withoutUndefined(isWhole ? returned : copy);
    } catch (error) {
      // The library's message goes on to print the whole object.
      throw new FleetError(`A patch failed on ${describe(object)}: ${messageOf(error).split('\n')[0]}`, {
        cause: error,
      });
    }
  });
}

/** A CRD's bounds are floating-point numbers to the server too. */
const refuseInexactNumbers = oncePerFrozen((object: KubeObject): true => {
  walk(isCrd(object) ? undefined : object, (value, path) => {
    if (!Number.isInteger(value) || Number.isSafeInteger(value) || Math.abs(Number(value)) > 2 ** 63) return;
    throw new FleetError(
      `${describe(object)}: ${describePath(path)} is a whole number too large to be copied exactly. Patch it to a string, or to a smaller one.`,
    );
  });
  return true;
});

export function adjust(
  name: string,
  loaded: readonly KubeObject[],
  options: ImportOptions,
  environment: Environment,
): ComponentOutput {
  const { patches = [], build, namespace = environment.namespace } = options;
  const selected = selectObjects(loaded, options, environment);
  const patched = withSafeHooks(
    patches.reduce((objects, patch) => applyPatch(objects, patch, environment), selected),
    'imported',
  );
  patched.objects.forEach(refuseInexactNumbers);
  if (!build) return { ...patched, allowsEmpty: false };
  const component: Component = (chart, ...rest) => {
    for (const object of patched.objects) new ImportedObject(chart, object);
    return build(chart, ...rest);
  };
  const built = new ComponentChart(name, component, environment, namespace).build();
  return { ...built, notes: [...patched.notes, ...built.notes] };
}
