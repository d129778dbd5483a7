/** The parts of a cluster to which volumes tie pods. */
import { groupBy } from '../model/collections';
import type { Claim } from './claims';
import { type ClusterNode, type Domains, domainOf } from './nodes';
import type { PodSet } from './pod-set';
import { firstUnusable } from './pod-volumes';

export type Area = readonly ClusterNode[];

/** Groups nodes that are alike in each of the topologies. */
export function areasOf(topologies: readonly Domains[], nodes: Area): Map<string, ClusterNode[]> {
  return groupBy(nodes, (node) => topologies.map((domains) => domainOf(domains, node)).join());
}

export function topologiesOf(claims: readonly Claim[]): Domains[] {
  return claims.flatMap(({ topology }) => topology ?? []);
}

export function usableBy(own: PodSet, claims: readonly Claim[]): Area {
  return claims.some(({ nodes }) => nodes) ? own.eligible.filter((node) => !firstUnusable(claims, node)) : own.eligible;
}

/**
 * The areas that a pod with these claims may end up tied to, once their volumes exist. `isChosenByOthers` says that
 * another workload's pod may be first. An empty area means that the volumes may be where the pod cannot go.
 */
export function areasTiedTo(own: PodSet, claims: readonly Claim[], isChosenByOthers = false): Area[] {
  const unmade = claims.filter(({ topology }) => topology);
  const usable = usableBy(own, claims);
  const areas = areasOf(topologiesOf(unmade), usable);
  const [first] = unmade;
  if (!first || usable.length === 0) return [usable];
  if (!isChosenByOthers && !unmade.some(({ isImmediate }) => isImmediate)) return [...areas.values()];
  const anywhere = areasOf(topologiesOf(unmade), first.nodes ? [...first.nodes] : own.snapshot.nodes.all);
  // Two volumes that are made apart may be in two places.
  return unmade.length > 1 ? [[]] : Array.from(anywhere.keys(), (area) => areas.get(area) ?? []);
}

/** Equal for the pods of one workload whose own claims allow the same. */
export function claimKinds({ volumes }: PodSet): string[] {
  const sets: unknown[] = [];
  const idOf = (set: unknown): number => (sets.includes(set) ? sets.indexOf(set) : sets.push(set) - 1);
  return volumes.perPod.map((claims) =>
    claims.map(({ nodes, topology, isImmediate }) => `${idOf(nodes)} ${idOf(topology)} ${isImmediate}`).join(),
  );
}
