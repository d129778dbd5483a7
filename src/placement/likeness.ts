import { remember } from '../model/collections';
import { type ClusterNode, type Domains, domainOf } from './nodes';
import type { PodSet } from './pod-set';

export type Trait = (node: ClusterNode) => unknown;

/** By node index, a number that is equal for nodes that agree in every trait. */
export function classesOf(nodes: readonly ClusterNode[], traits: Iterable<Trait>): Int32Array {
  const classes = new Int32Array(nodes.length);
  for (const trait of traits) {
    const split = new Map<unknown, Map<number, number>>();
    let count = 0;
    for (const node of nodes) {
      const before = remember(split, trait(node), () => new Map());
      classes[node.index] = remember(before, classes[node.index] ?? 0, () => count++);
    }
  }
  return classes;
}

/** All that these pods can tell nodes apart by, each trait once. */
export function traitsSeenBy(podSets: readonly PodSet[]): Trait[] {
  const sets = new Set<Iterable<ClusterNode>>();
  const amounts = new Set<Float64Array>();
  const topologies = new Set<Domains>();
  for (const own of podSets) {
    sets.add(own.eligible);
    for (const { allocatable } of own.requests) amounts.add(allocatable);
    for (const spread of own.spreads) sets.add(own.nodesCountedBy(spread));
    for (const { domains } of own.terms) topologies.add(domains);
    for (const { nodes, topology } of own.volumes.all) {
      if (nodes) sets.add(nodes);
      if (topology) topologies.add(topology);
    }
  }
  return [
    ...Array.from(sets, (nodes): Trait => {
      const members = new Set(nodes);
      return (node) => members.has(node);
    }),
    ...Array.from(
      amounts,
      (allocatable): Trait =>
        (node) =>
          allocatable[node.index],
    ),
    ...Array.from(
      topologies,
      (domains): Trait =>
        (node) =>
          domains.widest > 1 ? domainOf(domains, node) : domainOf(domains, node) >= 0,
    ),
  ];
}
