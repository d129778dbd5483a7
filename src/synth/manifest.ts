import { isRecord } from '../model/collections';
import { FleetError } from '../model/error';
import { SYNC_OPTIONS } from '../model/keys';
import { describe, describePath, type FieldPath, type KubeObject } from '../model/object';
import type { Scopes } from '../model/scope';
import { holdsData, keepFromDeletion, withOptions } from '../model/sync-options';
import { revealAwkwardKeys } from './awkward-keys';

/** An object as it will be written. Equal JSON means equal YAML. */
export interface Manifest {
  readonly object: KubeObject;
  readonly json: string;
}

/** Client-side apply copies the object into an annotation, and annotations may hold 256 KiB in all. */
const MAX_CLIENT_SIDE_BYTES = 200_000;

/** What JSON makes of the values that need a second look: NaN and Infinity, half characters, and disguised keys. */
const NEEDS_CARE = /[:,[]null|\\u(?:d|0000)/;

function refuseUnwritable(object: KubeObject, value: unknown, path: FieldPath): void {
  const isBadNumber = typeof value === 'number' && !Number.isFinite(value);
  if (isBadNumber || [value, path.at(-1)].some((text) => typeof text === 'string' && /\p{Surrogate}/u.test(text))) {
    const fault = isBadNumber
      ? `is ${value}, which Kubernetes cannot read. Give a finite number`
      : 'holds half of a Unicode character. Use base64 for binary data';
    throw new FleetError(`${describe(object)}: ${describePath(path)} ${fault}.`);
  }
  const children = Array.isArray(value) ? value.entries() : Object.entries(isRecord(value) ? value : {});
  for (const [step, child] of children) refuseUnwritable(object, child, [...path, step]);
}

export function manifestOf(object: KubeObject): Manifest {
  const json = JSON.stringify(object);
  if (!NEEDS_CARE.test(json)) return { object, json };
  refuseUnwritable(object, object, []);
  const revealed = revealAwkwardKeys(json);
  return { object: JSON.parse(revealed), json: revealed };
}

/** Makes an object of a component fit for Argo CD. */
export function prepare(rendered: KubeObject, scopes: Scopes): Manifest {
  let object = rendered;
  // cdk8s stamps a chart's namespace on everything.
  if (object.metadata?.namespace !== undefined && scopes.isNamespaced(object) === false) {
    const { namespace: _, ...metadata } = object.metadata;
    object = { ...object, metadata };
  }
  if (holdsData(object)) object = keepFromDeletion(object);
  const manifest = manifestOf(object);
  // Go escapes these characters in the annotation, at six bytes each.
  const isLarge =
    manifest.json.length * 6 > MAX_CLIENT_SIDE_BYTES &&
    Buffer.byteLength(manifest.json.replace(/[<>&]/g, '\\u003c')) > MAX_CLIENT_SIDE_BYTES;
  return isLarge ? manifestOf(withOptions(manifest.object, SYNC_OPTIONS, ['ServerSideApply=true'])) : manifest;
}
