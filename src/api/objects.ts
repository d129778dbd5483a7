import { groupFindings } from '../checks/group';
import type { Finding, Rule, Waiver } from '../checks/rule';
import { applyWaivers } from '../checks/waivers';
import { validateCheckOptions } from '../fleet/validate';
import type { ClusterFacts } from '../model/cluster';
import { isRecord } from '../model/collections';
import { FleetError } from '../model/error';
import { itemsOf, type KubeObject } from '../model/object';
import { type ObjectFile, withoutText } from '../model/object-file';
import type { Scenario } from '../model/survival';
import { quote } from '../model/text';
import { Analysis } from '../pipeline/analyse';
import { planLoose } from '../pipeline/plan-files';
import { type PlacementResult, resultOf } from '../placement/report';
import type { Plan } from '../plan/change';
import { looseRelease } from '../release/release';
import type { DrainResult } from '../survival/drain';
import { type DrainEvent, type LossEvent, type LossResult, outcomeOf } from '../survival/event';

export interface CheckOptions {
  readonly cluster?: ClusterFacts;
  readonly rules?: readonly Rule[];
  readonly waivers?: readonly Waiver[];
  /** As an environment's. */
  readonly survives?: readonly Scenario[];
}

/** Opens lists, and drops the empty documents that a YAML parser hands over. */
function flatten(objects: readonly unknown[]): KubeObject[] {
  if (!Array.isArray(objects))
    throw new FleetError(`Expected an array of Kubernetes objects, but got ${quote(objects)}.`);
  return objects.flatMap((object) => {
    if (object == null) return [];
    if (!isRecord(object))
      throw new FleetError(`Expected a Kubernetes object, but got ${quote(object)}. Parse YAML first.`);
    const items = itemsOf(object as KubeObject);
    return items ? flatten(items) : [object as KubeObject];
  });
}

const fileOf = (objects: readonly unknown[]): ObjectFile => withoutText(flatten(objects));

/** Runs every rule on one cluster's objects. Nodes, MachineConfigPools and the like among them serve as evidence. */
export function check(objects: readonly object[], options: CheckOptions = {}): Finding[] {
  validateCheckOptions(options);
  const { cluster, rules = [], waivers = [], survives } = options;
  const analysis = new Analysis({
    releases: [looseRelease([fileOf(objects)])],
    facts: cluster,
    rulesOf: () => rules,
    promisesOf: () => survives,
  });
  return groupFindings(applyWaivers(analysis.findings(), waivers));
}

/** Where each workload's pods can land among the Nodes in `objects`, and whether it can roll. */
export function place(objects: readonly object[]): PlacementResult {
  const { placement, validated } = new Analysis({ releases: [looseRelease([fileOf(objects)])] });
  return resultOf(placement, validated.malformed);
}

/** What each workload keeps when these nodes are lost, and what it gets back, over every placement. */
export function survive(objects: readonly object[], event: LossEvent): LossResult;
/** Whether these nodes can be drained, one after the other. */
export function survive(objects: readonly object[], event: DrainEvent): { drain: DrainResult };
export function survive(objects: readonly object[], event: LossEvent | DrainEvent): LossResult | { drain: DrainResult };
export function survive(
  objects: readonly object[],
  event: LossEvent | DrainEvent,
): LossResult | { drain: DrainResult } {
  const { placement, validated } = new Analysis({ releases: [looseRelease([fileOf(objects)])] });
  return outcomeOf(placement, validated.malformed, event);
}

/** What applying `after` over `before` does to one cluster. `inventory` gives its nodes. */
export function plan(before: readonly object[], after: readonly object[], inventory: readonly object[] = []): Plan {
  return planLoose([fileOf(before)], [fileOf(after)], [fileOf(inventory)]);
}
