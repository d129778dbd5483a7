import { greatest, least } from '../model/collections';
import { describe } from '../model/object';
import { listSome } from '../model/text';
import type { Workload } from '../model/workload';
import { Bounds } from './bounds';
import { type Interaction, interactionFinder } from './interaction';
import type { ClusterNode } from './nodes';
import type { PodSet } from './pod-set';
import { type Rollout, rolloutOf } from './rollout';
import { countIn } from './search';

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
  /** Set when this workload or another is sure to be left short, and only the order decides which. */
  readonly overcommitted?: string;
  /** Why a node cannot take a pod, if it cannot. */
  readonly rejectionOf: (node: ClusterNode) => string | undefined;
}

function missingAllocatable({ requests, eligible }: PodSet): string | undefined {
  for (const { resource, allocatable } of requests) {
    const node = resource !== 'pods' && eligible.find(({ index }) => allocatable[index] === Infinity);
    if (node) return `node ${node.name} does not report its allocatable ${resource}`;
  }
  return undefined;
}

const namesOf = (podSets: readonly PodSet[]): string =>
  listSome(podSets.map(({ workload }) => describe(workload.object)));

function overcommitmentOf(own: PodSet, bounds: Bounds, interaction: Interaction | undefined): string | undefined {
  if (own.isJob || own.usesOtherScheduler) return undefined;
  const others = interaction?.members.filter((member) => member !== own) ?? [];
  const isHopeless =
    others.length > 0 &&
    others.every((other) => !other.isJob && bounds.rangeOf(other).max === other.wanted) &&
    interaction?.ends.every((state) => interaction.members.some((member) => countIn(state, member) < member.wanted));
  if (isHopeless) return `there is not room for both it and ${namesOf(others)}`;
  const resource = bounds.contentionOf(own).exhaustedResource(own);
  return resource && `together, the workloads that need its nodes request more ${resource} than those nodes have`;
}

function outcomeOf(own: PodSet, bounds: Bounds, interactionOf: (own: PodSet) => Interaction | undefined): Outcome {
  const { wanted } = own;
  let { min, max } = own.usesOtherScheduler ? { min: 0, max: wanted } : bounds.rangeOf(own);
  const interaction = min < max && !own.doubt ? interactionOf(own) : undefined;
  if (interaction) {
    min = least(interaction.ends, (state) => countIn(state, own));
    max = Math.min(
      max,
      greatest(interaction.ends, (state) => countIn(state, own)),
    );
  }
  const rivals = interaction?.members.filter((member) => member !== own) ?? [];
  const orderMatters = `it depends on the order in which pods are scheduled${rivals.length > 0 ? `, beside ${namesOf(rivals)}` : ''}`;
  const doubt =
    max === 0 ? undefined : (own.doubt ?? missingAllocatable(own) ?? (min < max ? orderMatters : undefined));

  let rollout: Rollout = 'unknown';
  if (max < wanted) rollout = own.workload.kind === 'Deployment' ? 'deadlocks' : 'unknown';
  else if (min === wanted) rollout = rolloutOf(own, bounds, interactionOf);
  return {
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

export function outcomesOf(podSets: readonly PodSet[], nodeCount: number): Outcome[] {
  if (nodeCount === 0) {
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
  const bounds = new Bounds(podSets, nodeCount);
  const interactionOf = interactionFinder(bounds);
  return podSets.map((own) => outcomeOf(own, bounds, interactionOf));
}
