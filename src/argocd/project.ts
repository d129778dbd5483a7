import { merged, nonEmpty, remember, sortedUnique, valueAt, withoutUndefined, withValueAt } from '../model/collections';
import { SYNC_WAVE } from '../model/keys';
import { annotationOf, groupKindOf, type KubeObject, type Labels, namespaceOf, specOf } from '../model/object';
import { type BuiltInKind, builtInKindOf, type Scopes } from '../model/scope';
import { isSkipped } from '../model/sync-options';
import { isEqual } from '../plan/equal';
import { ARGO_CD_API, type Destination } from './application';
import { mergeProjects } from './merge';
import type { ArgoCd, ProjectSettings } from './settings';

/** One thing that a project allows: `namespace:shop`, `kind:apps/Deployment` or `cluster-kind:/Namespace`. */
export type Grant = string;

/** Lists the grants that are kept only so that Argo CD can prune what needed them. */
export const RETIRED = 'cdk8s-fleet/retired';

/** Where a project's destination has only a name, this tells which environments share a cluster. */
const SERVER = 'cdk8s-fleet/server';

interface GroupKind {
  readonly group: string;
  readonly kind: string;
}

interface ProjectSpec {
  readonly destinations: readonly { readonly server?: string; readonly namespace: string }[];
  readonly namespaceResourceWhitelist: readonly GroupKind[];
  readonly clusterResourceWhitelist: readonly GroupKind[];
}

