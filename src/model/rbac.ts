import { valuesAt } from './collections';
import type { KubeObject } from './object';

const RBAC = 'rbac.authorization.k8s.io';
export const ROLE = `${RBAC}/Role`;
export const CLUSTER_ROLE = `${RBAC}/ClusterRole`;
export const ROLE_BINDING = `${RBAC}/RoleBinding`;
export const CLUSTER_ROLE_BINDING = `${RBAC}/ClusterRoleBinding`;

export interface Access {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly name?: string;
}

export function roleAllows(role: KubeObject, { verb, group, resource, name }: Access): boolean {
  return valuesAt(role, ['rules', '*']).some(([rule]) => {
    const listed = (field: string): unknown[] => valuesAt(rule, [field, '*']).map(([value]) => value);
    const covers = (field: string, wanted: string): boolean =>
      listed(field).some((value) => value === wanted || value === '*');
    const names = listed('resourceNames');
    return (
      covers('verbs', verb) &&
      covers('resources', resource) &&
      covers('apiGroups', group) &&
      (names.length === 0 || names.includes(name))
    );
  });
}
