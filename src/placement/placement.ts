import type { Pool } from '../model/cluster';
import { uniqueBy } from '../model/collections';
import { HYPERSHIFT_NODE_POOL } from '../model/keys';
import { type KubeObject, labelOf } from '../model/object';
import { type Workload, workloadsOf } from '../model/workload';
import type { ClusterNode } from './nodes';
import { type Outcome, outcomesOf } from './outcomes';
import { ClusterSnapshot, PodSet } from './pod-set';
import { isMachineConfigPool, type Membership, poolAssigner, poolOfObject } from './pools';

/** Where the workloads of one cluster can land. */
export class Placement {
  readonly snapshot: ClusterSnapshot;
  readonly nodes: readonly ClusterNode[];
  readonly pools: readonly Pool[];
  readonly workloads: readonly Workload[];
  private readonly memberships: readonly Membership[];
  private solution?: { readonly podSets: readonly PodSet[]; readonly outcomes: readonly Outcome[] };

  /**
   * `objects` are placed. `evidence` only describes the cluster, and yields to an object of the same name.
   * A declared pool counts where no MachineConfigPool has its name.
   */
  constructor(
    objects: readonly KubeObject[],
    evidence: readonly KubeObject[] = [],
    declaredPools: readonly Pool[] = [],
  ) {
    const all = evidence.length > 0 ? [...objects, ...evidence] : objects;
    this.snapshot = new ClusterSnapshot(all);
    this.nodes = this.snapshot.nodes.all;
    this.pools = uniqueBy([...all.filter(isMachineConfigPool).map(poolOfObject), ...declaredPools], ({ name }) => name);
    this.workloads = workloadsOf(objects);
    const assign = this.nodes.length > 0 ? poolAssigner(this.pools) : undefined;
    this.memberships = this.nodes.flatMap(({ labels }) => assign?.(labels) ?? []);
  }

  /** In the order of `workloads`. */
  get podSets(): readonly PodSet[] {
    return this.solved().podSets;
  }

  /** In the order of `workloads`. */
  get outcomes(): readonly Outcome[] {
    return this.solved().outcomes;
  }

  /** The node's MachineConfigPool or, in a hosted cluster, its NodePool. */
  poolOf({ index, labels }: ClusterNode): string | null {
    const { pool, customPools } = this.memberships[index] as Membership;
    return pool ?? (customPools.length > 1 ? null : (labelOf(labels, HYPERSHIFT_NODE_POOL) ?? null));
  }

  customPoolsOf({ index }: ClusterNode): readonly string[] {
    return (this.memberships[index] as Membership).customPools;
  }

  /** Solving narrows each pod set's nodes. None is handed out before that, so reading changes nothing. */
  private solved(): NonNullable<Placement['solution']> {
    if (!this.solution) {
      const podSets = this.workloads.map((workload) => new PodSet(workload, this.snapshot));
      this.solution = { podSets, outcomes: outcomesOf(podSets, this.nodes.length) };
    }
    return this.solution;
  }
}
