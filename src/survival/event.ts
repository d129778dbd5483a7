/** One event, as the library takes and answers it. */
import { isRecord } from '../model/collections';
import { FleetError, UsageError } from '../model/error';
import { type KubeObject, nameOf, namespaceOf, specOf } from '../model/object';
import { listSome, quote } from '../model/text';
import { templatePathOf } from '../model/workload';
import type { Range } from '../placement/bounds';
import { type ClusterNode, isNode } from '../placement/nodes';
import type { Placement } from '../placement/placement';
import type { PodSet } from '../placement/pod-set';
import { isBudget } from './budgets';
import { Drain, type DrainResult } from './drain';
import { Loss } from './loss';
import { RunningCluster, WORK } from './running-cluster';

export interface LossEvent {
  /** The names of nodes that are lost at the same moment. */
  readonly lose: readonly string[];
}

export interface DrainEvent {
  /** The names of nodes that are drained, one after the other. */
  readonly drain: readonly string[];
}

export interface SurvivingWorkload {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** A DaemonSet wants a pod on each of its nodes that is left. */
  readonly wanted: number;
  /** How many pods still run at the moment of the loss. */
  readonly keeps: Range;
  /** How many run once the scheduler has done what it can. */
  readonly recovers: Range;
}

export interface LossResult {
  readonly workloads: readonly SurvivingWorkload[];
}

export function nodesNamed(
  names: readonly string[],
  { nodes, snapshot }: Placement,
  malformed: readonly KubeObject[] = [],
): ClusterNode[] {
  return Array.from(new Set(names), (name) => {
    const node = snapshot.nodes.named(name);
    if (node) return node;
    if (malformed.some((object) => object.kind === 'Node' && nameOf(object) === name))
      throw new UsageError(`Node ${quote(name)} is invalid. \`check\` says what is wrong with it.`);
    const known =
      nodes.length > 0
        ? `The nodes are ${listSome(
            nodes.map((each) => each.name),
            8,
          )}`
        : 'The input has no Node';
    throw new UsageError(`There is no node ${quote(name)}. ${known}.`);
  });
}

export function bearsOnSurvival(object: KubeObject): boolean {
  return templatePathOf(object) !== undefined || isBudget(object) || isNode(object);
}

/** Nothing is known of one that is too malformed to place. */
function unknownFate(object: KubeObject): SurvivingWorkload {
  const wanted = Number(specOf<{ replicas: unknown }>(object).replicas) || 1;
  const any = { min: 0, max: wanted };
  return { kind: object.kind, namespace: namespaceOf(object), name: nameOf(object), wanted, keeps: any, recovers: any };
}

export function outcomeOf(
  placement: Placement,
  malformed: readonly KubeObject[],
  event: LossEvent | DrainEvent,
): LossResult | { drain: DrainResult } {
  const [[kind, names] = [], another] = isRecord(event)
    ? Object.entries(event).filter(([, value]) => value !== undefined)
    : [];
  if ((kind !== 'lose' && kind !== 'drain') || another || !Array.isArray(names))
    throw new FleetError(
      `The event is ${quote(event)}, but must be { lose: [node names] } or { drain: [node names] }.`,
    );
  const nodes = nodesNamed(names, placement, malformed);
  const cluster = new RunningCluster(placement, WORK.oneEvent);
  if (kind === 'drain') {
    const { drain } = new Drain(cluster, [{ nodes, maxUnavailable: 1 }]).answer();
    return { drain: drain !== 'blocks' && malformed.some(bearsOnSurvival) ? 'unknown' : drain };
  }
  const loss = new Loss(cluster, nodes);
  const isLeft = (node: ClusterNode): boolean => !nodes.includes(node);
  const fateOf = (own: PodSet): SurvivingWorkload => {
    const { kind, namespace, name } = own.workload;
    const { keeps, recovers } = loss.countsOf(own);
    if (!own.isDaemon) return { kind, namespace, name, wanted: own.wanted, keeps, recovers };
    // In a dump, each of its pending pods is a pod set of its own.
    const pending = cluster.podSets.filter(
      (other) =>
        other !== own &&
        other.isDaemon &&
        other.namespace === namespace &&
        other.workload.name === name &&
        !other.boundTo &&
        other.reach.nodes.some(isLeft),
    ).length;
    const wanted = (own.boundTo ?? own.reach.nodes).filter(isLeft).length + pending;
    return { kind, namespace, name, wanted, keeps, recovers: { min: recovers.min, max: recovers.max + pending } };
  };
  const workloads = cluster.podSets.filter((own) => cluster.member(own).isOwn).map(fateOf);
  return { workloads: [...workloads, ...malformed.filter(templatePathOf).map(unknownFate)] };
}
