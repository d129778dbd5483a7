/** When Argo CD applies an object, within one Application. */
import { HELM_HOOK, HELM_HOOK_WEIGHT, HOOK, SYNC_WAVE } from './keys';
import { annotationOf, type KubeObject } from './object';
import { hookOf, isSkipped } from './sync-options';

const PHASES = ['PreSync', 'Sync', 'PostSync'] as const;
type Phase = (typeof PHASES)[number];

const HELM_PHASES = new Map<string, Phase>([
  ['pre-install', 'PreSync'],
  ['pre-upgrade', 'PreSync'],
  ['post-install', 'PostSync'],
  ['post-upgrade', 'PostSync'],
]);

export interface SyncStep {
  readonly phase: Phase;
  readonly wave: number;
}

const KEYS = [HOOK, HELM_HOOK, SYNC_WAVE, HELM_HOOK_WEIGHT];
const ORDINARY: SyncStep = { phase: 'Sync', wave: 0 };

/** The first step that applies it. Undefined if a sync never does, as with a test or an uninstall hook. */
export function syncStepOf(object: KubeObject): SyncStep | undefined {
  if (!object.metadata?.annotations || KEYS.every((key) => annotationOf(object, key) === undefined)) return ORDINARY;
  if (isSkipped(object)) return undefined;
  const hooks = hookOf(object)
    ?.split(',')
    .map((hook) => HELM_PHASES.get(hook.trim()) ?? hook.trim());
  const phase = hooks ? PHASES.find((each) => hooks.includes(each)) : 'Sync';
  const wave = [SYNC_WAVE, HELM_HOOK_WEIGHT]
    .map((key) => annotationOf(object, key) ?? '')
    .find((text) => /^[-+]?\d+$/.test(text));
  return phase && { phase, wave: Number(wave ?? 0) };
}

/** Whether it is applied with everything that names no hook and no wave. */
export function hasOrdinaryStep(object: KubeObject): boolean {
  const step = syncStepOf(object);
  return step !== undefined && compareSteps(step, ORDINARY) === 0;
}

export function isApplied(object: KubeObject): boolean {
  return syncStepOf(object) !== undefined;
}

export function compareSteps(left: SyncStep, right: SyncStep): number {
  return PHASES.indexOf(left.phase) - PHASES.indexOf(right.phase) || left.wave - right.wave;
}

export function describeStep({ phase, wave }: SyncStep): string {
  if (phase === 'Sync') return `wave ${wave}`;
  return wave === 0 ? phase : `${phase} wave ${wave}`;
}
