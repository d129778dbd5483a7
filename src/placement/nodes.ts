import { remember, uniqueBy, valueAt } from '../model/collections';
import type { Taint } from '../model/kubernetes.generated';
import { isKind, type KubeObject, type Labels, labelOf, nameOf, readLabels, specOf } from '../model/object';
import { amountOf } from '../model/quantity';

export interface ClusterNode {
  readonly index: number;
  readonly object: KubeObject;
  readonly name: string;
  readonly labels: Labels;
  /** Those that keep pods off. */
  readonly taints: readonly Taint[];
  readonly cordoned: boolean;
  readonly kubeletVersion: string | undefined;
}

/** The nodes that share each value of one label. */
export interface Domains {
  /** By node index; -1 for a node without the label. */
  readonly idOf: Int32Array;
  /** The number of nodes in the largest domain. */
  readonly widest: number;
}

/** Topology keys that need no label. No label can have these names. */
export const EACH_NODE = 'the node';
export const WHOLE_CLUSTER = 'the cluster';

/** Every real node reports these, so their absence is missing evidence and not zero. */
const ALWAYS_REPORTED = new Set(['cpu', 'memory', 'ephemeral-storage', 'pods']);

export function isNode(object: KubeObject): boolean {
  return isKind(object, '', 'Node');
}

/** A cluster's nodes, with lookup tables that are built on first use. */
export class Nodes {
  readonly all: readonly ClusterNode[];
  private readonly amounts = new Map<string, Float64Array>();
  private readonly domains = new Map<string, Domains>();
  private byName?: Map<string, ClusterNode>;

  constructor(objects: readonly KubeObject[]) {
    this.all = uniqueBy(objects.filter(isNode), nameOf).map((object, index) => {
      const { taints, unschedulable } = specOf<{ taints: Taint[]; unschedulable: boolean }>(object);
      return {
        index,
        object,
        name: nameOf(object),
        labels: readLabels(object.metadata?.labels),
        taints: taints?.filter(({ effect }) => effect !== 'PreferNoSchedule') ?? [],
        cordoned: unschedulable === true,
        kubeletVersion: valueAt(object, ['status', 'nodeInfo', 'kubeletVersion'])?.toString(),
      };
    });
  }

  named(name: string | undefined): ClusterNode | undefined {
    this.byName ??= new Map(this.all.map((node) => [node.name, node]));
    return this.byName.get(name ?? '');
  }

  /** By node index; Infinity where the node does not say. */
  allocatable(resource: string): Float64Array {
    return remember(this.amounts, resource, () =>
      Float64Array.from(this.all, ({ object }) => {
        const reported = valueAt(object, ['status', 'allocatable']) ?? valueAt(object, ['status', 'capacity']);
        const quantity = valueAt(reported, [resource]) as string | undefined;
        if (quantity === undefined && reported && !ALWAYS_REPORTED.has(resource)) return 0;
        const amount = quantity === undefined ? Number.NaN : amountOf(resource, quantity);
        return Number.isNaN(amount) ? Infinity : amount;
      }),
    );
  }

  domainsOf(key: string): Domains {
    return remember(this.domains, key, () => {
      const ids = new Map<string, number>();
      const sizes: number[] = [];
      let widest = 0;
      const idOf = Int32Array.from(this.all, ({ name, labels }) => {
        const value = key === WHOLE_CLUSTER ? '' : key === EACH_NODE ? name : labelOf(labels, key);
        if (value === undefined) return -1;
        const id = remember(ids, value, () => ids.size);
        sizes[id] = (sizes[id] ?? 0) + 1;
        widest = Math.max(widest, sizes[id]);
        return id;
      });
      return { idOf, widest };
    });
  }
}

export function domainOf({ idOf }: Domains, { index }: ClusterNode): number {
  return idOf[index] ?? -1;
}

const sets = new WeakMap<readonly ClusterNode[], ReadonlySet<ClusterNode>>();

/** Made once for each list, which many workloads may share. */
export function setOf(nodes: readonly ClusterNode[]): ReadonlySet<ClusterNode> {
  return remember(sets, nodes, () => new Set(nodes));
}
