import type { ApplicationFinder } from '../application';
import type { BuiltInRule } from '../rule';
import type { ValidatedObjects } from '../validated-objects';
import { autoscalerArgs } from './autoscaler-args';
import { cpuLeak } from './cpu-leak';
import { duplicateObject } from './duplicate-object';
import { invalidObject } from './invalid-object';
import { missingReference } from './missing-reference';
import { noInventory } from './no-inventory';
import { PLACEMENT_RULES } from './placement-rules';
import { plaintextSecret } from './plaintext-secret';
import { podRefused } from './pod-refused';
import { quotaBlocksSurge } from './quota-blocks-surge';
import { syncHangs } from './sync-hangs';
import { syncLoop } from './sync-loop';
import { unsetValue } from './unset-value';

export function builtInRules(
  validated: ValidatedObjects,
  applicationOf: ApplicationFinder = () => undefined,
): BuiltInRule[] {
  return [
    invalidObject(validated),
    duplicateObject,
    plaintextSecret,
    unsetValue,
    missingReference(validated),
    syncHangs,
    syncLoop(applicationOf),
    podRefused,
    ...PLACEMENT_RULES,
    quotaBlocksSurge,
    autoscalerArgs,
    cpuLeak,
    noInventory,
  ];
}
