import { type ClusterFacts, type Pool, poolsOf } from '../../src/model/cluster';
import { CONTROL_PLANE_ROLE, HYPERSHIFT_NODE_POOL, MASTER_ROLE, roleLabel } from '../../src/model/keys';
import type { Toleration } from '../../src/model/kubernetes.generated';
import { requirementsOf } from '../../src/model/selector';
import { exactPoolSelector } from './exact-pool-selector';
import type { Constraints } from './merge';

function tolerateRole(key: string): Toleration {
  return { key, operator: 'Exists', effect: 'NoSchedule' };
}

export const CONTROL_PLANE_TOLERATIONS: readonly Toleration[] = [MASTER_ROLE, CONTROL_PLANE_ROLE].map(tolerateRole);

function tolerationsFor({ name, nodeSelector, taints = [] }: Pool): Toleration[] {
  const selectsControlPlane = requirementsOf(nodeSelector).some(
    ({ key, operator }) => (key === MASTER_ROLE || key === CONTROL_PLANE_ROLE) && ['In', 'Exists'].includes(operator),
  );
  return [
    ...(name === 'master' || selectsControlPlane ? CONTROL_PLANE_TOLERATIONS : []),
    // On premises an arbiter carries the master taint as well.
    ...(name === 'arbiter' ? [roleLabel('arbiter'), MASTER_ROLE].map(tolerateRole) : []),
    ...taints.map(({ key, value, effect }) => ({
      key,
      effect,
      ...(value ? { operator: 'Equal', value } : { operator: 'Exists' }),
    })),
  ];
}

/** What puts a pod on every node of the named pools, and on no other. */
export function poolConstraints(names: readonly string[], cluster: ClusterFacts): Constraints {
  const declared = poolsOf(cluster);
  // HyperShift's node pools differ in one label, so they need no declaring.
  const nodePools = names
    .filter((name) => cluster.platform === 'hypershift' && !declared.some((pool) => pool.name === name))
    .map((name) => ({ name, nodeSelector: { matchLabels: { [HYPERSHIFT_NODE_POOL]: name } } }));
  const pools = [...declared, ...nodePools];
  const nodeSelectorTerms = names.flatMap((name) => exactPoolSelector(name, pools).nodeSelectorTerms);
  return {
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    tolerations: pools.filter(({ name }) => names.includes(name)).flatMap(tolerationsFor),
  };
}
