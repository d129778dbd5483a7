import type { BuiltInRule } from '../rule';
import type { ValidatedObjects } from '../validated-objects';
import { ambiguousPool } from './ambiguous-pool';
import { autoscalerArgs } from './autoscaler-args';
import { cpuLeak } from './cpu-leak';
import { drainBlocked } from './drain-blocked';
import { duplicateObject } from './duplicate-object';
import { invalidObject } from './invalid-object';
import { noInventory } from './no-inventory';
import { operandScheduling } from './operand-scheduling';
import { plaintextSecret } from './plaintext-secret';
import { replicasCanShareNode } from './replicas-can-share-node';
import { rolloutDeadlock } from './rollout-deadlock';
import { unschedulable } from './unschedulable';
import { unsetValue } from './unset-value';
import { wrongPool } from './wrong-pool';

export function builtInRules(validated: ValidatedObjects): BuiltInRule[] {
  return [
    invalidObject(validated),
    duplicateObject,
    plaintextSecret,
    unsetValue,
    wrongPool,
    ambiguousPool,
    operandScheduling,
    replicasCanShareNode,
    unschedulable,
    rolloutDeadlock,
    drainBlocked,
    autoscalerArgs,
    cpuLeak,
    noInventory,
  ];
}
