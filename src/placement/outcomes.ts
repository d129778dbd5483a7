import { greatest, least } from '../model/collections';
import type { Workload } from '../model/workload';
import { Bounds } from './bounds';
import { type Interaction, interactionFinder } from './interaction';
import { LowerBounds } from './lower-bounds';
import type { ClusterNode } from './nodes';
import { namesOf, type OrderDoubt, Orders } from './order';
import type { PodLimits } from './pod-limits';
import type { PodSet } from './pod-set';
import { type Install, type Rollout, rolloutOf } from './rollout';
import { podsNeededToRoll, rollsByRevision } from './strategy';

/** What can happen to one workload, over every order of scheduling. */
export interface Outcome {
  readonly workload: Workload;
  /** The nodes that can take a pod; for a DaemonSet, those that get one. */
  readonly nodes: readonly ClusterNode[];
  readonly wanted: number;
  /** How many pods get a node, or null if that is unknown. */
  readonly scheduled: number | null;
  /** No order places more. */
  readonly atMost: number;
  readonly rollout: Rollout;
  /** Why `scheduled` is null. */
  readonly doubt?: string;
  /** Why `rollout` is unknown, though every pod gets a node. */
  readonly rolloutDoubt?: string;
  /** What would make the order of scheduling not matter, where it does. */
  readonly cure?: string;
  /** The order decides, and even a plain one leaves it short. */
  readonly isLikelyShort?: boolean;
  /** Set when admission refuses pods of it, or may, or leaves no room for a surge pod. `pod-refused` tells more. */
  readonly refusal?: string;
  /** Set when this workload or another is sure to be left short, and only the order decides which. */
  readonly overcommitted?: string;
  /** Why a node cannot take a pod, if it cannot. */
  readonly rejectionOf: (node: ClusterNode) => string | undefined;
}

function overcommitmentOf(own: PodSet, bounds: Bounds, interaction: Interaction | undefined): string | undefined {
  if (own.isJob || own.usesOtherScheduler) return undefined;
  const others = interaction?.members.filter((member) => member !== own) ?? [];
  const isHopeless =
    others.length > 0 &&
    others.every((other) => !other.isJob && bounds.rangeOf(other).max === other.wanted) &&
    interaction?.ends.every((state) =>
      interaction.search.restore(state).pods.some(({ node, podSet }) => !node && interaction.members.includes(podSet)),
    );
  if (isHopeless) return `there is not room for both it and ${namesOf(others)}`;
  const resource = bounds.contentionOf(own).exhaustedResource(own);
  return resource && `together, the workloads that need its nodes request more ${resource} than those nodes have`;
}

function outcomeOf(own: PodSet, install: Install, orders: Orders): Outcome {
  const { bounds } = install;
  const { wanted } = own;
  let { min, max } = own.usesOtherScheduler ? { min: 0, max: wanted } : bounds.rangeOf(own);
  const interaction = min < max ? install.interactionOf(own) : undefined;
  if (interaction) {
    const counts = interaction.ends.map((state) => interaction.search.restore(state).running(own));
    [min, max] = [least(counts, Number), greatest(counts, Number)];
  }
  const missing = max === 0 ? undefined : own.missingEvidence;
  const order: Partial<OrderDoubt> = !missing && min < max ? orders.explain(own, max, interaction) : {};
  const doubt = missing ?? order.doubt;

  const cannotInstall = max < wanted && rollsByRevision(own.workload);
  const { rollout, rolloutDoubt }: Pick<Outcome, 'rollout' | 'rolloutDoubt'> =
    min >= wanted ? rolloutOf(own, install) : { rollout: cannotInstall ? 'deadlocks' : 'unknown' };
  return {
    ...order,
    rolloutDoubt,
    workload: own.workload,
    nodes: own.eligible,
    wanted,
    scheduled: doubt ? null : max,
    atMost: max,
    // What is not modelled can only take room away, so a deadlock stands.
    rollout: doubt && rollout === 'completes' ? 'unknown' : rollout,
    doubt,
    overcommitted: min < max ? overcommitmentOf(own, bounds, interaction) : undefined,
    rejectionOf: (node) => own.rejectionOf(node),
  };
}

/** The outcome, given that only the pods that admission lets through reach the scheduler. */
function admitted(outcome: Outcome, own: PodSet, limits: PodLimits): Outcome {
  const { workload, wanted, atMost, scheduled } = outcome;
  if (own.boundTo || wanted === 0) return outcome;
  const limit = limits.limitOf(workload);
  const doubt = limit?.pods === 0 || atMost === 0 ? undefined : limits.doubtOf(workload);
  // A Job's pods take turns.
  const isLimited = limit && limit.pods < (own.isJob ? 1 : podsNeededToRoll(workload, wanted));
  if (!isLimited) {
    const rollout = outcome.rollout === 'deadlocks' ? 'deadlocks' : 'unknown';
    return doubt ? { ...outcome, scheduled: null, rollout, doubt: outcome.doubt ?? doubt, refusal: doubt } : outcome;
  }
  return {
    ...outcome,
    atMost: Math.min(atMost, limit.pods),
    scheduled: doubt || scheduled === null ? (limit.pods === 0 ? 0 : null) : Math.min(scheduled, limit.pods),
    doubt: limit.pods === 0 ? undefined : (outcome.doubt ?? doubt),
    rollout: rollsByRevision(workload) || limit.pods >= wanted ? 'deadlocks' : 'unknown',
    refusal: limit.reason,
  };
}

/** `others` are on their nodes already, and only take room. */
export function outcomesOf(
  podSets: readonly PodSet[],
  others: readonly PodSet[],
  nodes: readonly ClusterNode[],
  limitsOf: () => PodLimits,
): Outcome[] {
  if (nodes.length === 0) {
    return podSets.map(({ workload }) => ({
      workload,
      nodes: [],
      wanted: workload.replicas,
      scheduled: null,
      atMost: Infinity,
      rollout: 'unknown',
      doubt: 'there are no nodes in the input',
      rejectionOf: () => undefined,
    }));
  }
  const limits = limitsOf();
  for (const own of podSets) {
    const limit = own.boundTo ? undefined : limits.limitOf(own.workload);
    if (limit?.pods === 0) own.exclude(() => `its pods are refused, because ${limit.reason}`);
  }
  const bounds = new Bounds([...podSets, ...others], nodes);
  const orders = new Orders(bounds);
  const install: Install = {
    bounds,
    later: new LowerBounds(bounds, {}),
    interactionOf: interactionFinder(bounds),
    canPlaceAll: () => orders.canPlaceAll(),
  };
  return podSets.map((own) => admitted(outcomeOf(own, install, orders), own, limits));
}
