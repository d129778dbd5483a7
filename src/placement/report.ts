import { groupBy } from '../model/collections';
import { INTENT } from '../model/keys';
import { annotationOf, describe, type KubeObject, nameOf, namespaceOf } from '../model/object';
import { templatePathOf } from '../model/workload';
import type { Outcome } from './outcomes';
import type { Rollout } from './rollout';
import type { PlacementView } from './view';

export interface PlacedWorkload {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** The nodes that can take a pod; for a DaemonSet, those that get one. */
  readonly nodes: readonly string[];
  /** How many pods get a node, or null if that is unknown. */
  readonly scheduled: number | null;
  readonly rollout: Rollout;
}

export interface PlacementResult<Placed = PlacedWorkload> {
  readonly nodes: readonly { readonly name: string; readonly pool: string | null }[];
  readonly workloads: readonly Placed[];
}

export interface ExplainedWorkload extends PlacedWorkload {
  /** As findings name it. */
  readonly object: string;
  /** The pools that it is meant for, if it says so. */
  readonly pools?: readonly string[];
  /** How many pods it asks for. */
  readonly wanted: number | null;
  /** Why `scheduled` is null. */
  readonly doubt?: string;
  /** Why admission keeps pods of it from being made, or may. */
  readonly refusal?: string;
  readonly rejected: readonly { readonly reason: string; readonly nodes: readonly string[] }[];
}

export type PlacementReport = PlacementResult<ExplainedWorkload>;

const namesOf = (nodes: readonly { name: string }[]): string[] => nodes.map(({ name }) => name);

function placed({ workload: { kind, namespace, name }, nodes, scheduled, rollout }: Outcome): PlacedWorkload {
  return { kind, namespace, name, nodes: namesOf(nodes), scheduled, rollout };
}

/** With what is sure all the same, which `check` reports as an error. */
function doubtOf({ doubt, atMost, wanted, overcommitted }: Outcome): string | undefined {
  if (doubt && atMost < wanted) return `at most ${atMost} of its ${wanted} pods can get a node, and ${doubt}`;
  return overcommitted ? `some pod will have no node, since ${overcommitted}, and ${doubt}` : doubt;
}

function unplaced(object: KubeObject): PlacedWorkload {
  return {
    kind: object.kind,
    namespace: namespaceOf(object),
    name: nameOf(object),
    nodes: [],
    scheduled: null,
    rollout: 'unknown',
  };
}

function nodesOf(placement: PlacementView): PlacementResult['nodes'] {
  return placement.nodes.map((node) => ({ name: node.name, pool: placement.poolOf(node) }));
}

/** Placement as plain data. A malformed workload is listed, as unknown. */
export function resultOf(placement: PlacementView, malformed: readonly KubeObject[]): PlacementResult {
  const invalid = malformed.filter(templatePathOf).map(unplaced);
  return { nodes: nodesOf(placement), workloads: [...placement.outcomes.map(placed), ...invalid] };
}

/** The same, with the reason for each node that a workload cannot reach. */
export function reportOf(placement: PlacementView, malformed: readonly KubeObject[]): PlacementReport {
  const explained = placement.outcomes.map((outcome) => ({
    ...placed(outcome),
    object: describe(outcome.workload.object),
    pools: annotationOf(outcome.workload.object, INTENT.pool)?.match(/[^\s,]+/g) ?? undefined,
    wanted: placement.nodes.length === 0 && outcome.workload.kind === 'DaemonSet' ? null : outcome.wanted,
    doubt: doubtOf(outcome),
    refusal: outcome.refusal,
    rejected: [...groupBy(placement.nodes, outcome.rejectionOf)].flatMap(([reason, nodes]) =>
      reason ? [{ reason, nodes: namesOf(nodes) }] : [],
    ),
  }));
  const invalid = malformed.filter(templatePathOf).map((object) => ({
    ...unplaced(object),
    object: describe(object),
    wanted: null,
    doubt: 'it is invalid, as `check` shows',
    rejected: [],
  }));
  return { nodes: nodesOf(placement), workloads: [...explained, ...invalid] };
}
