import { gather, remember } from '../model/collections';
import { isApplied } from '../model/sync-order';
import { objectReferencesIn } from '../references/of-objects';
import { podReferencesOf } from '../references/of-pods';
import { Targets } from '../references/targets';
import type { ClusterContext } from './rule';

function oncePerContext<Result>(compute: (context: ClusterContext) => Result): (context: ClusterContext) => Result {
  return (context) => remember(context.derived, compute, () => compute(context)) as Result;
}

export const targetsOf = oncePerContext((context) => new Targets(context.index));

/** Without test hooks, and whatever else no sync applies. */
export const appliedWorkloadsOf = oncePerContext(({ workloads }) =>
  workloads.filter(({ object }) => isApplied(object)),
);

export const referencesOf = oncePerContext((context) => [
  ...gather(appliedWorkloadsOf(context), podReferencesOf),
  ...objectReferencesIn(context.index),
]);
