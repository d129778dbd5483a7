/** Which SCCs a ServiceAccount may use. */
import { groupBy, valuesAt } from '../../model/collections';
import { type KubeObject, namespaceOf } from '../../model/object';
import type { ObjectIndex } from '../../model/object-index';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING, roleAllows } from '../../model/rbac';
import type { Constraints } from './constraints';

const STOCK_ROLE_PREFIX = 'system:openshift:scc:';
/** The platform's own roles, none of which grants an SCC. */
const GRANTS_NONE =
  /^(?:admin|edit|view|basic-user|cluster-reader|cluster-monitoring-view|extension-apiserver-authentication-reader|system:.*)$/;

export interface Grants {
  allows(name: string, constraints: Constraints | undefined): boolean;
  /** SCCs that are granted by name. The input may not hold them. */
  named(): string[];
  /** Roles that are bound to the account, and whose rules the input does not tell. */
  readonly unknownRoles: readonly string[];
}

interface Subject {
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
}

/** As the API server names the user or the group. */
function identityOf({ kind, name, namespace }: Subject, binding: KubeObject): string {
  return kind === 'ServiceAccount' ? `system:serviceaccount:${namespace || namespaceOf(binding)}:${name}` : `${name}`;
}

export function grantFinder(index: ObjectIndex): (namespace: string, account: string) => Grants {
  const bindings = groupBy(
    [ROLE_BINDING, CLUSTER_ROLE_BINDING]
      .flatMap((kind) => index.ofKind(kind))
      .flatMap((binding) =>
        valuesAt(binding, ['subjects', '*']).map(([subject]) => ({
          binding,
          identity: identityOf(subject as Subject, binding),
        })),
      ),
    ({ identity }) => identity,
  );
  return (namespace, account) => {
    const user = `system:serviceaccount:${namespace}:${account}`;
    const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
    const bound = [user, ...groups]
      .flatMap((identity) => bindings.get(identity) ?? [])
      .filter(({ binding }) => binding.kind === 'ClusterRoleBinding' || namespaceOf(binding) === namespace)
      .map(({ binding }) => {
        const { kind, name } = (binding.roleRef ?? {}) as Subject;
        const [role] = kind === 'Role' ? index.named(ROLE, `${name}`, namespace) : index.named(CLUSTER_ROLE, `${name}`);
        return { name: `${name}`, role };
      });
    const stock = bound.flatMap(({ name, role }) =>
      !role && name.startsWith(STOCK_ROLE_PREFIX) ? name.slice(STOCK_ROLE_PREFIX.length) : [],
    );
    const allowedByRole = (name: string): boolean =>
      bound.some(({ name: roleName, role }) =>
        role
          ? roleAllows(role, {
              verb: 'use',
              group: 'security.openshift.io',
              resource: 'securitycontextconstraints',
              name,
            })
          : roleName === 'cluster-admin',
      );
    const mentioned = (): string[] =>
      bound.flatMap(({ role }) => valuesAt(role, ['rules', '*', 'resourceNames', '*'])).map(([name]) => `${name}`);
    return {
      allows: (name, constraints) =>
        Boolean(constraints?.users?.includes(user) || constraints?.groups?.some((group) => groups.includes(group))) ||
        stock.includes(name) ||
        allowedByRole(name),
      named: () => [...stock, ...mentioned().filter(allowedByRole)],
      unknownRoles: bound
        .filter(({ name, role }) => !GRANTS_NONE.test(name) && (!role || role.aggregationRule))
        .map(({ name }) => name),
    };
  };
}
