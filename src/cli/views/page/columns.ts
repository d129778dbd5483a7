import { compareText, groupBy, remember } from '../../../model/collections';
import type { EnvironmentReport } from '../../../pipeline/inspection';

/** Up to this many nodes, each has a column of its own. */
const MAX_SEPARATE_NODES = 12;

/** Nodes of one pool that every workload treats alike. */
export interface Column {
  readonly pool: string;
  readonly nodes: readonly string[];
}

export function columnsOf({ nodes, workloads }: EnvironmentReport): Column[] {
  const likeness = new Map(nodes.map(({ name }, index) => [name, nodes.length > MAX_SEPARATE_NODES ? 0 : index]));
  let next = nodes.length;
  // Each reason splits the classes that it touches.
  for (const { nodes: rejected } of workloads.flatMap((workload) => workload.rejected)) {
    const split = new Map<number | undefined, number>();
    for (const name of rejected)
      likeness.set(
        name,
        remember(split, likeness.get(name), () => next++),
      );
  }
  const groups = groupBy(nodes, ({ name, pool }) => `${likeness.get(name)} ${pool}`);
  return Array.from(groups.values(), (alike) => ({
    pool: alike[0].pool ?? 'no pool',
    nodes: alike.map(({ name }) => name),
  })).sort((left, right) => compareText(left.pool, right.pool));
}
