import { sortedUnique } from '../model/collections';
import { SYNC_WAVE } from '../model/keys';
import { annotationOf, groupKindOf, type KubeObject, namespaceOf, specOf } from '../model/object';
import { builtInKindOf, type Scopes } from '../model/scope';
import { isSkipped } from '../model/sync-options';
import { ARGO_CD_API } from './application';
import type { ArgoCd } from './settings';

/** One thing that a project allows: `namespace:shop`, `kind:apps/Deployment` or `cluster-kind:/Namespace`. */
export type Grant = string;

/** Lists the grants that are kept only so that Argo CD can prune what needed them. */
export const RETIRED = 'cdk8s-fleet/retired';

interface GroupKind {
  readonly group: string;
  readonly kind: string;
}

interface ProjectSpec {
  readonly destinations: readonly { readonly server: string; readonly namespace: string }[];
  readonly namespaceResourceWhitelist: readonly GroupKind[];
  readonly clusterResourceWhitelist: readonly GroupKind[];
}

export interface ProjectProps {
  readonly name: string;
  readonly server: string;
  readonly grants: readonly Grant[];
  readonly retired?: readonly Grant[];
}

const PODS = ['/Pod'];
const REPLICA_SETS = ['apps/ReplicaSet', ...PODS];
const REVISIONS = ['apps/ControllerRevision', ...PODS];
const JOBS = ['batch/Job', ...PODS];

/** Argo CD shows a pod, and its logs, only if the project allows every kind on the way down to it. */
const KINDS_BELOW: Readonly<Record<string, readonly string[]>> = {
  '/ReplicationController': PODS,
  'apps/DaemonSet': REVISIONS,
  'apps/Deployment': REPLICA_SETS,
  'apps/ReplicaSet': PODS,
  'apps/StatefulSet': REVISIONS,
  'batch/CronJob': JOBS,
  'batch/Job': PODS,
};
/** An operator may make any kind of workload of a custom resource. */
const KINDS_BELOW_CUSTOM = sortedUnique(Object.entries(KINDS_BELOW).flat(2));

function kindsBelow(object: KubeObject): readonly string[] {
  const groupKind = groupKindOf(object);
  if (groupKind === 'route.openshift.io/Route') return [];
  return builtInKindOf(object) ? (KINDS_BELOW[groupKind] ?? []) : KINDS_BELOW_CUSTOM;
}

/** An object that Argo CD skips gets none, and so Argo CD does not show what it holds in the cluster. */
export function grantsFor(objects: readonly KubeObject[], scopes: Scopes): Grant[] {
  const grants = new Set<Grant>();
  for (const object of objects) {
    if (isSkipped(object)) continue;
    const isNamespaced = scopes.isNamespaced(object);
    // A custom kind that nothing describes, and that names no namespace, could be of either scope.
    if (isNamespaced === false || (isNamespaced === undefined && !object.metadata?.namespace))
      grants.add(`cluster-kind:${groupKindOf(object)}`);
    if (isNamespaced === false) continue;
    grants.add(`kind:${groupKindOf(object)}`).add(`namespace:${namespaceOf(object)}`);
    for (const kind of kindsBelow(object)) grants.add(`kind:${kind}`);
  }
  return [...grants];
}

function granted(grants: readonly Grant[], type: string): string[] {
  return sortedUnique(grants.filter((grant) => grant.startsWith(`${type}:`))).map((grant) =>
    grant.slice(type.length + 1),
  );
}

/** An Application must name a namespace that its project allows, even if it holds nothing that lives in one. */
export function namespacesIn(grants: readonly Grant[]): [string, ...string[]] {
  const [first = 'default', ...rest] = granted(grants, 'namespace');
  return [first, ...rest];
}

export function grantsOfProject(project: KubeObject): { all: Grant[]; retired: Grant[] } {
  const {
    destinations = [],
    namespaceResourceWhitelist = [],
    clusterResourceWhitelist = [],
  } = specOf<ProjectSpec>(project);
  return {
    all: [
      ...destinations.map(({ namespace }) => `namespace:${namespace}`),
      ...namespaceResourceWhitelist.map(({ group, kind }) => `kind:${group}/${kind}`),
      ...clusterResourceWhitelist.map(({ group, kind }) => `cluster-kind:${group}/${kind}`),
    ],
    retired: annotationOf(project, RETIRED)?.split(' ') ?? [],
  };
}

export function serverOfProject(project: KubeObject): string | undefined {
  return specOf<ProjectSpec>(project).destinations?.[0]?.server;
}

export function appProject(argoCd: ArgoCd, { name, server, grants, retired = [] }: ProjectProps): KubeObject {
  const all = [...grants, ...retired];
  const kindsOf = (type: string): GroupKind[] =>
    granted(all, type).map((groupKind) => {
      const [group = '', kind = ''] = groupKind.split('/');
      return { group, kind };
    });
  const [namespaced, clusterWide] = [kindsOf('kind'), kindsOf('cluster-kind')];
  return {
    apiVersion: ARGO_CD_API,
    kind: 'AppProject',
    metadata: {
      name,
      namespace: argoCd.namespace,
      annotations: { [SYNC_WAVE]: '-1', ...(retired.length > 0 && { [RETIRED]: sortedUnique(retired).join(' ') }) },
    },
    spec: {
      sourceRepos: [argoCd.repoUrl],
      destinations: namespacesIn(all).map((namespace) => ({ server, namespace })),
      ...(clusterWide.length > 0 && { clusterResourceWhitelist: clusterWide }),
      // To Argo CD, an empty list of namespaced kinds allows them all.
      ...(namespaced.length > 0
        ? { namespaceResourceWhitelist: namespaced }
        : { namespaceResourceBlacklist: [{ group: '*', kind: '*' }] }),
    },
  };
}
