import { merged, remember } from '../model/collections';
import { PER_POD_LABEL, REQUIRED, REVISION_LABELS } from '../model/keys';
import type { PodAffinityTerm, PodSpec, Taint, TopologySpreadConstraint } from '../model/kubernetes.generated';
import { type KubeObject, type Labels, specOf } from '../model/object';
import { runsToCompletion, type Workload } from '../model/workload';
import type { Claim } from './claims';
import { describeAmount, type HostPort, hostPortsOf, requestsOf } from './demands';
import { firstUntolerated } from './match';
import { type ClusterNode, domainOf, setOf, WHOLE_CLUSTER } from './nodes';
import { PodTerm } from './pod-terms';
import { firstUnusable, type PodVolumes, volumesOf, volumesOfPods } from './pod-volumes';
import type { Reach } from './reach';
import type { ClusterSnapshot } from './snapshot';

export interface Request {
  readonly resource: string;
  readonly amount: number;
  readonly allocatable: Float64Array;
}

export interface Spread {
  readonly term: PodTerm;
  readonly constraint: TopologySpreadConstraint;
}

export interface PodSetOptions {
  /** @default 1 */
  readonly revision?: number;
  /** For a workload that is known only by its pods. */
  readonly pods?: readonly KubeObject[];
  /** The node of each pod, if they were there first and stay there. */
  readonly boundTo?: readonly ClusterNode[];
}

function missingLabelAt(node: ClusterNode, terms: readonly PodTerm[]): string | undefined {
  return terms.find(({ domains }) => domainOf(domains, node) < 0)?.topologyKey;
}

/** The very same list if nothing goes, so that what is worked out for it can be shared. */
function keep(nodes: readonly ClusterNode[], isKept: (node: ClusterNode) => boolean): readonly ClusterNode[] {
  const kept = nodes.filter(isKept);
  return kept.length === nodes.length ? nodes : kept;
}

function controllerLabels({ kind, namespace, name }: Workload, revision: number): Labels {
  const revisionLabel = REVISION_LABELS[kind];
  if (revisionLabel) return { [revisionLabel]: `${kind}.${namespace}.${name}.${revision}` };
  return kind === 'Job' ? { 'job-name': name, 'batch.kubernetes.io/job-name': name } : {};
}

/** A ReadWriteOncePod claim acts as anti-affinity, across the whole cluster, to the pods that bear this label. */
const userLabelOf = ({ name }: Claim): Labels => ({ [`claim ${name}`]: 'mounted' });

function soleUseOf(claim: Claim): PodAffinityTerm {
  return { topologyKey: WHOLE_CLUSTER, labelSelector: { matchLabels: userLabelOf(claim) } };
}

/** One revision of a workload's pods, as the scheduler sees them. */
export class PodSet {
  readonly namespace: string;
  readonly labels: Labels;
  readonly pod: PodSpec;
  readonly isDaemon: boolean;
  readonly isJob: boolean;
  /** A pod is made only once those of lower ordinals run. */
  readonly isOrdered: boolean;
  /** NaN when its class is not in the input. */
  readonly priority: number;
  readonly hostPorts: readonly HostPort[];
  readonly volumes: PodVolumes;
  readonly affinity: readonly PodTerm[];
  readonly antiAffinity: readonly PodTerm[];
  readonly spreads: readonly Spread[];
  /** The anti-affinity terms that keep its own pods apart. */
  readonly apart: readonly PodTerm[];
  /** Why no answer can be sure, if so. */
  doubt: string | undefined;

  private known?: { reach: Reach; requests: readonly Request[]; shape: string; eligible: readonly ClusterNode[] };
  private readonly preempts: boolean;
  /** The terms that no node without their topology label can meet. */
  private readonly needingLabels: readonly PodTerm[];
  private readonly spreadTerms: readonly PodTerm[];
  private readonly counted = new Map<Spread, readonly ClusterNode[]>();
  private readonly exclusions = new Map<ClusterNode, string>();

