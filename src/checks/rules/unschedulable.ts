import { groupBy } from '../../model/collections';
import { describe } from '../../model/object';
import { listSome, plural } from '../../model/text';
import { runsToCompletion } from '../../model/workload';
import { claimsAttachedOnce, mayBeApart } from '../../placement/multi-attach';
import { type ClusterNode, WHOLE_CLUSTER } from '../../placement/nodes';
import type { Outcome } from '../../placement/outcomes';
import type { PodSet } from '../../placement/pod-set';
import { usersOfClaims } from '../../placement/relations';
import { UNPROVED } from '../../survival/problem';
import { withTolerations } from '../additions';
import { controlPlaneLimits } from '../declared-topology';
import type { BuiltInRule, ClusterContext, Violation } from '../rule';

function rejections(outcome: Outcome, nodes: readonly ClusterNode[]): string {
  const byReason = [...groupBy(nodes, outcome.rejectionOf)].sort(([, left], [, right]) => right.length - left.length);
  return listSome(byReason.map(([reason, rejected]) => `${reason} (${plural(rejected.length, 'node')})`));
}

function limitsOf(own: PodSet): string {
  const limits = [
    ...own.apart.map(({ topologyKey }) =>
      topologyKey === WHOLE_CLUSTER ? 'a ReadWriteOncePod claim' : `anti-affinity on ${topologyKey}`,
    ),
    ...(own.volumes.all.some(({ nodes, topology }) => nodes || topology) ? ['where its volumes are'] : []),
    ...own.affinity.map(({ topologyKey }) => `pod affinity on ${topologyKey}`),
    ...own.spreads.map(({ term }) => `topology spread on ${term.topologyKey}`),
    ...own.hostPorts.map(({ port }) => `host port ${port}`),
  ];
  return limits.join(', ') || 'its requests';
}

const LOOSEN =
  'Loosen the constraint, tolerate the taints of the intended nodes, or ask for fewer replicas or resources.';

/** Taints are surely in the way only if they keep the pod from every node that it selects. */
function remedyFor({ pod, reach }: PodSet): string {
  return reach.nodes.length === 0 ? withTolerations(LOOSEN, pod, reach.selected) : LOOSEN;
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

/** Whether all that is wrong or in doubt is what `pod-refused` reports. */
function isAdmissionsDoing(
  { workload, refusal, doubt, atMost, wanted }: Outcome,
  { admission }: ClusterContext,
): boolean {
  if (!refusal) return false;
  return atMost < wanted ? admission.limitOf(workload)?.pods === atMost : doubt === admission.doubtOf(workload);
}

function* sharedAttachments(podSets: readonly PodSet[]): Iterable<Violation> {
  for (const [claim, users] of usersOfClaims(podSets.filter(({ wanted, isJob }) => wanted > 0 && !isJob))) {
    const [first] = users;
    const own = users.find(
      (user) =>
        first &&
        claimsAttachedOnce(user).includes(claim) &&
        (user !== first || user.wanted > 1) &&
        mayBeApart(user, first),
    );
    if (!own || !first) continue;
    const pods = own === first ? 'Its pods' : `Its pod and that of ${describe(first.workload.object)}`;
    yield {
      severity: 'warning',
      object: own.workload.object,
      message: `${pods} can get different nodes, but claim ${claim.name} is ReadWriteOnce. The later one then never starts, with a Multi-Attach error.`,
      remedy:
        'Give each pod its own claim, as a StatefulSet does, or use ReadWriteMany, or keep the pods on one node with pod affinity.',
    };
  }
}

export const unschedulable: BuiltInRule = {
  id: 'unschedulable',
  remedy: LOOSEN,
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
    yield* sharedAttachments(podSets);
    if (nodes.length === 0) return;
    for (const [index, outcome] of context.placement.outcomes.entries()) {
      const { object } = outcome.workload;
      const own = podSets[index] as PodSet;
      if (isAdmissionsDoing(outcome, context)) continue;
      if (outcome.atMost < outcome.wanted) yield { ...shortfall(outcome, own, nodes), remedy: remedyFor(own) };
      else if (outcome.workload.kind === 'DaemonSet' && outcome.wanted === 0) {
        const message = `It reaches no node, so it runs no pod: ${rejections(outcome, nodes)}.`;
        yield { severity: 'warning', object, node: nodes[0]?.name, message, remedy: remedyFor(own) };
      } else if (outcome.overcommitted) {
        yield {
          severity: 'error',
          object,
          node: outcome.nodes[0]?.name,
          message: `Some pod will have no node: ${outcome.overcommitted}.`,
        };
      } else if (outcome.doubt) {
        yield {
          severity: outcome.isLikelyShort ? 'warning' : 'unknown',
          object,
          message: `It is not proved that every pod gets a node: ${outcome.doubt}.`,
          remedy: outcome.cure ?? UNPROVED,
        };
      }
    }
  },
};
