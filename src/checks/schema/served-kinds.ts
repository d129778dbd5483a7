/** Whether a cluster serves an object's kind in its version. */
import type { ClusterFacts } from '../../model/cluster';
import { groupBy } from '../../model/collections';
import { groupOf, type KubeObject } from '../../model/object';
import type { ObjectIndex } from '../../model/object-index';
import {
  BUILT_IN_GROUPS,
  includesMinor,
  NEWEST_MINOR,
  OLDEST_MINOR,
  SERVED_KINDS,
  type ServedKind,
} from '../../model/served';
import type { Violation } from '../rule';
import { likelyMeant } from './spelling';

export interface Server {
  readonly minor: number | undefined;
  readonly facts: ClusterFacts | undefined;
  readonly index: ObjectIndex;
}

type Verdict = Pick<Violation, 'severity' | 'message' | 'remedy'>;

/** With no word on the cluster's version, it is taken to be at least this. */
const OLDEST_PLAUSIBLE_MINOR = 22;
const BY_KIND = groupBy(SERVED_KINDS, ({ kind }) => kind);
/** `oc` still takes these in the core group. */
const LEGACY_OPENSHIFT_KINDS = ['DeploymentConfig', 'ImageStream', 'BuildConfig', 'Route', 'Template'];
const DECLARE = 'If the cluster does serve it, list it in cluster.apiVersions.';

/** The version of a kind that is best to use: one that is on by default, in the same group, stable and the latest. */
function successorOf(kind: string, group: string, minor = NEWEST_MINOR): ServedKind | undefined {
  const rank = (each: ServedKind): number =>
    2 * Number(groupOf(each) === group) + Number(/v\d+$/.test(each.apiVersion));
  return BY_KIND.get(kind)
    ?.filter(({ byDefault }) => includesMinor(byDefault, minor))
    .sort((left, right) => rank(left) - rank(right))
    .at(-1);
}

function ofKnownKind(known: ServedKind, minor: number | undefined, isDeclared: () => boolean): Verdict | undefined {
  const { apiVersion, kind, exists, byDefault } = known;
  if (includesMinor(byDefault, minor ?? NEWEST_MINOR)) return undefined;
  const successor = successorOf(kind, groupOf(known), minor);
  const use = successor && `Use ${successor.apiVersion}.`;
  if ((minor ?? NEWEST_MINOR) > exists.last) {
    return {
      severity: minor !== undefined || exists.last < OLDEST_PLAUSIBLE_MINOR ? 'error' : 'warning',
      message: `${kind} in ${apiVersion} is not served from Kubernetes 1.${exists.last + 1} on.`,
      remedy: use ?? 'Remove it, since no other version of this kind is served.',
    };
  }
  if (minor !== undefined && minor < exists.first) {
    return {
      severity: 'error',
      message: `${kind} in ${apiVersion} is served from Kubernetes 1.${exists.first} on, and the cluster runs 1.${minor}.`,
      remedy: use ?? 'Leave it out, or upgrade the cluster first.',
    };
  }
  if (isDeclared()) return undefined;
  return {
    severity: 'warning',
    message: `${kind} in ${apiVersion} is served only where a flag of the API server turns it on.`,
    remedy: use ? `${use} ${DECLARE}` : DECLARE,
  };
}

function ofUnknownKind({ apiVersion, kind }: KubeObject, group: string, minor: number | undefined): Verdict {
  const siblings = SERVED_KINDS.filter((known) => groupOf(known) === group).map((known) => known.kind);
  const meant = successorOf(BY_KIND.has(kind) ? kind : (likelyMeant(kind, siblings) ?? kind), group, minor);
  // A new kind, or a new version of one that is not yet stable, can come with any release. A new group needs a dot.
  const mayBeNewer =
    !meant && BUILT_IN_GROUPS.has(group) && (minor === undefined ? siblings.includes(kind) : minor > NEWEST_MINOR);
  const mayBeOlder = minor !== undefined && minor < OLDEST_MINOR && /(?:alpha|beta)\d+$/.test(apiVersion);
  return {
    severity: mayBeNewer || mayBeOlder ? 'warning' : 'error',
    message: `No Kubernetes from 1.${OLDEST_MINOR} to 1.${NEWEST_MINOR} has a kind ${kind} in ${apiVersion}.`,
    remedy: meant ? `Use apiVersion ${meant.apiVersion} and kind ${meant.kind}.` : `Correct or remove it. ${DECLARE}`,
  };
}

/** A CRD's group must have a dot. Any other group of the right kind that is a slip away from ours is taken for one. */
function isMeantAsBuiltIn({ kind }: KubeObject, group: string): boolean {
  if (BUILT_IN_GROUPS.has(group) || !group.includes('.')) return true;
  const groups = BY_KIND.get(kind)?.map(groupOf);
  return groups !== undefined && !group.endsWith('.x-k8s.io') && likelyMeant(group, groups) !== undefined;
}

function verdictOn(object: KubeObject, { minor, facts, index }: Server): Verdict | undefined {
  const { apiVersion, kind } = object;
  const group = groupOf(object);
  const isDeclared = (): boolean =>
    facts?.apiVersions?.some((each) => each === apiVersion || each === `${apiVersion}/${kind}`) ||
    index.named('apiregistration.k8s.io/APIService', `${apiVersion.slice(group.length + 1)}.${group}`).length > 0;
  const known = BY_KIND.get(kind)?.find((each) => each.apiVersion === apiVersion);
  if (known) return ofKnownKind(known, minor, isDeclared);
  if (group.endsWith('.openshift.io') || (apiVersion === 'v1' && LEGACY_OPENSHIFT_KINDS.includes(kind))) {
    if (facts?.platform !== 'kubernetes' || isDeclared()) return undefined;
    return {
      severity: 'error',
      message: `${kind} in ${apiVersion} is OpenShift's, and this cluster is plain Kubernetes with no CRD for it.`,
      remedy: `${kind === 'Route' ? 'Use an Ingress' : 'Leave it out'}, or render its CRD. ${DECLARE}`,
    };
  }
  return isMeantAsBuiltIn(object, group) && !isDeclared() ? ofUnknownKind(object, group, minor) : undefined;
}

/** For an object that no CRD of the input describes. */
export function unservedKind(object: KubeObject, server: Server): Violation | undefined {
  const verdict = verdictOn(object, server);
  return verdict && { ...verdict, object, field: ['apiVersion'] };
}
