import { groupBy, remember } from '../model/collections';
import { describe } from '../model/object';
import { firstClash } from './demands';
import { type ClusterNode, type Domains, domainOf, shareDomain } from './nodes';
import type { PodSet, Spread } from './pod-set';
import { LabelIndex, type PodTerm } from './pod-terms';

/** Another workload whose pods shut this one out of a domain, or with no domains, out of a node. */
interface Rival {
  readonly podSet: PodSet;
  readonly domains?: Domains;
}

/** How the other workloads bear on one workload, resources aside. */
export interface Relations {
  readonly rivals: Map<Domains | undefined, Set<PodSet>>;
  /** Those that its required pod affinity can attach to. */
  providers: readonly PodSet[];
  /** For each spread constraint, the others whose pods it counts. */
  readonly counted: Map<Spread, readonly PodSet[]>;
}

function addRival(own: PodSet, relations: Relations, rival: Rival, cause: string): void {
  const taken = rival.podSet.boundTo;
  if (own.boundTo) return;
  if (!taken) {
    remember(relations.rivals, rival.domains, () => new Set()).add(rival.podSet);
    return;
  }
  const isShutOut = (node: ClusterNode): boolean =>
    rival.domains ? shareDomain(rival.domains, node, taken) : node === taken;
  own.exclude((node) => (isShutOut(node) ? `${cause} ${describe(rival.podSet.workload.object)}` : undefined));
}

/** Required pod affinity rules out every domain that no matching pod can reach. */
function followProviders(own: PodSet, providers: readonly PodSet[]): void {
  if (own.affinity.every((term) => term.selects(own))) return;
  if (providers.length === 0) {
    own.doubt ??= 'its required pod affinity matches no pod in the input';
    return;
  }
  for (const { topologyKey, domains } of own.affinity) {
    const reachable = new Set<number>();
    for (const provider of providers) for (const node of provider.eligible) reachable.add(domainOf(domains, node));
    own.exclude((node) =>
      reachable.has(domainOf(domains, node)) ? undefined : `no pod that it must join can be in this ${topologyKey}`,
    );
  }
}

/** Links the workloads of a cluster, and rules out the nodes that these links make impossible. */
export function relate(podSets: readonly PodSet[]): Map<PodSet, Relations> {
  const all = new Map<PodSet, Relations>();
  const of = (podSet: PodSet): Relations =>
    remember(all, podSet, () => ({ rivals: new Map(), providers: [], counted: new Map() }));
  const present = podSets.filter(({ wanted }) => wanted > 0);
  let index: LabelIndex<PodSet> | undefined;

  function othersSelectedBy(term: PodTerm, own: PodSet): PodSet[] {
    if (!term.requirements) return [];
    index ??= new LabelIndex(present, (podSet) => podSet);
    return index.candidates(term.crossesNamespaces ? '*' : own.namespace, term.requirements).filter((other) => {
      const selected = term.selects(other);
      if (selected === undefined) {
        const doubt = `a namespaceSelector needs the labels of Namespace ${other.namespace}, which is not in the input`;
        own.doubt ??= doubt;
        other.doubt ??= doubt;
      }
      return selected && other !== own;
    });
  }

  for (const own of present) {
    for (const term of own.antiAffinity) {
      const { domains } = term;
      // It works both ways: a pod that is there first also repels those that it selects.
      for (const other of othersSelectedBy(term, own)) {
        addRival(own, of(own), { podSet: other, domains }, 'anti-affinity with');
        addRival(other, of(other), { podSet: own, domains }, 'anti-affinity with');
      }
    }
    for (const spread of own.spreads) of(own).counted.set(spread, othersSelectedBy(spread.term, own));
  }

  const holders = present.flatMap((podSet) => podSet.hostPorts.map((hostPort) => ({ podSet, hostPort })));
  for (const sharing of groupBy(holders, ({ hostPort }) => hostPort.port).values()) {
    for (const { podSet: own, hostPort } of sharing) {
      for (const { podSet } of sharing) {
        if (podSet === own || !firstClash([hostPort], podSet.hostPorts)) continue;
        addRival(own, of(own), { podSet }, `host port ${hostPort.port} is held by`);
      }
    }
  }

  for (const own of present) {
    const [first] = own.affinity;
    if (!first) continue;
    // The scheduler counts only pods that match every term.
    of(own).providers = othersSelectedBy(first, own).filter((other) =>
      own.affinity.every((term) => term.selects(other)),
    );
    followProviders(own, of(own).providers);
  }
  podSets.forEach(of);
  return all;
}
