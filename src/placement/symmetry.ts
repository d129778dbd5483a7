/** Two states that differ only by swapping like nodes or like pods have the same future, so a search visits one. */
import { remember } from '../model/collections';
import type { Claim } from './claims';
import { claimKinds } from './confinement';
import { classesOf, traitsSeenBy } from './likeness';
import type { ClusterNode } from './nodes';
import type { PodSet } from './pod-set';
import type { Pod, Scheduler } from './scheduler';

export interface State {
  /** The index of each pod's node, then the domain of each volume. */
  readonly places: readonly number[];
  /** How far an event has come. */
  readonly progress?: readonly number[];
}

export const PENDING = -1;
export const UNMADE = -2;

/** A whole number from 0 up, equal for nodes that the rest of an event treats alike. */
export type RoleOf = (node: ClusterNode, state: State) => number;

interface VolumeMark {
  /** Where a state tells its domain. */
  readonly place: number;
  /** The position of the pod that has it for itself, or -1. */
  readonly owner: number;
  readonly mark: number;
  /** For a volume that serves one node, the node's index by domain. */
  readonly nodeOf?: ReadonlyMap<number, number>;
}

/** Above every mark, class and role. */
const MARKS = 2 ** 20;

/** Equal for the pods of one set that can stand in for each other. */
function podKinds(podSet: PodSet): (pod: Pod) => string {
  const kinds = claimKinds(podSet);
  const tied = podSet.volumes.perPod.flat().filter(({ topology }) => topology);
  const ordinalsMatter =
    (podSet.isOrdered && (tied.length > 0 || new Set(kinds).size > 1)) || tied.some(({ isImmediate }) => isImmediate);
  return ({ ordinal }) => (ordinalsMatter ? `${ordinal}` : (kinds[ordinal] ?? ''));
}

export class Symmetry {
  /** By position, equal for like pods. */
  readonly kinds: readonly number[];
  roleOf: RoleOf | undefined;
  private readonly nodes: readonly ClusterNode[];
  private readonly classes: Int32Array;
  /** The pods' positions and the volumes, both in the order of their marks. */
  private readonly positions: readonly number[];
  private readonly volumes: readonly VolumeMark[];
  /** Numbers each sequence of marks, by the number of the sequence before it and its last mark. */
  private readonly sequences = new Map<number, number>();

  constructor(
    scheduler: Scheduler,
    pods: readonly Pod[],
    claims: readonly Claim[],
    differenceOf: (pod: Pod) => unknown,
  ) {
    const marks = new Map<string, number>();
    const markOf = (text: string): number => remember(marks, text, () => marks.size);
    const sets = new Map(scheduler.podSets.map((podSet, id) => [podSet, id]));
    const kindFinders = new Map<PodSet, (pod: Pod) => string>();
    this.kinds = pods.map((pod) =>
      markOf(
        `${sets.get(pod.podSet)} ${remember(kindFinders, pod.podSet, () => podKinds(pod.podSet))(pod)} ${differenceOf(pod)}`,
      ),
    );
    this.positions = [...pods.keys()].sort((left, right) => (this.kinds[left] ?? 0) - (this.kinds[right] ?? 0));
    this.volumes = claims
      .map((claim, at): VolumeMark => {
        const owner = pods.findIndex(({ podSet, ordinal }) => podSet.volumes.perPod[ordinal]?.includes(claim));
        const mark = markOf(
          owner < 0 ? `claim ${at}` : `claim ${pods[owner]?.claims.indexOf(claim)} of ${this.kinds[owner]}`,
        );
        const { idOf = [], widest = 0 } = claim.topology ?? {};
        const nodeOf =
          widest > 1
            ? undefined
            : new Map(Array.from(idOf, (id, index) => [id, index] as const).filter(([id]) => id >= 0));
        return { place: pods.length + at, owner, mark, nodeOf };
      })
      .sort((left, right) => left.mark - right.mark);

    this.nodes = scheduler.podSets[0]?.snapshot.nodes.all ?? [];
    const moving = new Set(pods);
    const othersOn = (node: ClusterNode): string =>
      scheduler
        .podsOn(node)
        .flatMap((pod) => (moving.has(pod) ? [] : (sets.get(pod.podSet) ?? [])))
        .sort()
        .join();
    this.classes = classesOf(this.nodes, [...traitsSeenBy(scheduler.podSets), othersOn]);
  }

  /** Gives a number that is equal for like nodes with like pods and volumes on them. */
  situationsIn(state: State): (node: ClusterNode) => number {
    const { onNodes } = this.marksIn(state);
    return (node) => this.situationOf(node, state, onNodes.get(node.index));
  }

  keyOf(state: State): string {
    const { onNodes, parts } = this.marksIn(state);
    for (const [index, marks] of onNodes) parts.push(this.situationOf(this.nodes[index] as ClusterNode, state, marks));
    return `${state.progress ?? ''} ${parts.sort((left, right) => left - right)}`;
  }

  private extend(sequence: number, mark: number): number {
    const key = sequence * MARKS + mark;
    return this.sequences.get(key) ?? remember(this.sequences, key, () => this.sequences.size + 1);
  }

  private situationOf(node: ClusterNode, state: State, marks = 0): number {
    return this.extend(this.extend(marks, this.classes[node.index] ?? 0), this.roleOf?.(node, state) ?? 0);
  }

  /** What is on each node, and the volumes that serve several. Those are negative, to tell them from situations. */
  private marksIn({ places }: State): { onNodes: Map<number, number>; parts: number[] } {
    const onNodes = new Map<number, number>();
    const parts: number[] = [];
    for (const position of this.positions) {
      const index = places[position] ?? PENDING;
      if (index !== PENDING) onNodes.set(index, this.extend(onNodes.get(index) ?? 0, this.kinds[position] ?? 0));
    }
    for (const { place, owner, mark, nodeOf } of this.volumes) {
      const domain = places[place] ?? UNMADE;
      // The node of a running pod tells where its own volumes are.
      if (domain === UNMADE || (owner >= 0 && places[owner] !== PENDING)) continue;
      const index = nodeOf?.get(domain);
      if (index === undefined) parts.push(-this.extend(this.extend(0, mark), domain + 1));
      else onNodes.set(index, this.extend(onNodes.get(index) ?? 0, mark));
    }
    return { onNodes, parts };
  }
}
