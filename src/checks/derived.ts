import { gather } from '../model/collections';
import { isApplied } from '../model/sync-order';
import { objectReferencesIn } from '../references/of-objects';
import { podReferencesOf } from '../references/of-pods';
import { Targets } from '../references/targets';
import type { ClusterContext } from './rule';

/** All rules run on one context before any runs on the next, so only the latest is kept. */
function oncePerContext<Result>(compute: (context: ClusterContext) => Result): (context: ClusterContext) => Result {
  let latest: { context: ClusterContext; result: Result } | undefined;
  return (context) => {
    if (latest?.context !== context) latest = { context, result: compute(context) };
    return latest.result;
  };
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
