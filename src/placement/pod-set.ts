import { remember, valueAt } from '../model/collections';
import { REQUIRED } from '../model/keys';
import type { PodSpec, TopologySpreadConstraint } from '../model/kubernetes.generated';
import type { KubeObject, Labels } from '../model/object';
import { runsToCompletion, type Workload } from '../model/workload';
import { Admission } from './admission';
import { describeAmount, type HostPort, hostPortsOf, requestsOf } from './demands';
import { type ClusterNode, domainOf, Nodes } from './nodes';
import { PodTerm, REVISION_LABELS } from './pod-terms';
import { type NodeConstraints, Reach, reachKeyOf } from './reach';

export interface Request {
  readonly resource: string;
  readonly amount: number;
  readonly allocatable: Float64Array;
}

export interface Spread {
  readonly term: PodTerm;
  readonly constraint: TopologySpreadConstraint;
}

/** Labels that differ between the pods of one workload. */
const PER_POD_LABEL = /(?:pod-name|pod-index|job-completion-index)$/;

/** What every workload of one cluster is placed on. */
export class ClusterSnapshot {
  readonly nodes: Nodes;
  readonly admission: Admission;
  private readonly reaches = new Map<string, Reach>();

  constructor(objects: readonly KubeObject[]) {
    this.nodes = new Nodes(objects);
    this.admission = new Admission(objects);
  }

  reachOf(pod: NodeConstraints): Reach {
    return remember(this.reaches, reachKeyOf(pod), () => new Reach(pod, this.nodes.all));
  }
}

function missingLabelAt(node: ClusterNode, terms: readonly PodTerm[]): string | undefined {
  return terms.find(({ domains }) => domainOf(domains, node) < 0)?.topologyKey;
}

function controllerLabels({ kind, namespace, name }: Workload, revision: number): Labels {
  const revisionLabel = REVISION_LABELS[kind];
  if (revisionLabel) return { [revisionLabel]: `${kind}.${namespace}.${name}.${revision}` };
  return kind === 'Job' ? { 'job-name': name, 'batch.kubernetes.io/job-name': name } : {};
}

/** One revision of a workload's pods, as the scheduler sees them. */
export class PodSet {
  readonly namespace: string;
  readonly labels: Labels;
  readonly pod: PodSpec;
  readonly isDaemon: boolean;
  readonly isJob: boolean;
  readonly hostPorts: readonly HostPort[];
  readonly affinity: readonly PodTerm[];
  readonly antiAffinity: readonly PodTerm[];
  readonly spreads: readonly Spread[];
  /** The anti-affinity terms that keep its own pods apart. */
  readonly apart: readonly PodTerm[];
  /** Why no answer can be sure, if so. */
  doubt: string | undefined;

  private known?: { reach: Reach; requests: readonly Request[]; eligible: readonly ClusterNode[] };
  /** The terms that no node without their topology label can meet. */
  private readonly needingLabels: readonly PodTerm[];
  private readonly spreadTerms: readonly PodTerm[];
  private readonly counted = new Map<Spread, readonly ClusterNode[]>();
  private readonly exclusions = new Map<ClusterNode, string>();

