/** The events that each scenario stands for. */
import { compareText, groupBy } from '../model/collections';
import { CONTROL_PLANE_ROLE, MASTER_ROLE, ZONE } from '../model/keys';
import { labelOf } from '../model/object';
import { countOf } from '../model/quantity';
import type { Scenario } from '../model/survival';
import { listSome, plural } from '../model/text';
import { classesOf } from '../placement/likeness';
import type { ClusterNode } from '../placement/nodes';
import type { PodSet } from '../placement/pod-set';
import { drainProblems } from './drain-problems';
import { nodesNamed } from './event';
import type { DrainedPool } from './evictions';
import { Loss } from './loss';
import { isJudged, lossProblems, type NamedLoss } from './loss-problems';
import type { Problem } from './problem';
import type { RunningCluster } from './running-cluster';

/** A scenario, or one event by its nodes' names. */
export type Question = Scenario | { readonly lose: readonly string[] } | { readonly drain: readonly string[] };

export interface Assessment {
  readonly problems: readonly Problem[];
  /** What was tried, and what a reader should know that is no failure. */
  readonly notes: readonly string[];
}

export const zoneOf = ({ labels }: ClusterNode): string | undefined => labelOf(labels, ZONE);

/** Like nodes count once, and the largest comes first. */
function nodeLosses(cluster: RunningCluster): NamedLoss[] {
  const { nodes, classes, podSets, placement } = cluster;
  const podsOn = groupBy(
    podSets.flatMap((own, id) => (own.boundTo ?? cluster.member(own).known).map((node) => ({ node, id }))),
    ({ node }) => node,
  );
  const likeness = classesOf(nodes, [
    ({ index }) => classes[index],
    (node) =>
      podsOn
        .get(node)
        ?.map(({ id }) => id)
        .join(),
  ]);
  const cpu = placement.snapshot.nodes.allocatable('cpu');
  return [...groupBy(nodes, ({ index }) => likeness[index]).values()]
    .sort(([left], [right]) => (cpu[right.index] ?? 0) - (cpu[left.index] ?? 0) || 0)
    .map(([node, ...alike]) => ({
      name: `the loss of node ${node.name}${alike.length > 0 ? ' or one like it' : ''}`,
      loss: new Loss(cluster, [node]),
    }));
}

/** Pool by pool and, as the Machine Config Operator goes, zone by zone. */
function upgradeOrder({ nodes, placement }: RunningCluster): DrainedPool[] {
  const sorted = nodes.toSorted(
    (left, right) => compareText(zoneOf(left) ?? '', zoneOf(right) ?? '') || compareText(left.name, right.name),
  );
  return Array.from(
    groupBy(sorted, (node) => placement.poolOf(node)),
    ([name, members]) => {
      const limit = placement.maxUnavailableIn(name) ?? 1;
      return { nodes: members, maxUnavailable: Math.max(1, countOf(limit, members.length, Math.floor) || 1) };
    },
  );
}

function lossNotes(cluster: RunningCluster, losses: readonly NamedLoss[]): string[] {
  const isControlPlane = ({ labels }: ClusterNode): boolean => MASTER_ROLE in labels || CONTROL_PLANE_ROLE in labels;
  const masters = cluster.nodes.filter(isControlPlane).length;
  const fatal = losses.find(({ loss }) => masters > 0 && 2 * loss.nodes.filter(isControlPlane).length >= masters);
  const single = cluster.podSets.filter(
    (own) =>
      isJudged(cluster, own) &&
      own.wanted === 1 &&
      losses.some(({ loss }) => loss.touches(own) && loss.nodes.some((node) => own.accepts(node))),
  );
  const names = listSome(single.map(({ workload }) => workload.name));
  const short = cluster.podSets.filter(
    (own) => isJudged(cluster, own) && cluster.runningBefore(own).max < own.wanted && !own.doubt,
  );
  return [
    ...(short.length > 0
      ? [
          `Short of pods even before a loss, and held only to what they have: ${listSome(short.map(({ workload }) => workload.name))}.`,
        ]
      : []),
    ...(single.length > 0
      ? [
          `${plural(single.length, 'workload has', 'workloads have')} one pod, which can be down until it is rescheduled: ${names}.`,
        ]
      : []),
    ...(fatal
      ? [`The control plane is taken to keep working, though ${fatal.name} takes half of its nodes or more.`]
      : []),
  ];
}

function assessLosses(cluster: RunningCluster, losses: readonly NamedLoss[], only?: readonly PodSet[]): Assessment {
  return { problems: lossProblems(cluster, losses, only), notes: only ? [] : lossNotes(cluster, losses) };
}

function assessZones(cluster: RunningCluster, only?: readonly PodSet[]): Assessment {
  const zones = groupBy(cluster.nodes, zoneOf);
  const unlabelled = zones.get(undefined);
  const losses = [...zones].flatMap(([zone, nodes]) =>
    zone === undefined ? [] : { name: `the loss of zone ${zone}`, loss: new Loss(cluster, nodes), isZone: true },
  );
  const [first] = losses;
  if (first && zones.size === 1) {
    const message = `Every node is in one zone, so ${first.name} stops every pod.`;
    return {
      problems: [{ severity: 'error', message, cure: 'Add nodes in other zones, or do not promise this.', harm: 2 }],
      notes: [],
    };
  }
  const { problems, notes } = assessLosses(cluster, losses, only);
  if (!unlabelled) return { problems, notes };
  const message = `The zone of ${listSome(unlabelled.map(({ name }) => name))} is not known.`;
  return {
    problems: [...problems, { severity: 'unknown', message, cure: `Label each node with ${ZONE}.`, harm: 0 }],
    notes,
  };
}

/** With `only`, a loss is held against just these workloads. */
export function assess(cluster: RunningCluster, question: Question, only?: readonly PodSet[]): Assessment {
  if (question === 'node') return assessLosses(cluster, nodeLosses(cluster), only);
  if (question === 'zone') return assessZones(cluster, only);
  if (question === 'upgrade') return { problems: drainProblems(cluster, upgradeOrder(cluster)), notes: [] };
  if ('drain' in question) {
    const nodes = nodesNamed(question.drain, cluster.placement);
    const bare = nodes
      .flatMap((node) => cluster.example.podsOn(node))
      .filter((pod) => cluster.isKnown && !cluster.isRecreated(pod));
    const names = listSome(bare.map(({ podSet }) => podSet.workload.name));
    return {
      problems: drainProblems(cluster, [{ nodes, maxUnavailable: 1 }]),
      notes: bare.length > 0 ? [`No controller replaces ${names}, so kubectl drain needs --force.`] : [],
    };
  }
  const loss = new Loss(cluster, nodesNamed(question.lose, cluster.placement));
  return assessLosses(cluster, [{ name: `the loss of ${listSome(question.lose)}`, loss }], only);
}
