/** Rules out the nodes that other workloads make impossible, whatever the order. */
import { describe } from '../model/object';
import { firstClash } from './demands';
import { domainOf, EACH_NODE, WHOLE_CLUSTER } from './nodes';
import type { PodSet } from './pod-set';
import type { Relations } from './relations';

/** Whether the rival's pods are where they will stay, as far as `own` can tell. */
export function staysPut(rival: PodSet, own: PodSet): boolean {
  return rival.boundTo !== undefined && !own.canPreempt(rival);
}

export function avoidBoundRivals(own: PodSet, { rivals }: Relations): void {
  const { nodes } = own.snapshot;
  for (const [given, podSets] of own.boundTo ? [] : rivals) {
    const domains = given ?? nodes.domainsOf(EACH_NODE);
    for (const rival of podSets) {
      if (!staysPut(rival, own)) continue;
      const taken = new Set(rival.eligible.map((node) => domainOf(domains, node)).filter((domain) => domain >= 0));
      const repulsion = given === nodes.domainsOf(WHOLE_CLUSTER) ? 'its claim is in use by' : 'anti-affinity with';
      const cause = given ? repulsion : `host port ${firstClash(own.hostPorts, rival.hostPorts)?.port} is held by`;
      own.exclude((node) =>
        taken.has(domainOf(domains, node)) ? `${cause} ${describe(rival.workload.object)}` : undefined,
      );
    }
  }
}

/** Required pod affinity rules out every domain that no matching pod can reach. */
export function followProviders(own: PodSet, { providers }: Relations): void {
  if (providers.length === 0 || own.boundTo || own.affinity.every((term) => term.selects(own))) return;
  for (const { topologyKey, domains } of own.affinity) {
    const reachable = new Set<number>();
    for (const provider of providers) for (const node of provider.eligible) reachable.add(domainOf(domains, node));
    own.exclude((node) =>
      reachable.has(domainOf(domains, node)) ? undefined : `no pod that it must join can be in this ${topologyKey}`,
    );
  }
}
