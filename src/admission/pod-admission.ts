import { CLAIM, templateClaimMatcher } from '../model/claims';
import type { ClusterFacts } from '../model/cluster';
import { groupBy, remember, valueAt } from '../model/collections';
import type { PodSpec } from '../model/kubernetes.generated';
import { type Labels, nameOf, namespaceOf, readLabels } from '../model/object';
import type { ObjectIndex } from '../model/object-index';
import { NEWEST_MINOR } from '../model/served';
import { isApplied } from '../model/sync-order';
import type { Workload } from '../model/workload';
import type { Placement } from '../placement/placement';
import type { PodLimit, PodLimits } from '../placement/pod-limits';
import { accountReferenceOf } from '../references/of-pods';
import { Targets } from '../references/targets';
import { clusterMinorIn, isOpenShift } from './cluster';
import { limitRangeRefusal } from './limit-range';
import { podSecurityRefusal, policyOf } from './pod-security';
import { type Contention, QuotaRoom } from './quota-room';
import { type Quota, quotaOf, unstatedResourceRefusal } from './quota-usage';
import type { Pod, Refusal } from './refusal';
import { withDefaults } from './resources';
import { SccAdmission } from './scc/admission';
import { webhookRefusalsIn } from './webhook';

const QUOTA = '/ResourceQuota';
const LIMIT_RANGE = '/LimitRange';

/** What the API server's admission does to the pods of one cluster. Each answer is worked out when first asked for. */
export class PodAdmission implements PodLimits {
  private readonly minor: number;
  private readonly scc: SccAdmission | undefined;
  private readonly targets: Targets;
  private readonly refusals = new Map<Workload, readonly Refusal[]>();
  private readonly quotas = new Map<string, readonly Quota[]>();
  private readonly rooms = new Map<string, QuotaRoom>();
  private webhooks?: ReadonlyMap<Workload, Refusal>;
  private byNamespace?: ReadonlyMap<string, readonly Workload[]>;
  private defaultPriorityClass?: string;

  /** Answers are about the placement's very `workloads`. */
  constructor(
    private readonly index: ObjectIndex,
    facts: ClusterFacts | undefined,
    private readonly placement: Pick<Placement, 'workloads' | 'wantedBy'>,
  ) {
    this.minor = clusterMinorIn(index, facts) ?? NEWEST_MINOR;
    this.scc =
      placement.workloads.length > 0 && isOpenShift(index, facts) ? new SccAdmission(index, this.minor) : undefined;
    this.targets = new Targets(index);
  }

  /**
   * The most pods that can exist at once: 0 if they are refused outright, and under a quota what it leaves
   * beside the namespace's other workloads. Undefined if nothing limits them.
   */
  readonly limitOf = (workload: Workload): PodLimit | undefined => {
    const refusal = this.refusalsOf(workload).find(({ certainty }) => certainty === 'sure');
    if (refusal) return { pods: 0, reason: refusal.reason };
    const account = accountReferenceOf(workload);
    if (this.targets.absenceOf(account) === 'sure')
      return { pods: 0, reason: `ServiceAccount ${account.name} does not exist` };
    return this.quotaRoomIn(workload.namespace)?.limits.get(workload);
  };

  /** Why fewer pods may be admitted than `limitOf` says. */
  readonly doubtOf = (workload: Workload): string | undefined => {
    const room = this.quotaRoomIn(workload.namespace);
    const account = accountReferenceOf(workload);
    const reason =
      this.refusalsOf(workload).find(({ certainty }) => certainty !== 'sure')?.reason ??
      room?.contended.get(workload) ??
      room?.crowdedOut.get(workload) ??
      (this.targets.absenceOf(account) === 'likely' ? `ServiceAccount ${account.name} is not in the input` : undefined);
    return reason && `its pods may be refused, because ${reason}`;
  };

