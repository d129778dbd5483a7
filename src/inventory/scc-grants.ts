import { SCC } from '../admission/scc/constraints';
import { valuesAt } from '../model/collections';
import { groupKindOf, type KubeObject, nameOf } from '../model/object';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from '../model/rbac';

interface Subject {
  readonly kind: string;
  readonly name: string;
}

const isSystem = (name: string): boolean => name.startsWith('system:');

function sccRulesOf(role: KubeObject): unknown[] {
  return valuesAt(role, ['rules', '*'])
    .map(([rule]) => rule as Partial<Record<'resources' | 'apiGroups', string[]>>)
    .filter(
      ({ resources, apiGroups }) =>
        resources?.some((each) => each === '*' || each === 'securitycontextconstraints') &&
        apiGroups?.some((each) => each === '*' || each === 'security.openshift.io'),
    );
}

/** The SCCs, and the roles and bindings that let ServiceAccounts use them. People's names are left out. */
export function sccGrantsIn(objects: readonly KubeObject[]): KubeObject[] {
  const ofKinds = (...kinds: string[]): KubeObject[] => objects.filter((object) => kinds.includes(groupKindOf(object)));
  const bare = ({ apiVersion, kind, metadata }: KubeObject): KubeObject => ({
    apiVersion,
    kind,
    metadata: { name: metadata?.name, namespace: metadata?.namespace },
  });
  const constraints = ofKinds(SCC).map((scc) => {
    const [users, groups] = [scc.users, scc.groups].map((names) => (names as string[] | undefined)?.filter(isSystem));
    return { ...scc, ...bare(scc), users, groups };
  });
  if (constraints.length === 0) return [];
  const roles = ofKinds(ROLE, CLUSTER_ROLE)
    .map((role) => ({ ...bare(role), rules: sccRulesOf(role) }))
    .filter(({ rules }) => rules.length > 0);
  const granting = new Set(['cluster-admin', ...roles.map(nameOf)]);
  const bindings = ofKinds(ROLE_BINDING, CLUSTER_ROLE_BINDING).flatMap((binding) => {
    const { name } = binding.roleRef as Subject;
    const subjects = ((binding.subjects ?? []) as Subject[]).filter(
      (each) => each.kind === 'ServiceAccount' || isSystem(each.name),
    );
    const grants = granting.has(name) || name.startsWith('system:openshift:scc:');
    return grants && subjects.length > 0 ? { ...bare(binding), roleRef: binding.roleRef, subjects } : [];
  });
  return [...constraints, ...roles, ...bindings];
}
