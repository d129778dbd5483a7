import { serialize } from 'node:v8';
import type { Cache } from '../files/cache';
import { remember, walk } from '../model/collections';
import { FleetError } from '../model/error';
import { freeze, isFrozen, oncePerFrozen } from '../model/frozen';
import { sha256 } from '../model/hash';
import { annotationOf, describe, describePath, type KubeObject } from '../model/object';
import { isCrd, type Scopes } from '../model/scope';
import { holdsData, keepFromDeletion } from '../model/sync-options';
import { faultIn, writeYaml } from '../yaml/write';
import { writeYamlCached } from '../yaml/write-cached';
import { appliedServerSide, isTooLargeForClientSide, MAX_CLIENT_SIDE_BYTES } from './server-side';

/** An object, and its YAML. */
export interface Manifest {
  readonly object: KubeObject;
  readonly text: string;
}

/** Go writes `<`, `>` and `&` in six bytes, and nothing in more. */
const MAX_BYTES_PER_CHARACTER = 6;

const sharedManifests = new WeakMap<KubeObject, Manifest>();

/** A CRD has a shape of its own, so `writeYamlCached` would gain nothing. It holds no secret, so the cache may keep it. */
function crdText(crd: KubeObject, cache: Cache | undefined): string {
  // JSON would not tell null from NaN, which must be refused.
  return cache?.remember(['yaml', sha256([serialize(crd)])], () => writeYaml(crd)) ?? writeYaml(crd);
}

function sharedManifestOf(object: KubeObject, cache: Cache | undefined): Manifest {
  return remember(sharedManifests, object, () =>
    freeze({ object, text: isCrd(object) ? crdText(object, cache) : (writeYamlCached([object])[0] ?? '') }),
  );
}

export function manifestsOf(objects: readonly KubeObject[], cache?: Cache): Manifest[] {
  try {
    // Together, since that costs less. What clusters share is written only once.
    const texts = writeYamlCached(objects.filter((object) => !isFrozen(object))).values();
    return objects.map((object) =>
      isFrozen(object) ? sharedManifestOf(object, cache) : { object, text: texts.next().value ?? '' },
    );
  } catch (error) {
    for (const object of objects) {
      walk(object, (value, path) => {
        const fault = faultIn(value) ?? faultIn(path.at(-1));
        if (fault) throw new FleetError(`${describe(object)}: ${describePath(path)} ${fault}.`);
      });
    }
    throw error;
  }
}

const withoutNamespace = oncePerFrozen((object: KubeObject): KubeObject => {
  const { namespace: _, ...metadata } = object.metadata ?? {};
  return { ...object, metadata };
});

const kept = oncePerFrozen(keepFromDeletion);

function fitForArgoCd(rendered: KubeObject, scopes: Scopes): KubeObject {
  // cdk8s stamps a chart's namespace on everything, and so do some Helm charts.
  const isMisplaced = rendered.metadata?.namespace !== undefined && scopes.isNamespaced(rendered) === false;
  const object = isMisplaced ? withoutNamespace(rendered) : rendered;
  // Argo CD itself honours Helm's mark only when the whole Application is deleted.
  return holdsData(object) || annotationOf(object, 'helm.sh/resource-policy') === 'keep' ? kept(object) : object;
}

/** Turns what components have rendered into what is written, one for one. */
export function prepare(objects: readonly KubeObject[], scopes: Scopes, cache: Cache): Manifest[] {
  const fitted = objects.map((object) => fitForArgoCd(object, scopes));
  const sized = (object: KubeObject): KubeObject =>
    isTooLargeForClientSide(object) ? appliedServerSide(object) : object;
  // A shared object is measured once. Any other is measured only if its text is long enough to matter.
  return manifestsOf(
    fitted.map((object) => (isFrozen(object) ? sized(object) : object)),
    cache,
  ).map((manifest) =>
    isFrozen(manifest.object) || manifest.text.length * MAX_BYTES_PER_CHARACTER <= MAX_CLIENT_SIDE_BYTES
      ? manifest
      : (manifestsOf([sized(manifest.object)])[0] as Manifest),
  );
}