  /** What stops each of its pods, however few there are. */
  refusalsOf(workload: Workload): readonly Refusal[] {
    return remember(this.refusals, workload, () => {
      if (!isApplied(workload.object)) return [];
      const { namespace, object, templatePath } = workload;
      const annotations = readLabels(valueAt(object, [...templatePath, 'metadata', 'annotations']) as Labels);
      const pod = { annotations, spec: workload.pod };
      const ranges = this.index.inNamespace(LIMIT_RANGE, namespace);
      this.webhooks ??= webhookRefusalsIn(this.index, this.placement.workloads);
      return [
        this.scc?.refusalOf(workload, pod),
        this.podSecurityRefusalOf(workload, pod),
        ranges.length > 0 ? limitRangeRefusal(workload, withDefaults(workload, ranges), ranges) : undefined,
        ...this.quotasIn(namespace).map((quota) => unstatedResourceRefusal(quota, this.counted(workload))),
        this.webhooks.get(workload),
      ].filter((refusal) => refusal !== undefined);
    });
  }

  /** Undefined for a namespace without a quota. Workloads that are refused outright take no part. */
  quotaRoomIn(namespace: string): QuotaRoom | undefined {
    const quotas = this.quotasIn(namespace);
    if (quotas.length === 0) return undefined;
    return remember(this.rooms, namespace, () => {
      this.byNamespace ??= groupBy(this.placement.workloads, (workload) => workload.namespace);
      const workloads = (this.byNamespace.get(namespace) ?? []).filter(
        (workload) =>
          isApplied(workload.object) && this.refusalsOf(workload).every(({ certainty }) => certainty !== 'sure'),
      );
      const isFromTemplate = templateClaimMatcher(workloads.map(({ object }) => object));
      return new QuotaRoom(
        quotas,
        workloads.map((workload) => ({
          workload,
          pod: this.counted(workload),
          wanted: this.placement.wantedBy(workload),
        })),
        this.index.inNamespace(CLAIM, namespace).filter((claim) => !isFromTemplate(nameOf(claim))),
      );
    });
  }

  contentions(): Contention[] {
    const namespaces = new Set(this.index.ofKind(QUOTA).map(namespaceOf));
    return [...namespaces].flatMap((namespace) => this.quotaRoomIn(namespace)?.contentions ?? []);
  }

  private quotasIn(namespace: string): readonly Quota[] {
    return remember(this.quotas, namespace, () => this.index.inNamespace(QUOTA, namespace).map(quotaOf));
  }

  private podSecurityRefusalOf(workload: Workload, pod: Pod): Refusal | undefined {
    const [home] = this.index.named('/Namespace', workload.namespace);
    const policy = home && policyOf(readLabels(home.metadata?.labels), this.minor);
    if (!policy) return undefined;
    const refusals = (this.scc?.admitted(workload, pod) ?? [pod.spec]).map((spec) =>
      podSecurityRefusal({ ...pod, spec }, workload.namespace, policy),
    );
    return refusals.includes(undefined) ? undefined : refusals[0];
  }

  /** The pod as it reaches the quotas, which come after all that fills something in. */
  private counted(workload: Workload): PodSpec {
    const { index } = this;
    const pod = withDefaults(workload, index.inNamespace(LIMIT_RANGE, workload.namespace));
    const [runtimeClass] = index.named('node.k8s.io/RuntimeClass', pod.runtimeClassName ?? '');
    this.defaultPriorityClass ??=
      index.ofKind('scheduling.k8s.io/PriorityClass').find(({ globalDefault }) => globalDefault === true)?.metadata
        ?.name ?? '';
    if (!runtimeClass && !this.defaultPriorityClass) return pod;
    return {
      ...pod,
      overhead: pod.overhead ?? (valueAt(runtimeClass, ['overhead', 'podFixed']) as PodSpec['overhead']),
      priorityClassName: pod.priorityClassName || this.defaultPriorityClass,
    };
  }
}
