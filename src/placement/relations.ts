import { groupBy, remember } from '../model/collections';
import { describe } from '../model/object';
import type { Contender, Spread } from './contender';
import { firstClash } from './demands';
import { type ClusterNode, type Domains, domainOf, shareDomain } from './nodes';
import { LabelIndex, type PodTerm } from './pod-terms';

/** Another workload whose pods shut this one out of a domain, or with no domains, out of a node. */
interface Rival {
  readonly contender: Contender;
  readonly domains?: Domains;
}

/** How the other workloads bear on one workload, resources aside. */
export interface Relations {
  readonly rivals: Map<Domains | undefined, Set<Contender>>;
  /** Those that its required pod affinity can attach to. */
  providers: readonly Contender[];
  /** For each spread constraint, the others whose pods it counts. */
  readonly counted: Map<Spread, readonly Contender[]>;
}

function addRival(own: Contender, relations: Relations, rival: Rival, cause: string): void {
  const taken = rival.contender.boundTo;
  if (own.boundTo) return;
  if (!taken) {
    remember(relations.rivals, rival.domains, () => new Set()).add(rival.contender);
    return;
  }
  const isShutOut = (node: ClusterNode): boolean =>
    rival.domains ? shareDomain(rival.domains, node, taken) : node === taken;
  own.exclude((node) => (isShutOut(node) ? `${cause} ${describe(rival.contender.workload.object)}` : undefined));
}

/** Required pod affinity rules out every domain that no matching pod can reach. */
function followProviders(own: Contender, providers: readonly Contender[]): void {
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
export function relate(contenders: readonly Contender[]): Map<Contender, Relations> {
  const all = new Map<Contender, Relations>();
  const of = (contender: Contender): Relations =>
    remember(all, contender, () => ({ rivals: new Map(), providers: [], counted: new Map() }));
  const present = contenders.filter(({ wanted }) => wanted > 0);
  let index: LabelIndex<Contender> | undefined;

  function othersSelectedBy(term: PodTerm, own: Contender): Contender[] {
    if (!term.requirements) return [];
    index ??= new LabelIndex(present, (contender) => contender);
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
        addRival(own, of(own), { contender: other, domains }, 'anti-affinity with');
        addRival(other, of(other), { contender: own, domains }, 'anti-affinity with');
      }
    }
    for (const spread of own.spreads) of(own).counted.set(spread, othersSelectedBy(spread.term, own));
  }

  const holders = present.flatMap((contender) => contender.hostPorts.map((hostPort) => ({ contender, hostPort })));
  for (const sharing of groupBy(holders, ({ hostPort }) => hostPort.port).values()) {
    for (const { contender: own, hostPort } of sharing) {
      for (const { contender } of sharing) {
        if (contender === own || !firstClash([hostPort], contender.hostPorts)) continue;
        addRival(own, of(own), { contender }, `host port ${hostPort.port} is held by`);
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
  contenders.forEach(of);
  return all;
}
