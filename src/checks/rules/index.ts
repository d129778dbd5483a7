import type { BuiltInRule } from '../rule';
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

/** Values, made once: a generator that is made for each cluster keeps that cluster's objects in memory for long. */
export const BUILT_IN_RULES: readonly BuiltInRule[] = [
  invalidObject,
  duplicateObject,
  plaintextSecret,
  unsetValue,
  missingReference,
  syncHangs,
  syncLoop,
  podRefused,
  ...PLACEMENT_RULES,
  quotaBlocksSurge,
  autoscalerArgs,
  cpuLeak,
  noInventory,
];
