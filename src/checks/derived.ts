/** What several rules work out from one context. Each is made once. */
import { PodAdmission } from '../admission/pod-admission';
import { gather } from '../model/collections';
import { ObjectIndex } from '../model/object-index';
import { isApplied } from '../model/sync-order';
import type { Workload } from '../model/workload';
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

export const indexOf = oncePerContext(({ objects, evidence }) => new ObjectIndex(objects, evidence));

export const targetsOf = oncePerContext((context) => new Targets(indexOf(context)));

/** Without test hooks, and whatever else no sync applies. */
export const appliedWorkloadsOf = oncePerContext(({ workloads }) =>
  workloads.filter(({ object }) => isApplied(object)),
);

export const referencesOf = oncePerContext((context) => [
  ...gather(appliedWorkloadsOf(context), podReferencesOf),
  ...objectReferencesIn(indexOf(context)),
]);

const wantedPodsOf = oncePerContext(
  ({ placement }) => new Map(placement.outcomes.map(({ workload, wanted }) => [workload, wanted])),
);

/** A DaemonSet counts as one pod where no nodes are known. */
export function wantedOf(context: ClusterContext, workload: Workload): number {
  return workload.kind === 'DaemonSet' ? (wantedPodsOf(context).get(workload) ?? 1) : workload.replicas;
}

export const admissionOf = oncePerContext((context) => {
  const { objects, evidence, cluster: facts, workloads } = context;
  const daemonPodsOf = (workload: Workload): number => wantedOf(context, workload);
  return new PodAdmission({ objects, evidence, facts, workloads, daemonPodsOf }, indexOf(context));
});
