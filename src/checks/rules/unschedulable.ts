import { groupBy } from '../../model/collections';
import { listSome, plural } from '../../model/text';
import { runsToCompletion } from '../../model/workload';
import type { ClusterNode } from '../../placement/nodes';
import type { Outcome } from '../../placement/outcomes';
import type { PodSet } from '../../placement/pod-set';
import { controlPlaneLimits } from '../declared-topology';
import type { BuiltInRule, Violation } from '../rule';

function rejections(outcome: Outcome, nodes: readonly ClusterNode[]): string {
  const byReason = [...groupBy(nodes, outcome.rejectionOf)].sort(([, left], [, right]) => right.length - left.length);
  return listSome(byReason.map(([reason, rejected]) => `${reason} (${plural(rejected.length, 'node')})`));
}

function limitsOf(own: PodSet): string {
  const limits = [
    ...own.apart.map(({ topologyKey }) => `anti-affinity on ${topologyKey}`),
    ...own.affinity.map(({ topologyKey }) => `pod affinity on ${topologyKey}`),
    ...own.spreads.map(({ term }) => `topology spread on ${term.topologyKey}`),
    ...own.hostPorts.map(({ port }) => `host port ${port}`),
  ];
  return limits.join(', ') || 'its requests';
}

function shortfall(outcome: Outcome, own: PodSet, all: readonly ClusterNode[]): Violation {
  const { workload, nodes, wanted, atMost } = outcome;
  const { object } = workload;
  // A Job's pods take turns.
  const severity = runsToCompletion(workload) && atMost > 0 ? 'warning' : 'error';
  const rejected = (own.isDaemon ? own.reach.nodes : all).filter(outcome.rejectionOf);
  if (nodes.length === 0)
    return {
      severity,
      object,
      node: rejected[0]?.name,
      message: `No node accepts its pods: ${rejections(outcome, rejected)}.`,
    };
  const placed = `${outcome.scheduled === null ? 'At most' : 'Only'} ${atMost} of its ${wanted} pods can get a node`;
  if (own.isDaemon && rejected[0])
    return { severity, object, node: rejected[0].name, message: `${placed}: ${rejections(outcome, rejected)}.` };
  return {
    severity,
    object,
    node: nodes[0]?.name,
    message: `${placed}, given ${limitsOf(own)} on the ${plural(nodes.length, 'node')} that it can reach.`,
  };
}

export const unschedulable: BuiltInRule = {
  id: 'unschedulable',
  remedy: 'Loosen the constraint, tolerate the taints of the intended nodes, or ask for fewer replicas or resources.',
  *check(context) {
    for (const { own, nodes } of controlPlaneLimits(context)) {
      const { object, replicas } = own.workload;
      if (replicas <= nodes) continue;
      yield {
        severity: 'error',
        object,
        message: `It needs ${plural(replicas, 'control-plane node')}, and the declared topology has ${nodes}.`,
      };
    }
    const { nodes, podSets } = context.placement;
    if (nodes.length === 0) return;
    for (const [index, outcome] of context.placement.outcomes.entries()) {
      const { object } = outcome.workload;
      if (outcome.atMost < outcome.wanted) yield shortfall(outcome, podSets[index] as PodSet, nodes);
      else if (outcome.overcommitted) {
        yield {
          severity: 'error',
          object,
          node: outcome.nodes[0]?.name,
          message: `Some pod will have no node: ${outcome.overcommitted}.`,
        };
      } else if (outcome.doubt) {
        yield {
          severity: 'unknown',
          object,
          message: `It is not proved that every pod gets a node: ${outcome.doubt}.`,
          remedy: 'Add the missing evidence or more room, or waive this once you have checked it.',
        };
      }
    }
  },
};
