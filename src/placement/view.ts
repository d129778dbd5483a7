import type { Pool } from '../model/cluster';
import type { Workload } from '../model/workload';
import type { ClusterNode } from './nodes';
import type { Outcome } from './outcomes';
import type { Placement } from './placement';

/** Placement as a user's rule sees it. Nothing that the rule does to it changes another answer. */
export interface PlacementView {
  readonly nodes: readonly ClusterNode[];
  readonly pools: readonly Pool[];
  readonly workloads: readonly Workload[];
  /** In the order of `workloads`. */
  readonly outcomes: readonly Outcome[];
  /** The node's MachineConfigPool or HyperShift NodePool. */
  poolOf(node: ClusterNode): string | null;
}

const frozen = <Item>(items: readonly Item[]): readonly Item[] => Object.freeze([...items]);

/** The part of a cluster's placement that is about the workloads that `isOwn` accepts. */
export function viewOf(placement: Placement, isOwn: (workload: Workload) => boolean): PlacementView {
  const outcomes = placement.outcomes
    .filter(({ workload }) => isOwn(workload))
    .map((outcome) => Object.freeze({ ...outcome, nodes: frozen(outcome.nodes) }));
  return Object.freeze({
    nodes: frozen(placement.nodes.map((node) => Object.freeze(node))),
    pools: frozen(placement.pools),
    workloads: frozen(outcomes.map(({ workload }) => Object.freeze(workload))),
    outcomes: frozen(outcomes),
    poolOf: (node: ClusterNode) => placement.poolOf(node),
  });
}
