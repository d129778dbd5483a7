import { describe, nameOf } from '../model/object';
import { plural } from '../model/text';
import type { PodSet } from '../placement/pod-set';
import { type Budget, describeLimit } from './budgets';
import { Drain } from './drain';
import { allowedBy, type DrainedPool, type Hang, lacksReplicas } from './evictions';
import { recoveryDoubt } from './loss-bounds';
import { CURES, type Problem, TOO_MANY_ORDERS, UNPROVED } from './problem';
import type { RunningCluster } from './running-cluster';

function causeOf({ budgets, obstacle }: Hang): { cause: string; cure: string } {
  const [budget, another] = budgets as [Budget<PodSet>, ...Budget<PodSet>[]];
  if (another) {
    const names = budgets.map(({ object }) => nameOf(object)).join(' and ');
    return {
      cause: `budgets ${names} both cover its pods, and the API evicts no pod that has several`,
      cure: 'Give each pod one PodDisruptionBudget.',
    };
  }
  const allowed = allowedBy(budget);
  const named = `${describe(budget.object)}, with ${describeLimit(budget.spec)},`;
  if (lacksReplicas(budget))
    return {
      cause: `${named} covers pods with no number of replicas, and so allows no eviction`,
      cure: 'Give the budget a number as minAvailable.',
    };
  if (allowed <= 0) return { cause: `${named} never allows an eviction`, cure: 'Give the budget maxUnavailable: 1.' };
  const limit = `${named} lets ${plural(allowed, 'pod')} be down`;
  if (!obstacle) {
    return {
      cause: `${limit}, and that is used up by pods that are not ready`,
      cure: 'Mend the pods that are not ready, and set unhealthyPodEvictionPolicy: AlwaysAllow.',
    };
  }
  const keepApart =
    'Keep its pods on different nodes, with required anti-affinity on kubernetes.io/hostname, so that one drain moves only one.';
  return {
    cause: `${limit}, and an evicted pod stays Pending: ${obstacle.text}`,
    cure: obstacle.kind === 'volume' ? keepApart : CURES[obstacle.kind],
  };
}

/** The budgets on which the drain can hang, each as a problem of the workload whose pod is refused. */
export function drainProblems(cluster: RunningCluster, pools: readonly DrainedPool[]): Problem[] {
  const { drain, hangs, undecided } = new Drain(cluster, pools).answer();
  const isSure = drain === 'blocks' && hangs.length === 1;
  const shown = hangs.map((hang): Problem => {
    const { node, podSet, obstacle } = hang;
    const { cause, cure } = causeOf(hang);
    const isForRoom = obstacle && hang.budgets.length === 1 && hang.budgets.every((budget) => allowedBy(budget) > 0);
    return {
      severity: 'error',
      object: podSet.workload.object,
      node: node.name,
      message: `${isSure ? 'It blocks the drain, which hangs on' : 'It can block the drain, which then hangs on'} node ${node.name}${isSure && !cluster.isKnown ? ' or another' : ''}: ${cause}.`,
      cure,
      harm: isForRoom ? 1 : 2,
      shortage: isForRoom ? { podSet, obstacle } : undefined,
    };
  });
  const open = undecided.map(({ object, covered }): Problem => {
    const doubt =
      covered.map(recoveryDoubt).find(Boolean) ??
      (hangs.length > 0 ? 'another budget blocks it first' : TOO_MANY_ORDERS);
    const message = `It is not proved that ${describe(object)} lets the drain finish: ${doubt}.`;
    return { severity: 'unknown', object: covered[0]?.workload.object ?? object, message, cure: UNPROVED, harm: 0 };
  });
  return [...shown, ...open];
}