  constructor(
    readonly workload: Workload,
    readonly snapshot: ClusterSnapshot,
    private readonly options: PodSetOptions = {},
  ) {
    const { revision = 1, pods } = options;
    this.namespace = workload.namespace;
    this.volumes = pods ? volumesOfPods(workload, pods, snapshot.claims) : volumesOf(workload, () => snapshot.claims);
    const forOnePod = this.volumes.shared.filter(({ isForOnePod }) => isForOnePod);
    const labels = pods ? workload.podLabels : merged(workload.podLabels, controllerLabels(workload, revision));
    this.labels = forOnePod.length > 0 ? Object.assign({}, labels, ...forOnePod.map(userLabelOf)) : labels;
    this.pod = snapshot.admission.admit(workload);
    this.isDaemon = workload.kind === 'DaemonSet';
    this.isJob = runsToCompletion(workload);
    this.isOrdered =
      workload.kind === 'StatefulSet' &&
      specOf<{ podManagementPolicy: string }>(workload.object).podManagementPolicy !== 'Parallel';
    ({ priority: this.priority, preempts: this.preempts } = snapshot.admission.priorityOf(this.pod));
    this.hostPorts = hostPortsOf(this.pod);

    // A pod that names its node skips the scheduler, and with it these terms.
    const { affinity, topologySpreadConstraints } = this.pod.nodeName ? ({} as PodSpec) : this.pod;
    const termOf = (term: ConstructorParameters<typeof PodTerm>[0]): PodTerm => new PodTerm(term, this, snapshot);
    this.affinity = affinity?.podAffinity?.[REQUIRED]?.map(termOf) ?? [];
    this.antiAffinity = [...(this.pod.affinity?.podAntiAffinity?.[REQUIRED] ?? []), ...forOnePod.map(soleUseOf)].map(
      termOf,
    );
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

  /** Equal for pod sets with equal requests. */
  get shape(): string {
    return this.onNodes().shape;
  }

  /** The nodes that can take one of its pods. */
  get eligible(): readonly ClusterNode[] {
    return this.onNodes().eligible;
  }

  get wanted(): number {
    return this.options.boundTo?.length ?? (this.isDaemon ? this.reach.nodes.length : this.workload.replicas);
  }

  /** The nodes of pods that are bound already, and so were there first. */
  get boundTo(): readonly ClusterNode[] | undefined {
    const isBound = this.pod.nodeName && this.wanted === 1 && this.eligible.length === 1;
    return this.options.boundTo ?? (isBound ? this.eligible : undefined);
  }

  /** Why no count of its pods can be sure, if so. */
  get missingEvidence(): string | undefined {
    if (this.doubt) return this.doubt;
    for (const { resource, allocatable } of this.requests) {
      const node =
        resource !== 'pods' &&
        allocatable.includes(Infinity) &&
        this.eligible.find(({ index }) => allocatable[index] === Infinity);
      if (node) return `node ${node.name} does not report its allocatable ${resource}`;
    }
    return undefined;
  }

  /** The pods below this priority make way for its own. */
  get preemptsBelow(): number {
    return this.preempts && !this.pod.nodeName ? this.priority : -Infinity;
  }

  /** An unknown priority neither preempts nor is preempted. */
  canPreempt({ priority }: PodSet): boolean {
    return priority < this.preemptsBelow;
  }

  tolerates(taint: Taint): boolean {
    return !firstUntolerated([taint], this.pod.tolerations ?? []);
  }

  /** Rules out the eligible nodes for which `reasonAt` gives a reason. */
  exclude(reasonAt: (node: ClusterNode) => string | undefined): void {
    const known = this.onNodes();
    known.eligible = keep(known.eligible, (node) => {
      const reason = reasonAt(node);
      if (reason) this.exclusions.set(node, reason);
      return !reason;
    });
  }

  accepts(node: ClusterNode): boolean {
    return setOf(this.eligible).has(node);
  }

  rejectionOf(node: ClusterNode): string | undefined {
    return this.reach.rejectionOf(node) ?? this.misfitAt(node, this.requests) ?? this.exclusions.get(node);
  }

  amountOf(wanted: string): number {
    for (const { resource, amount } of this.requests) if (resource === wanted) return amount;
    return 0;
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
      const { boundTo } = this.options;
      const shape = requests.map(({ resource, amount }) => `${resource}=${amount}`).join();
      const fitting = (): readonly ClusterNode[] => keep(reach.nodes, (node) => !this.misfitAt(node, requests));
      const asksOnlyForRoom = this.needingLabels.length + this.volumes.all.length === 0;
      const eligible = boundTo
        ? [...new Set(boundTo)]
        : asksOnlyForRoom
          ? remember(reach.withRoomFor, shape, fitting)
          : fitting();
      this.known = { reach, requests, shape, eligible };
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
    if (key) return `the node lacks the topology label ${key}`;
    const { shared, perPod } = this.volumes;
    const suitsNoPod = perPod.length > 0 && perPod.every((claims) => firstUnusable(claims, node));
    return firstUnusable(suitsNoPod ? (perPod[0] ?? []) : shared, node)?.limit;
  }

  private unmodelled(): string | undefined {
    const { pod, volumes } = this;
    if (this.usesOtherScheduler) return `it uses the scheduler ${pod.schedulerName}`;
    if (pod.schedulingGates?.length) return 'it has scheduling gates';
    if (pod.resourceClaims?.length) return 'it has resource claims, whose devices are not modelled';
    if (volumes.doubt) return volumes.doubt;
    if (pod.runtimeClassName && !this.snapshot.admission.runtimeClassOf(pod)) {
      return `RuntimeClass ${pod.runtimeClassName} is not in the input, and may add constraints`;
    }
    const perPod = this.terms.some(({ requirements }) => requirements?.some(({ key }) => PER_POD_LABEL.test(key)));
    return perPod ? 'it selects pods by a label that differs between replicas' : undefined;
  }
}
