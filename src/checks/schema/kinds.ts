import { closest, distance } from 'fastest-levenshtein';
import { groupBy } from '../../model/collections';
import { groupOf, type KubeObject } from '../../model/object';
import { BUILT_IN_KINDS, builtInKindOf, SCHEMA_VERSION } from '../../model/scope';
import type { Violation } from '../rule';
import { REMOVED_VERSIONS } from './built-in';

/** With no word on the cluster's version, it is taken to be at least this. */
const OLDEST_PLAUSIBLE_MINOR = 22;
const BY_GROUP = groupBy(BUILT_IN_KINDS, (known) => groupOf(known));

/** The known name that `name` looks like a slip for. */
export function likelyMeant(name: string, known: readonly string[]): string | undefined {
  const lowered = known.map((candidate) => candidate.toLowerCase());
  const given = name.toLowerCase();
  const lettersOf = (word: string): string => [...word].sort().join('');
  // Two letters that have changed places are two edits, and one slip.
  const swapped = lowered.find(
    (word) => word.length === given.length && distance(given, word) <= 2 && lettersOf(word) === lettersOf(given),
  );
  const nearest = swapped ?? (lowered.length > 0 ? closest(given, lowered) : '');
  return swapped || distance(given, nearest) <= (name.length > 5 ? 2 : 1) ? known[lowered.indexOf(nearest)] : undefined;
}

/** What is wrong with the kind or the version of an object in one of Kubernetes' own groups. */
export function kindViolation(object: KubeObject, minor: number | undefined): Violation | undefined {
  const { apiVersion, kind } = object;
  if (builtInKindOf(object)) return undefined;
  const field = ['apiVersion'];
  const [removedIn, successor] =
    REMOVED_VERSIONS.get(apiVersion) ?? REMOVED_VERSIONS.get(`${apiVersion} ${kind}`) ?? [];
  if (removedIn !== undefined) {
    if (minor !== undefined && minor < removedIn) return undefined;
    const isSure = minor !== undefined || removedIn <= OLDEST_PLAUSIBLE_MINOR;
    return {
      severity: isSure ? 'error' : 'warning',
      object,
      field,
      message: `${apiVersion} is not served from Kubernetes 1.${removedIn} on.`,
      remedy: `Use ${successor}.`,
    };
  }
  const siblings = BY_GROUP.get(groupOf(object));
  // Alpha and beta versions depend on the server's flags.
  if (!siblings || (groupOf(object) !== '' && /(?:alpha|beta)\d+$/.test(apiVersion))) return undefined;
  if (apiVersion === 'v1' && ['DeploymentConfig', 'ImageStream', 'BuildConfig', 'Route', 'Template'].includes(kind))
    return undefined;
  const meantKind = likelyMeant(
    kind,
    siblings.map((sibling) => sibling.kind),
  );
  const meant =
    BUILT_IN_KINDS.find((known) => known.kind === kind) ?? siblings.find((sibling) => sibling.kind === meantKind);
  const message = `Kubernetes ${SCHEMA_VERSION} has no kind ${kind} in ${apiVersion}.`;
  return meant
    ? {
        severity: 'error',
        object,
        field,
        message,
        remedy: `Use apiVersion ${meant.apiVersion} and kind ${meant.kind}.`,
      }
    : { severity: 'warning', object, field, message, remedy: 'Check that the cluster serves it.' };
}
