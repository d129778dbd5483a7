import type { BuiltInRule } from '../rule';
import { ambiguousPool } from './ambiguous-pool';
import { drainBlocked } from './drain-blocked';
import { notModelled } from './not-modelled';
import { notSurvived } from './not-survived';
import { operandScheduling } from './operand-scheduling';
import { replicasCanShareNode } from './replicas-can-share-node';
import { rolloutDeadlock } from './rollout-deadlock';
import { unschedulable } from './unschedulable';
import { wrongPool } from './wrong-pool';

/** The rules about where pods land, and whether they can move. */
export const PLACEMENT_RULES: readonly BuiltInRule[] = [
  wrongPool,
  ambiguousPool,
  operandScheduling,
  replicasCanShareNode,
  unschedulable,
  rolloutDeadlock,
  drainBlocked,
  notModelled,
  notSurvived,
];
