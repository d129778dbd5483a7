import { remember } from '../model/collections';
import { NAMESPACE_NAME, REVISION_LABELS } from '../model/keys';
import type { PodAffinityTerm, TopologySpreadConstraint } from '../model/kubernetes.generated';
import { type Labels, labelOf } from '../model/object';
import { type Requirement, requirementsOf } from '../model/selector';
import type { Admission } from './admission';
import { firstUnmet } from './match';
import type { Domains, Nodes } from './nodes';

export interface Pods {
  readonly namespace: string;
  readonly labels: Labels;
}

/** Which pods an affinity term, an anti-affinity term or a spread constraint is about. */
export class PodTerm {
  readonly topologyKey: string;
  readonly domains: Domains;
  /** Undefined when it has no selector, and so matches no pod. */
  readonly requirements: readonly Requirement[] | undefined;
  /** It does not see the pods of the revision before. */
  readonly perRevision: boolean;

  constructor(
    private readonly term: PodAffinityTerm | TopologySpreadConstraint,
    private readonly owner: Pods,
    private readonly snapshot: { admission: Admission; nodes: Nodes },
  ) {
    const fromOwner = (keys: readonly string[] | undefined, operator: string): Requirement[] =>
      (keys ?? []).flatMap((key) => {
        const value = labelOf(owner.labels, key);
        return value === undefined ? [] : [{ key, operator, values: [value] }];
      });
    const matched = fromOwner(term.matchLabelKeys, 'In');
    const mismatched = fromOwner((term as PodAffinityTerm).mismatchLabelKeys, 'NotIn');
    const requirements = [...requirementsOf(term.labelSelector), ...matched, ...mismatched];
    // For spreading, the scheduler counts no pod under an empty selector.
    const matchesNothing = !term.labelSelector || ('maxSkew' in term && requirements.length === 0);
    this.topologyKey = term.topologyKey;
    this.domains = snapshot.nodes.domainsOf(term.topologyKey);
    this.requirements = matchesNothing ? undefined : requirements;
    this.perRevision = matched.some(({ key }) => Object.values(REVISION_LABELS).includes(key));
  }

  /** It looks beyond its owner's namespace. */
  get crossesNamespaces(): boolean {
    const { namespaces, namespaceSelector } = this.term as PodAffinityTerm;
    return Boolean(namespaceSelector || namespaces?.some((name) => name !== this.owner.namespace));
  }

  /** Undefined when that turns on the labels of a Namespace that is not in the input. */
  selects({ namespace, labels }: Pods): boolean | undefined {
    if (!this.requirements || firstUnmet(labels, this.requirements)) return false;
    const { namespaces, namespaceSelector } = this.term as PodAffinityTerm;
    if (namespaces?.includes(namespace)) return true;
    if (!namespaceSelector) return !namespaces?.length && namespace === this.owner.namespace;
    const wanted = requirementsOf(namespaceSelector);
    const known = this.snapshot.admission.namespaceLabels(namespace);
    if (!known && wanted.some(({ key }) => key !== NAMESPACE_NAME)) return undefined;
    return !firstUnmet({ ...known, [NAMESPACE_NAME]: namespace }, wanted);
  }
}

/** So many are quicker to try than to index. */
const FEW_ITEMS = 12;

/** Finds the few items that a selector can match, without trying them all. */
export class LabelIndex<Item> {
  private readonly lists = new Map<string, Item[]>();

  constructor(
    private readonly items: readonly Item[],
    private readonly podsOf: (item: Item) => Pods,
  ) {
    for (const item of items.length > FEW_ITEMS ? items : []) {
      const { namespace, labels } = podsOf(item);
      for (const scope of [namespace, '*']) {
        remember(this.lists, scope, () => []).push(item);
        for (const key in labels) remember(this.lists, `${scope} ${key}=${labels[key]}`, () => []).push(item);
      }
    }
  }

  /** A superset of the matches, in one namespace or, with `*`, in all. */
  candidates(scope: string, requirements: readonly Requirement[]): readonly Item[] {
    if (this.items.length <= FEW_ITEMS)
      return this.items.filter((item) => scope === '*' || this.podsOf(item).namespace === scope);
    let fewest = this.lists.get(scope) ?? [];
    for (const { key, operator, values } of requirements) {
      if (operator !== 'In' || values?.length !== 1) continue;
      const list = this.lists.get(`${scope} ${key}=${values[0] ?? ''}`) ?? [];
      if (list.length < fewest.length) fewest = list;
    }
    return fewest;
  }
}
