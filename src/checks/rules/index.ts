import type { BuiltInRule } from '../rule';
import type { ValidatedObjects } from '../validated-objects';
import { autoscalerArgs } from './autoscaler-args';
import { cpuLeak } from './cpu-leak';
import { duplicateObject } from './duplicate-object';
import { invalidObject } from './invalid-object';
import { noInventory } from './no-inventory';
import { PLACEMENT_RULES } from './placement-rules';
import { plaintextSecret } from './plaintext-secret';
import { unsetValue } from './unset-value';

export function builtInRules(validated: ValidatedObjects): BuiltInRule[] {
  return [
    invalidObject(validated),
    duplicateObject,
    plaintextSecret,
    unsetValue,
    ...PLACEMENT_RULES,
    autoscalerArgs,
    cpuLeak,
    noInventory,
  ];
}
