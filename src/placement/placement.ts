import type { Pool } from '../model/cluster';
import { uniqueBy } from '../model/collections';
import { HYPERSHIFT_NODE_POOL } from '../model/keys';
import { type KubeObject, labelOf } from '../model/object';
import { groupPods, podSpecOf } from '../model/running-pods';
import { type Workload, workloadsOf } from '../model/workload';
import { type LivePods, livePodsOf } from './live-pods';
import type { ClusterNode } from './nodes';
import { type Outcome, outcomesOf } from './outcomes';
import { NO_LIMITS, type PodLimits } from './pod-limits';
import { PodSet } from './pod-set';
import { isMachineConfigPool, type Membership, poolAssigner, poolOfObject } from './pools';
import { ClusterSnapshot } from './snapshot';

/** Where the workloads of one cluster can land. */
export class Placement {
  /** The objects, then the evidence. */
  readonly objects: readonly KubeObject[];
  readonly snapshot: ClusterSnapshot;
  readonly nodes: readonly ClusterNode[];
  readonly pools: readonly Pool[];
  readonly workloads: readonly Workload[];
  readonly livePods: LivePods;
  private readonly memberships: readonly Membership[];
  private knownLimits?: PodLimits;
  private solution?: { readonly podSets: readonly PodSet[]; readonly outcomes: readonly Outcome[] };

  /**
   * The first objects are placed. `evidence` only describes the cluster, and yields to an object of the same name.
   * A declared pool counts where no MachineConfigPool has its name.
   */
  constructor(
    private readonly placed: readonly KubeObject[],
    private readonly evidence: readonly KubeObject[] = [],
    private readonly declaredPools: readonly Pool[] = [],
    private readonly limitsOn: (placement: Placement) => PodLimits = () => NO_LIMITS,
  ) {
    const all = evidence.length > 0 ? [...placed, ...evidence] : placed;
    this.objects = all;
    this.snapshot = new ClusterSnapshot(all);
    this.nodes = this.snapshot.nodes.all;
    this.pools = uniqueBy([...all.filter(isMachineConfigPool).map(poolOfObject), ...declaredPools], ({ name }) => name);
    this.workloads = workloadsOf(placed);
    this.livePods = livePodsOf(placed, evidence, this.workloads);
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

  get limits(): PodLimits {
    this.knownLimits ??= this.limitsOn(this);
    return this.knownLimits;
  }

  /** How many pods it asks for. A DaemonSet counts as one where no nodes are known. */
  wantedBy(workload: Workload): number {
    const { snapshot } = this;
    if (workload.kind !== 'DaemonSet' || this.nodes.length === 0) return workload.replicas;
    return snapshot.reachOf(snapshot.admission.admit(workload)).nodes.length;
  }

  /** The same cluster, with each object followed by those that `copiesOf` gives for it. */
  withCopies(copiesOf: (object: KubeObject) => KubeObject[]): Placement {
    const extended = (objects: readonly KubeObject[]): KubeObject[] =>
      objects.flatMap((object) => [object, ...copiesOf(object)]);
    return new Placement(extended(this.placed), extended(this.evidence), this.declaredPools, this.limitsOn);
  }

  /** The node's MachineConfigPool or, in a hosted cluster, its NodePool. */
  poolOf({ index, labels }: ClusterNode): string | null {
    const { pool, customPools } = this.memberships[index] as Membership;
    return pool ?? (customPools.length > 1 ? null : (labelOf(labels, HYPERSHIFT_NODE_POOL) ?? null));
  }

  maxUnavailableIn(pool: string | null): Pool['maxUnavailable'] {
    return [...this.pools, ...this.declaredPools].find(({ name, maxUnavailable }) => name === pool && maxUnavailable)
      ?.maxUnavailable;
  }

  customPoolsOf({ index }: ClusterNode): readonly string[] {
    return (this.memberships[index] as Membership).customPools;
  }

  /** The pods on the nodes that belong to none of the workloads. */
  private otherLoad(): PodSet[] {
    const nodeOf = (pod: KubeObject): ClusterNode | undefined => this.snapshot.nodes.named(podSpecOf(pod).nodeName);
    const bound = [...this.livePods.unowned, ...this.livePods.others].filter(nodeOf);
    return groupPods(bound).map(
      ({ workload, pods }) =>
        new PodSet(workload, this.snapshot, { pods, boundTo: pods.flatMap((pod) => nodeOf(pod) ?? []) }),
    );
  }

  /** Solving narrows each pod set's nodes. None is handed out before that, so reading changes nothing. */
  private solved(): NonNullable<Placement['solution']> {
    if (!this.solution) {
      const podSets = this.workloads.map((workload) => new PodSet(workload, this.snapshot));
      this.solution = { podSets, outcomes: outcomesOf(podSets, this.otherLoad(), this.nodes, () => this.limits) };
    }
    return this.solution;
  }
}