export interface ProjectProps {
  readonly name: string;
  readonly server: string;
  readonly destination?: Destination;
  readonly settings?: Required<ProjectSettings>;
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

function grantsOfKind(object: KubeObject, isNamespaced: boolean | undefined): Grant[] {
  // A custom kind that nothing describes, and that names no namespace, could be of either scope.
  const mayBeClusterWide = isNamespaced === false || (isNamespaced === undefined && !object.metadata?.namespace);
  const kinds = isNamespaced === false ? [] : [groupKindOf(object), ...kindsBelow(object)];
  return [...(mayBeClusterWide ? [`cluster-kind:${groupKindOf(object)}`] : []), ...kinds.map((kind) => `kind:${kind}`)];
}

/** Those follow from the kind alone. */
const grantsOfBuiltInKinds = new Map<BuiltInKind, readonly Grant[]>();

/** An object that Argo CD skips gets none, and so Argo CD does not show what it holds in the cluster. */
export function grantsFor(objects: readonly KubeObject[], scopes: Scopes): Grant[] {
  const grants = new Set<Grant>();
  const namespaces = new Set<string>();
  for (const object of objects) {
    if (isSkipped(object)) continue;
    const builtIn = builtInKindOf(object);
    const isNamespaced = builtIn?.namespaced ?? scopes.isNamespaced(object);
    const own = (): Grant[] => grantsOfKind(object, isNamespaced);
    for (const grant of builtIn ? remember(grantsOfBuiltInKinds, builtIn, own) : own()) grants.add(grant);
    if (isNamespaced !== false) namespaces.add(namespaceOf(object));
  }
  for (const namespace of namespaces) grants.add(`namespace:${namespace}`);
  return [...grants];
}

function granted(grants: readonly Grant[], type: string): string[] {
  const prefix = `${type}:`;
  return sortedUnique(grants.filter((grant) => grant.startsWith(prefix))).map((grant) => grant.slice(prefix.length));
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
  return annotationOf(project, SERVER) ?? specOf<ProjectSpec>(project).destinations?.[0]?.server;
}

function kindsIn(grants: readonly Grant[], type: 'kind' | 'cluster-kind'): GroupKind[] {
  return granted(grants, type).map((groupKind) => {
    const [group = '', kind = ''] = groupKind.split('/');
    return { group, kind };
  });
}

function whitelists(namespaced: readonly GroupKind[], clusterWide: readonly GroupKind[]): object {
  return {
    ...nonEmpty({ clusterResourceWhitelist: clusterWide, namespaceResourceWhitelist: namespaced }),
    // To Argo CD, an empty list of namespaced kinds allows them all.
    ...(namespaced.length === 0 && { namespaceResourceBlacklist: [{ group: '*', kind: '*' }] }),
  };
}

const retiredAnnotation = (retired: readonly Grant[]): Labels =>
  retired.length > 0 ? { [RETIRED]: sortedUnique(retired).join(' ') } : {};

export function appProject(argoCd: ArgoCd, props: ProjectProps): KubeObject {
  const { name, server, destination = { server }, grants, retired = [], settings = mergeProjects([]) } = props;
  const all = [...new Set([...grants, ...retired])];
  // A window that names nothing matches nothing.
  const syncWindows = settings.syncWindows.map((window) =>
    window.applications || window.namespaces || window.clusters ? window : { ...window, applications: ['*'] },
  );
  const roles = settings.roles.map((role) => ({
    ...role,
    policies: role.policies?.map((policy) => policy.replaceAll('<project>', name)),
  }));
  return {
    apiVersion: ARGO_CD_API,
    kind: 'AppProject',
    metadata: {
      name,
      namespace: argoCd.namespace,
      ...nonEmpty({ labels: settings.labels }),
      annotations: {
        [SYNC_WAVE]: '-1',
        ...settings.annotations,
        ...('name' in destination && { [SERVER]: server }),
        ...retiredAnnotation(retired),
      },
    },
    spec: {
      sourceRepos: [argoCd.repoUrl],
      destinations: namespacesIn(all).map((namespace) => merged(destination, { namespace })),
      ...whitelists(kindsIn(all, 'kind'), kindsIn(all, 'cluster-kind')),
      ...nonEmpty(withoutUndefined({ syncWindows, roles })),
    },
  };
}

/** A project from dist that also allows `added`, with a new list of what is retired. All else in it stays. */
export function withGrants(project: KubeObject, added: readonly Grant[], retired: readonly Grant[]): KubeObject {
  const { all } = grantsOfProject(project);
  const missing = added.filter((grant) => !all.includes(grant));
  const { destinations = [], namespaceResourceWhitelist, clusterResourceWhitelist = [] } = specOf<ProjectSpec>(project);
  const { [RETIRED]: _, ...annotations } = project.metadata?.annotations ?? {};
  return withoutUndefined({
    ...project,
    metadata: { ...project.metadata, annotations: { ...annotations, ...retiredAnnotation(retired) } },
    spec: {
      ...(project.spec as object),
      ...(!namespaceResourceWhitelist && { namespaceResourceBlacklist: undefined }),
      destinations: [
        ...destinations,
        ...granted(missing, 'namespace').map((namespace) => ({ ...destinations[0], namespace })),
      ],
      ...whitelists(
        [...(namespaceResourceWhitelist ?? []), ...kindsIn(missing, 'kind')],
        [...clusterResourceWhitelist, ...kindsIn(missing, 'cluster-kind')],
      ),
    },
  });
}

export function hasSameDestination(one: KubeObject, other: KubeObject): boolean {
  const addressOf = (project: KubeObject): unknown[] => [
    serverOfProject(project),
    valueAt(project, ['spec', 'destinations', 0, 'name']),
  ];
  return isEqual(addressOf(one), addressOf(other));
}

/** Whether two projects differ only in their grants. */
export function hasSameSettings(one: KubeObject, other: KubeObject): boolean {
  const grants = {
    destinations: null,
    clusterResourceWhitelist: null,
    namespaceResourceWhitelist: null,
    namespaceResourceBlacklist: null,
  };
  const settingsOf = (project: KubeObject): KubeObject => ({
    ...withValueAt(project, ['metadata', 'annotations', RETIRED], null),
    spec: { ...(project.spec as object), ...grants },
  });
  return isEqual(settingsOf(one), settingsOf(other));
}