  constructor(
    readonly workload: Workload,
    readonly snapshot: ClusterSnapshot,
    revision = 1,
  ) {
    this.namespace = workload.namespace;
    this.labels = { ...workload.podLabels, ...controllerLabels(workload, revision) };
    this.pod = snapshot.admission.admit(workload);
    this.isDaemon = workload.kind === 'DaemonSet';
    this.isJob = runsToCompletion(workload);
    this.hostPorts = hostPortsOf(this.pod);

    // A pod that names its node skips the scheduler, and with it these terms.
    const { affinity, topologySpreadConstraints } = this.pod.nodeName ? ({} as PodSpec) : this.pod;
    const termOf = (term: ConstructorParameters<typeof PodTerm>[0]): PodTerm => new PodTerm(term, this, snapshot);
    this.affinity = affinity?.podAffinity?.[REQUIRED]?.map(termOf) ?? [];
    this.antiAffinity = this.pod.affinity?.podAntiAffinity?.[REQUIRED]?.map(termOf) ?? [];
    this.apart = this.pod.nodeName ? [] : this.antiAffinity.filter((term) => term.selects(this));
    const hardSpreads = (topologySpreadConstraints ?? [])
      .filter(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule')
      .map((constraint) => ({ term: termOf(constraint), constraint }));
    // A DaemonSet's pod has affinity to its one node, so a spread that honours affinity sees no other domain.
    const isMoot = ({ constraint }: Spread): boolean => this.isDaemon && constraint.nodeAffinityPolicy !== 'Ignore';
    this.spreads = hardSpreads.filter((spread) => !isMoot(spread));
    this.spreadTerms = hardSpreads.map(({ term }) => term);
    this.needingLabels = [...this.affinity, ...this.spreadTerms];
    const needsDomains = hardSpreads.some((spread) => isMoot(spread) && (spread.constraint.minDomains ?? 1) > 1);
    this.doubt = needsDomains ? 'minDomains on a DaemonSet is not modelled' : this.unmodelled();
  }

  get terms(): PodTerm[] {
    return [...this.antiAffinity, ...this.needingLabels];
  }

  get usesOtherScheduler(): boolean {
    return (this.pod.schedulerName || 'default-scheduler') !== 'default-scheduler';
  }

  get reach(): Reach {
    return this.onNodes().reach;
  }

  get requests(): readonly Request[] {
    return this.onNodes().requests;
  }

  /** The nodes that can take one of its pods. */
  get eligible(): readonly ClusterNode[] {
    return this.onNodes().eligible;
  }

  get wanted(): number {
    return this.isDaemon ? this.reach.nodes.length : this.workload.replicas;
  }

  /** The node of a pod that is bound already, and so was there first. */
  get boundTo(): ClusterNode | undefined {
    return this.pod.nodeName && this.wanted === 1 ? this.eligible[0] : undefined;
  }

  /** Rules out the eligible nodes for which `reasonAt` gives a reason. */
  exclude(reasonAt: (node: ClusterNode) => string | undefined): void {
    const known = this.onNodes();
    known.eligible = known.eligible.filter((node) => {
      const reason = reasonAt(node);
      if (reason) this.exclusions.set(node, reason);
      return !reason;
    });
  }

  rejectionOf(node: ClusterNode): string | undefined {
    return this.reach.rejectionOf(node) ?? this.misfitAt(node, this.requests) ?? this.exclusions.get(node);
  }

  amountOf(wanted: string): number {
    return this.requests.find(({ resource }) => resource === wanted)?.amount ?? 0;
  }

  /** How many of its pods the node holds when it is otherwise empty. */
  slotsAt(node: ClusterNode): number {
    let slots = this.isDaemon || this.hostPorts.length > 0 ? 1 : Infinity;
    for (const { amount, allocatable } of this.requests) {
      slots = Math.min(slots, Math.floor((allocatable[node.index] ?? 0) / amount));
    }
    return slots;
  }

  /** Whether its own anti-affinity forbids a second pod on the node. */
  isKeptApartAt(node: ClusterNode): boolean {
    return this.apart.some(({ domains }) => domainOf(domains, node) >= 0);
  }

  /** The nodes whose pods a spread constraint counts. Their domains count even where no pod can go. */
  nodesCountedBy(spread: Spread): readonly ClusterNode[] {
    const { nodeAffinityPolicy, nodeTaintsPolicy } = spread.constraint;
    return remember(this.counted, spread, () =>
      (nodeAffinityPolicy === 'Ignore' ? this.snapshot.nodes.all : this.reach.selected).filter(
        (node) =>
          !missingLabelAt(node, this.spreadTerms) &&
          (nodeTaintsPolicy !== 'Honor' || this.reach.toleratesTaintsOf(node)),
      ),
    );
  }

  /** Worked out on first use, since most rules need no nodes. */
  private onNodes(): NonNullable<PodSet['known']> {
    if (!this.known) {
      const reach = this.snapshot.reachOf(this.pod);
      const requests = Array.from(requestsOf(this.pod), ([resource, amount]) => ({
        resource,
        amount,
        allocatable: this.snapshot.nodes.allocatable(resource),
      }));
      this.known = { reach, requests, eligible: reach.nodes.filter((node) => !this.misfitAt(node, requests)) };
    }
    return this.known;
  }

  private misfitAt(node: ClusterNode, requests: readonly Request[]): string | undefined {
    for (const { resource, amount, allocatable } of requests) {
      const available = allocatable[node.index] ?? 0;
      if (amount > available) {
        return `the pod requests ${describeAmount(resource, amount)} ${resource}, and the node has ${describeAmount(resource, available)}`;
      }
    }
    const key = missingLabelAt(node, this.needingLabels);
    return key && `the node lacks the topology label ${key}`;
  }

  private unmodelled(): string | undefined {
    const { pod, workload } = this;
    const claimTemplates = valueAt(workload.object, ['spec', 'volumeClaimTemplates', 0]);
    if (this.usesOtherScheduler) return `it uses the scheduler ${pod.schedulerName}`;
    if (pod.schedulingGates?.length) return 'it has scheduling gates';
    if (pod.resourceClaims?.length) return 'it has resource claims, whose devices are not modelled';
    if (claimTemplates || pod.volumes?.some((volume) => volume.persistentVolumeClaim || volume.ephemeral)) {
      return 'it mounts a persistent volume, whose topology is not modelled';
    }
    if (pod.runtimeClassName && !this.snapshot.admission.runtimeClassOf(pod)) {
      return `RuntimeClass ${pod.runtimeClassName} is not in the input, and may add constraints`;
    }
    const perPod = this.terms.some(({ requirements }) => requirements?.some(({ key }) => PER_POD_LABEL.test(key)));
    return perPod ? 'it selects pods by a label that differs between replicas' : undefined;
  }
}
