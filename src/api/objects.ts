import { groupFindings } from '../checks/group';
import type { Finding, Rule, Waiver } from '../checks/rule';
import { runRules } from '../checks/run';
import { ValidatedObjects } from '../checks/validated-objects';
import type { ClusterFacts } from '../model/cluster';
import { isRecord } from '../model/collections';
import { FleetError } from '../model/error';
import { itemsOf, type KubeObject } from '../model/object';
import { quote } from '../model/text';
import { sideOf } from '../pipeline/plan-files';
import { type PlacementResult, resultOf } from '../placement/report';
import type { Plan } from '../plan/change';
import { compareSides } from '../plan/compare';
import { mergeChanges } from '../plan/merge';

export interface CheckOptions {
  readonly cluster?: ClusterFacts;
  readonly rules?: readonly Rule[];
  readonly waivers?: readonly Waiver[];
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

/** Runs every rule on one cluster's objects. Nodes, MachineConfigPools and the like among them serve as evidence. */
export function check(objects: readonly object[], { cluster, rules, waivers }: CheckOptions = {}): Finding[] {
  return groupFindings(runRules(new ValidatedObjects({ objects: flatten(objects), cluster }), { rules, waivers }));
}

/** Where each workload's pods can land among the Nodes in `objects`, and whether it can roll. */
export function place(objects: readonly object[]): PlacementResult {
  const { placement, malformed } = new ValidatedObjects({ objects: flatten(objects) });
  return resultOf(placement, malformed);
}

/** What applying `after` over `before` does to one cluster. `inventory` gives its nodes. */
export function plan(before: readonly object[], after: readonly object[], inventory: readonly object[] = []): Plan {
  const side = (objects: readonly object[]) => sideOf(new Map([['', flatten(objects)]]), flatten(inventory));
  return mergeChanges([{ changes: compareSides(side(before), side(after)) }]);
}
