import type { Construct } from 'constructs';
import type { PolicyRule } from '../../src/model/kubernetes.generated';
import type { Labels } from '../../src/model/object';
import { addManifest } from './manifest';

const RBAC = 'rbac.authorization.k8s.io';

export const READ = ['get', 'list', 'watch'] as const;

export interface Account {
  readonly name: string;
  readonly namespace: string;
}

export function allow(
  verbs: readonly string[],
  group: string,
  resources: readonly string[],
  resourceNames?: readonly string[],
): PolicyRule {
  return { apiGroups: [group], resources, resourceNames, verbs };
}

/** Cluster-wide objects carry the namespace in their name, so that two installs never share one. */
export function clusterWideName({ name, namespace }: Account): string {
  return `${namespace}.${name}`;
}

export function bindRole(
  scope: Construct,
  account: Account,
  role: { kind: 'Role' | 'ClusterRole'; name: string },
  metadata: { name: string; namespace?: string },
): void {
  addManifest(scope, {
    apiVersion: `${RBAC}/v1`,
    kind: `${role.kind}Binding`,
    metadata,
    roleRef: { apiGroup: RBAC, ...role },
    subjects: [{ kind: 'ServiceAccount', name: account.name, namespace: account.namespace }],
  });
}

/** A ServiceAccount with the roles and bindings for its rights. */
export function addServiceAccount(
  scope: Construct,
  { name, namespace, annotations }: Account & { annotations?: Labels },
  rights: { inNamespace?: readonly PolicyRule[]; clusterWide?: readonly PolicyRule[] } = {},
): void {
  const account = { name, namespace };
  addManifest(scope, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { ...account, annotations } });
  const roles = [
    ['Role', account, rights.inNamespace],
    ['ClusterRole', { name: clusterWideName(account) }, rights.clusterWide],
  ] as const;
  for (const [kind, metadata, rules] of roles) {
    if (!rules?.length) continue;
    addManifest(scope, { apiVersion: `${RBAC}/v1`, kind, metadata, rules });
    bindRole(scope, account, { kind, name: metadata.name }, metadata);
  }
}
