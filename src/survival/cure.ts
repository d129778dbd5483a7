/** Finds the fewest new nodes that mend a shortage, by adding them and asking again. */
import { groupBy, mapValues, uniqueBy } from '../model/collections';
import { HOSTNAME } from '../model/keys';
import { type KubeObject, nameOf } from '../model/object';
import { isLivePod, podSpecOf } from '../model/running-pods';
import { listSome, plural } from '../model/text';
import { controllerOf, workloadKey } from '../model/workload';
import type { ClusterNode } from '../placement/nodes';
import type { PodSet } from '../placement/pod-set';
import type { Problem } from './problem';
import { RunningCluster, WORK } from './running-cluster';
import { assess, type Question, zoneOf } from './scenarios';

/** Each trial plays the whole cluster, so a larger one gets fewer, and its answer may be a few nodes high. */
const TRIALS_TIMES_PODS = 12_000;
const MIN_TRIALS = 3;
const MAX_TRIALS = 16;
const SHORTAGES_TRIED = 3;

const keyOf = ({ workload }: PodSet): string => workloadKey(workload.namespace, workload);

function trialsFor({ example }: RunningCluster): number {
  return Math.min(MAX_TRIALS, Math.max(MIN_TRIALS, TRIALS_TIMES_PODS / example.pods.length));
}

/** Copies of these nodes, each with its DaemonSets' pods. */
function copiesOf(object: KubeObject, added: ReadonlyMap<string, readonly ClusterNode[]>): KubeObject[] {
  const isDaemonPod = isLivePod(object) && controllerOf(object)?.kind === 'DaemonSet';
  const original = isDaemonPod ? (podSpecOf(object).nodeName ?? '') : nameOf(object);
  if (!isDaemonPod && object.kind !== 'Node') return [];
  return (added.get(original) ?? []).map(({ labels }, index) => {
    const name = `${original}-new-${index}`;
    if (isDaemonPod) return { ...object, spec: { ...podSpecOf(object), nodeName: name } };
    const renamed = mapValues(labels, (value, key) => (key === HOSTNAME || value === original ? name : value));
    return { ...object, metadata: { name, labels: renamed } };
  });
}

function describeNodes(nodes: readonly ClusterNode[]): string {
  const parts = Array.from(
    groupBy(nodes, (node) => node),
    ([node, copies]) => {
      const zone = zoneOf(node);
      return `${plural(copies.length, 'node')} like ${node.name}${zone ? ` in zone ${zone}` : ''}`;
    },
  );
  return `Add ${listSome(parts, 6)}.`;
}

/** Undefined if no more nodes are found to help. All the `problems` have a shortage, and the worst comes first. */
function nodesThatCure(cluster: RunningCluster, question: Question, problems: readonly Problem[]): string | undefined {
  const short = problems.flatMap(({ shortage }) => shortage?.podSet ?? []);
  const keys = new Set(short.map(keyOf));
  const cpu = cluster.placement.snapshot.nodes.allocatable('cpu');
  const largestFirst = (short[0]?.eligible ?? []).toSorted(
    (left, right) => (cpu[right.index] ?? 0) - (cpu[left.index] ?? 0) || 0,
  );
  // The zone with the fewest nodes gets the first new one.
  const sizes = groupBy(largestFirst, zoneOf);
  const sizeOf = (node: ClusterNode): number => sizes.get(zoneOf(node))?.length ?? 0;
  const models = uniqueBy(largestFirst, zoneOf).sort((left, right) => sizeOf(left) - sizeOf(right));
  let trials = trialsFor(cluster);
  const isLarge = trials < MAX_TRIALS;

  const cures = (nodes: readonly ClusterNode[]): boolean => {
    trials--;
    const added = groupBy(nodes, ({ name }) => name);
    const larger = new RunningCluster(
      cluster.placement.withCopies((object) => copiesOf(object, added)),
      isLarge ? 0 : WORK.inPassing,
    );
    const only = larger.podSets.filter((own) => keys.has(keyOf(own)));
    return !assess(larger, question, only).problems.some(
      ({ shortage }) => shortage && keys.has(keyOf(shortage.podSet)),
    );
  };
  const evenly = (count: number): ClusterNode[] =>
    Array.from({ length: count }, (_, at) => models[at % models.length] as ClusterNode);
  if (models.length === 0) return undefined;
  const single = isLarge ? undefined : models.slice(0, 3).find((node) => cures([node]));
  if (single) return describeNodes([single]);

  let [tooFew, enough] = [Number(!isLarge), isLarge ? Math.ceil(largestFirst.length / 8) : 2];
  while (!cures(evenly(enough))) {
    if (trials <= 0 || enough > 2 * Math.max(cluster.nodes.length, 4)) return undefined;
    [tooFew, enough] = [enough, 2 * enough];
  }
  while (enough - tooFew > 1 && trials > 0) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (cures(evenly(middle))) enough = middle;
    else tooFew = middle;
  }
  return `${describeNodes(evenly(enough))}${enough - tooFew > 1 ? ` Fewer may do${tooFew > 0 ? `, but not ${tooFew}` : ''}.` : ''}`;
}

function mayNeedNodes({ shortage }: Problem, question: Question): boolean {
  const { podSet, obstacle } = shortage ?? {};
  // A zone's only node may be all that a zonal volume has.
  const isZonal = question !== 'zone' && podSet?.volumes.all.every(({ topology }) => topology?.widest !== 1);
  return ['room', 'terms', 'selector', ...(isZonal ? ['volume'] : [])].includes(obstacle?.kind ?? '');
}

/** For the worst shortages among `problems`, and those like them, the nodes to add. */
export function curesFor(
  cluster: RunningCluster,
  question: Question,
  problems: readonly Problem[],
): Map<Problem, string> {
  const cures = new Map<Problem, string>();
  const isSmall = trialsFor(cluster) === MAX_TRIALS;
  let open = problems.filter(
    (problem) => mayNeedNodes(problem, question) && (isSmall || problem.shortage?.obstacle.kind !== 'volume'),
  );
  for (let left = isSmall ? SHORTAGES_TRIED : 1; left > 0 && open[0]?.shortage; left--) {
    const { podSet, obstacle } = open[0].shortage;
    // Those that lack room on the same nodes are cured together.
    const isAlike = ({ shortage }: Problem): boolean =>
      shortage?.podSet === podSet ||
      (obstacle.kind !== 'volume' &&
        shortage?.obstacle.kind === obstacle.kind &&
        shortage.podSet.reach.overlaps(podSet.reach));
    const cure = nodesThatCure(cluster, question, open.filter(isAlike));
    if (cure) for (const problem of open.filter(isAlike)) cures.set(problem, cure);
    open = open.filter((problem) => !isAlike(problem));
  }
  return cures;
}
