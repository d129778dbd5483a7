/**
 * Argo CD compares an object that it applies server-side with a prediction, which lacks what the server adds
 * inside lists. Such an object would stay OutOfSync. Its cure, the server-side diff, loses refused changes.
 */
import { isRecord, valueAt } from '../model/collections';
import { oncePerFrozen } from '../model/frozen';
import { SYNC_OPTIONS } from '../model/keys';
import type { KubeObject } from '../model/object';
import { builtInKindOf } from '../model/scope';
import { isAppliedServerSide, withOptions } from '../model/sync-options';

/** Client-side apply copies the object into an annotation, as JSON, and annotations may hold 256 KiB in all. */
export const MAX_CLIENT_SIDE_BYTES = 200_000;

export const isTooLargeForClientSide = oncePerFrozen(
  (object: KubeObject): boolean =>
    Buffer.byteLength(JSON.stringify(object).replace(/[<>&]/g, '\\u003c')) > MAX_CLIENT_SIDE_BYTES,
);

export const appliedServerSide = oncePerFrozen((object: KubeObject) =>
  withOptions(object, SYNC_OPTIONS, ['ServerSideApply=true']),
);
const appliedClientSide = oncePerFrozen((object: KubeObject) =>
  withOptions(object, SYNC_OPTIONS, ['ServerSideApply=false']),
);

function holdsListOfMaps(value: unknown): boolean {
  if (Array.isArray(value)) return value.some((item) => typeof item === 'object');
  return isRecord(value) && Object.values(value).some(holdsListOfMaps);
}

/** The server completes claim templates, and a CRD may give list items defaults. A client-side diff overlooks both. */
function mayGainDefaults(object: KubeObject): boolean {
  return builtInKindOf(object)
    ? valueAt(object, ['spec', 'volumeClaimTemplates', 0]) !== undefined
    : holdsListOfMaps({ ...object, metadata: undefined });
}

/** One component's objects, so that each reaches Synced under `syncPolicy.serverSideApply`. */
export function fitForServerSideApply(objects: readonly KubeObject[]): KubeObject[] {
  const fitted = objects.map((object) =>
    mayGainDefaults(object) && !isTooLargeForClientSide(object) ? appliedClientSide(object) : object,
  );
  // The Application's own option would also decide how every object is compared.
  return hasClientSideObjects(fitted) ? fitted.map(appliedServerSide) : fitted;
}

export function hasClientSideObjects(objects: readonly KubeObject[]): boolean {
  return objects.some((object) => !isAppliedServerSide(object, true));
}
