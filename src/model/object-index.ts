import { groupBy, remember } from './collections';
import { groupKindOf, type KubeObject, nameOf, namespaceOf } from './object';
import { isApplied } from './sync-order';

const NONE: readonly KubeObject[] = [];

/**
 * What a cluster will hold, by `<group>/<Kind>`: what is sent to it, then what its inventory shows.
 * Tables are built on first use, so a kind that is absent costs one lookup.
 */
export class ObjectIndex {
  private readonly byKind: ReadonlyMap<string, readonly KubeObject[]>;
  private readonly applied = new Map<string, readonly KubeObject[]>();
  private readonly byName = new Map<string, Map<string, KubeObject[]>>();
  private readonly byNamespace = new Map<string, Map<string, KubeObject[]>>();
  private readonly byBoth = new Map<string, Map<string, Map<string, KubeObject[]>>>();
  private inventoried?: ReadonlySet<KubeObject>;

  constructor(
    objects: readonly KubeObject[],
    private readonly evidence: readonly KubeObject[] = [],
  ) {
    this.byKind = groupBy(evidence.length > 0 ? [...objects, ...evidence] : objects, groupKindOf);
  }

  get kinds(): Iterable<string> {
    return this.byKind.keys();
  }

  has(groupKind: string): boolean {
    return this.byKind.has(groupKind);
  }

  /** Every copy, those that are sent first. */
  all(groupKind: string): readonly KubeObject[] {
    return this.byKind.get(groupKind) ?? NONE;
  }

  /** Without test hooks and the like. An inventory's object yields to one of the same name that is sent. */
  ofKind(groupKind: string): readonly KubeObject[] {
    const all = this.byKind.get(groupKind);
    if (!all) return NONE;
    const isFirst = (object: KubeObject): boolean =>
      this.isSent(object) || this.named(groupKind, nameOf(object), namespaceOf(object))[0] === object;
    return remember(this.applied, groupKind, () => all.filter((object) => isApplied(object) && isFirst(object)));
  }

  inNamespace(groupKind: string, namespace: string): readonly KubeObject[] {
    if (!this.has(groupKind)) return NONE;
    return (
      remember(this.byNamespace, groupKind, () => groupBy(this.ofKind(groupKind), namespaceOf)).get(namespace) ?? NONE
    );
  }

  /** Every copy, those that are sent first. Leave out the namespace for a cluster-scoped kind. */
  named(groupKind: string, name: string, namespace?: string): readonly KubeObject[] {
    const all = this.byKind.get(groupKind);
    if (!all) return NONE;
    const copies = remember(this.byName, groupKind, () => groupBy(all, nameOf)).get(name) ?? NONE;
    if (namespace === undefined || copies.length === 0) return copies;
    if (copies.length === 1) return namespaceOf(copies[0] as KubeObject) === namespace ? copies : NONE;
    const byName = remember(this.byBoth, groupKind, () => new Map());
    return remember(byName, name, () => groupBy(copies, namespaceOf)).get(namespace) ?? NONE;
  }

  /** False for an object of the inventory. */
  readonly isSent = (object: KubeObject): boolean => {
    if (this.evidence.length === 0) return true;
    this.inventoried ??= new Set(this.evidence);
    return !this.inventoried.has(object);
  };
}
