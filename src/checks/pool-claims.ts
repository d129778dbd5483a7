import { valueAt } from '../model/collections';
import { HYPERSHIFT_NODE_POOL, INTENT } from '../model/keys';
import type { LabelSelector, Toleration } from '../model/kubernetes.generated';
import { annotationOf, type FieldPath, isKind, type KubeObject, nameOf, readLabels, specOf } from '../model/object';
import { selectorMatches } from '../placement/match';
import { isMachineConfigPool } from '../placement/pools';
import type { NodeConstraints } from '../placement/reach';
import type { ClusterContext } from './rule';

/** A workload that is meant for the nodes of some pools, and no others. */
export interface PoolClaim {
  readonly object: KubeObject;
  readonly field?: FieldPath;
  /** How messages name it. */
  readonly label: string;
  readonly pools: readonly string[];
  /** Only a DaemonSet has to reach them all. */
  readonly maySkipNodes?: boolean;
  readonly pod: NodeConstraints;
}

interface NodeGroup {
  readonly poolName?: string;
  readonly machineConfigPoolSelector?: LabelSelector;
}

/** The NUMA Resources Operator copies only a pool's `matchLabels` into its DaemonSet. */
function* nodeGroupClaims(object: KubeObject, { objects, evidence, placement }: ClusterContext): Iterable<PoolClaim> {
  const poolObjects = [...objects, ...evidence].filter(isMachineConfigPool);
  for (const [index, group] of (specOf<{ nodeGroups: NodeGroup[] }>(object).nodeGroups ?? []).entries()) {
    const selected = poolObjects.filter(({ metadata }) =>
      selectorMatches(group.machineConfigPoolSelector, readLabels(metadata?.labels)),
    );
    const names = group.poolName ? [group.poolName] : [...new Set(selected.map(nameOf))];
    const field = ['spec', 'nodeGroups', index];
    if (names.length === 0) yield { object, field, label: `Node group ${index}`, pools: [], pod: {} };
    for (const name of names) {
      const pool = placement.pools.find((candidate) => candidate.name === name);
      const nodeSelector = pool ? pool.nodeSelector?.matchLabels : { [HYPERSHIFT_NODE_POOL]: name };
      const tolerations = valueAt(group, ['config', 'tolerations']) as Toleration[] | undefined;
      const pod = placement.snapshot.admission.admit({
        kind: 'DaemonSet',
        namespace: '',
        pod: { containers: [], nodeSelector, tolerations },
      });
      yield { object, field, label: `The node group for ${name}`, pools: [name], pod };
    }
  }
}

export function poolClaimsOf(context: ClusterContext): PoolClaim[] {
  const annotated = context.workloads.flatMap((workload): PoolClaim[] => {
    const pools = annotationOf(workload.object, INTENT.pool);
    return pools
      ? [
          {
            object: workload.object,
            label: 'It',
            pools: pools.split(',').map((name) => name.trim()),
            maySkipNodes: workload.kind !== 'DaemonSet',
            pod: context.placement.snapshot.admission.admit(workload),
          },
        ]
      : [];
  });
  const operators = context.objects.filter((object) =>
    isKind(object, 'nodetopology.openshift.io', 'NUMAResourcesOperator'),
  );
  return [...annotated, ...operators.flatMap((object) => [...nodeGroupClaims(object, context)])];
}
