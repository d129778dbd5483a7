import { walk } from '../model/collections';
import { FleetError } from '../model/error';
import { SYNC_OPTIONS } from '../model/keys';
import { describe, describePath, type KubeObject } from '../model/object';
import type { Scopes } from '../model/scope';
import { holdsData, keepFromDeletion, withOptions } from '../model/sync-options';
import { faultIn } from '../yaml/write';
import { writeYamlCached } from '../yaml/write-cached';

/** An object, and its YAML. */
export interface Manifest {
  readonly object: KubeObject;
  readonly text: string;
}

/** Client-side apply copies the object into an annotation, as JSON, and annotations may hold 256 KiB in all. */
const MAX_CLIENT_SIDE_BYTES = 200_000;
/** Go writes `<`, `>` and `&` in six bytes, and nothing in more. */
const MAX_BYTES_PER_CHARACTER = 6;

export function manifestsOf(objects: readonly KubeObject[]): Manifest[] {
  try {
    return writeYamlCached(objects).map((text, index) => ({ object: objects[index] as KubeObject, text }));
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

function fitForArgoCd(rendered: KubeObject, scopes: Scopes): KubeObject {
  let object = rendered;
  // cdk8s stamps a chart's namespace on everything.
  if (object.metadata?.namespace !== undefined && scopes.isNamespaced(object) === false) {
    const { namespace: _, ...metadata } = object.metadata;
    object = { ...object, metadata };
  }
  return holdsData(object) ? keepFromDeletion(object) : object;
}

export function isTooLargeForClientSide(object: KubeObject): boolean {
  return Buffer.byteLength(JSON.stringify(object).replace(/[<>&]/g, '\\u003c')) > MAX_CLIENT_SIDE_BYTES;
}

function isLarge({ object, text }: Manifest): boolean {
  return text.length * MAX_BYTES_PER_CHARACTER > MAX_CLIENT_SIDE_BYTES && isTooLargeForClientSide(object);
}

/** Turns what components have rendered into what is written, one for one. */
export function prepare(objects: readonly KubeObject[], scopes: Scopes): Manifest[] {
  return manifestsOf(objects.map((object) => fitForArgoCd(object, scopes))).map((manifest) =>
    isLarge(manifest)
      ? (manifestsOf([withOptions(manifest.object, SYNC_OPTIONS, ['ServerSideApply=true'])])[0] as Manifest)
      : manifest,
  );
}
