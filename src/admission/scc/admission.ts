/** OpenShift admits a pod under an SCC that its ServiceAccount may use. */
import { greatest, uniqueBy } from '../../model/collections';
import type { PodSpec } from '../../model/kubernetes.generated';
import { isFromCluster, labelOf, nameOf, readLabels } from '../../model/object';
import type { ObjectIndex } from '../../model/object-index';
import { listSome } from '../../model/text';
import type { Workload } from '../../model/workload';
import { accountNameOf, SERVICE_ACCOUNT } from '../../references/of-pods';
import type { Pod, Refusal } from '../refusal';
import { type Constraints, RESTRICTED_V2, SCC, stockConstraints } from './constraints';
import { type Grants, grantFinder } from './grants';
import { type SccFault, sccFaults, withSccDefaults } from './match';

const REQUIRED_SCC = 'openshift.io/required-scc';
/** SCCs do not apply in these, nor in a namespace with one of these run levels. */
const EXEMPT_NAMESPACE = /^(?:default|kube-system|kube-public|openshift|openshift-infra|openshift-node)$/;
const EXEMPT_RUN_LEVEL = /^[01]$/;

interface Verdict {
  readonly name: string;
  readonly constraints: Constraints;
  readonly faults: readonly SccFault[];
}

const sureFaultsIn = ({ faults }: Verdict): number => faults.filter(({ isUndecided }) => !isUndecided).length;

export class SccAdmission {
  private readonly all: Map<string, Constraints>;
  private readonly grantsOf: ReturnType<typeof grantFinder>;

  constructor(
    private readonly index: ObjectIndex,
    private readonly minor: number,
  ) {
    this.all = stockConstraints(minor);
    for (const object of index.ofKind(SCC)) {
      // OpenShift grants its restricted SCCs through bindings, which a copy of the SCC does not show.
      const { groups = [] } = this.all.get(nameOf(object)) ?? {};
      const own = object as Constraints;
      this.all.set(nameOf(object), { ...own, groups: [...groups, ...(own.groups ?? [])] });
    }
    this.grantsOf = grantFinder(index);
  }

  refusalOf(workload: Workload, pod: Pod): Refusal | undefined {
    if (this.isExempt(workload.namespace)) return undefined;
    const account = accountNameOf(pod.spec);
    const required = labelOf(pod.annotations, REQUIRED_SCC);
    const grants = this.grantsOf(workload.namespace, account);
    const usable: [string, Constraints][] = [];
    for (const entry of this.usable(grants, pod)) {
      if (this.faultsUnder(entry[1], workload).length === 0) return undefined;
      usable.push(entry);
    }

    const verdicts = this.verdicts(usable, workload).sort((left, right) => sureFaultsIn(left) - sureFaultsIn(right));
    // That a pod has no user namespace is true of nearly all, and hides the setting that is worth changing.
    const isTelling = (verdict: Verdict): boolean =>
      sureFaultsIn(verdict) === 0 || verdict.constraints.userNamespaceLevel !== 'RequirePodLevel';
    const nearest = verdicts.find(isTelling) ?? verdicts[0];
    const unknown = [
      ...[...grants.named(), ...(required ? [required] : [])]
        .filter((name) => !this.all.has(name) && name === (required ?? name))
        .map((name) => `SCC ${name}`),
      ...grants.unknownRoles.map((name) => `role ${name}`),
    ];
    const texts = uniqueBy(nearest?.faults ?? [], ({ text }) => text).map(({ text }) => text);
    const detail = nearest ? `under ${nearest.name}, ${listSome(texts)}` : `it requires ${required}`;
    const enough = required ?? this.verdicts([...this.all], workload).find(({ faults }) => faults.length === 0)?.name;
    return {
      certainty:
        unknown.length > 0 || (nearest && sureFaultsIn(nearest) === 0) ? 'undecided' : this.certaintyFor(workload),
      reason:
        `no SCC that ServiceAccount ${account} is known to have admits them: ${detail}` +
        (unknown.length > 0 ? `. The input does not describe ${listSome([...new Set(unknown)])}` : ''),
      remedy: `${nearest ? 'Remove those settings, since OpenShift fills in the ids. Or bind' : 'Bind'} the ServiceAccount to a role that may use SCC ${enough ?? 'privileged'}.`,
      field: nearest?.faults[0]?.field ?? ['metadata', 'annotations', REQUIRED_SCC],
    };
  }

  /** The pod as each SCC that may be chosen for it leaves it. A higher priority wins. */
  admitted(workload: Workload, pod: Pod): PodSpec[] {
    if (this.isExempt(workload.namespace)) return [pod.spec];
    const grants = this.grantsOf(workload.namespace, accountNameOf(pod.spec));
    const admitting = this.verdicts([...this.usable(grants, pod)], workload)
      .filter((verdict) => sureFaultsIn(verdict) === 0)
      .map(({ constraints }) => constraints);
    const top = greatest(admitting, ({ priority }) => priority ?? 0);
    const chosen = admitting.filter(({ priority }) => (priority ?? 0) === top);
    return (chosen.length > 0 ? chosen : [RESTRICTED_V2]).map((constraints) => withSccDefaults(pod.spec, constraints));
  }

  /** One at a time, since the first is nearly always enough. */
  private *usable(grants: Grants, { annotations }: Pod): Iterable<[string, Constraints]> {
    const required = labelOf(annotations, REQUIRED_SCC);
    for (const [name, constraints] of this.all)
      if (name === (required ?? name) && grants.allows(name, constraints)) yield [name, constraints];
  }

  private verdicts(among: readonly [string, Constraints][], workload: Workload): Verdict[] {
    return among.map(([name, constraints]) => ({ name, constraints, faults: this.faultsUnder(constraints, workload) }));
  }

  private faultsUnder(constraints: Constraints, { namespace, pod }: Workload): SccFault[] {
    // Only the cluster's copy of a Namespace has the ranges that OpenShift gave it.
    const allocated = this.index
      .named('/Namespace', namespace)
      .find(({ metadata }) =>
        Object.keys(metadata?.annotations ?? {}).some((key) => key.startsWith('openshift.io/sa.scc.')),
      );
    return sccFaults(pod, constraints, allocated, this.minor);
  }

  /**
   * Whoever made the account or its namespace may also have granted it an SCC, and OpenShift's own namespaces
   * may have a run level. A bare Pod also has the SCCs of its creator.
   */
  private certaintyFor({ kind, namespace, pod }: Workload): Refusal['certainty'] {
    const { index } = this;
    const account = accountNameOf(pod);
    const home = index.named('/Namespace', namespace);
    const owners = account === 'default' ? home : index.named(SERVICE_ACCOUNT, account, namespace);
    const isOwn = owners.some((object) => index.isSent(object) && !isFromCluster(object));
    return kind !== 'Pod' && isOwn && (home.length > 0 || !namespace.startsWith('openshift-')) ? 'sure' : 'likely';
  }

  private isExempt(namespace: string): boolean {
    return (
      EXEMPT_NAMESPACE.test(namespace) ||
      this.index
        .named('/Namespace', namespace)
        .some(({ metadata }) =>
          EXEMPT_RUN_LEVEL.test(labelOf(readLabels(metadata?.labels), 'openshift.io/run-level') ?? ''),
        )
    );
  }
}
