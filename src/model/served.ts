/** Which releases of Kubernetes serve which of its own kinds and fields. Versions are minor versions. */
import { groupOf, type TypeMeta } from './object';
import generated from './served.generated.json';

export const OLDEST_MINOR: number = generated.oldest;
export const NEWEST_MINOR: number = generated.newest;

/** An end that the table does not reach is infinite. */
export interface Releases {
  readonly first: number;
  readonly last: number;
}

export interface ServedKind extends TypeMeta {
  readonly exists: Releases;
  /** Absent if it always needs a flag of the API server. */
  readonly byDefault?: Releases;
}

function releasesOf([first = 0, last = 0]: readonly number[]): Releases {
  return { first: first === OLDEST_MINOR ? -Infinity : first, last: last === NEWEST_MINOR ? Infinity : last };
}

export const SERVED_KINDS: readonly ServedKind[] = Object.entries<{ exists: number[]; byDefault?: number[] }>(
  generated.kinds,
).map(([key, { exists, byDefault }]) => {
  const [apiVersion = '', kind = ''] = key.split(' ');
  return { apiVersion, kind, exists: releasesOf(exists), byDefault: byDefault && releasesOf(byDefault) };
});

export const BUILT_IN_GROUPS: ReadonlySet<string> = new Set(SERVED_KINDS.map(groupOf));

/** By schema, the fields that came later than the schema did, and when. */
export const FIELDS_SINCE: Readonly<Record<string, Readonly<Record<string, number>>>> = generated.fields;

export function includesMinor(releases: Releases | undefined, minor: number): boolean {
  return releases !== undefined && releases.first <= minor && minor <= releases.last;
}
