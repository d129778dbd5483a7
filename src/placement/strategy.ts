import { specOf } from '../model/object';
import { countOf } from '../model/quantity';
import type { Workload } from '../model/workload';

interface RollingLimits {
  readonly maxSurge?: number | string;
  readonly maxUnavailable?: number | string;
}

export interface Strategy {
  readonly type?: string;
  readonly rollingUpdate?: RollingLimits;
}

/** With the fields of a DeploymentConfig and an Argo Rollout. */
interface AnyStrategy extends Strategy {
  readonly rollingParams?: RollingLimits;
  readonly canary?: RollingLimits & { trafficRouting?: object; dynamicStableScale?: boolean; antiAffinity?: object };
  readonly blueGreen?: { antiAffinity?: object };
}

/** How far above and below its replicas a workload may go while it rolls. */
export interface RolloutRoom {
  readonly surge: number;
  readonly unavailable: number;
  /** No old pod stops until all the new ones run. */
  readonly keepsOldPods?: boolean;
}

/** Whether its controller runs two revisions side by side, as a Deployment's does. */
export function rollsByRevision({ kind }: Workload): boolean {
  return kind === 'Deployment' || kind === 'DeploymentConfig' || kind === 'Rollout';
}

function strategyOf({ object }: Workload): AnyStrategy {
  return specOf<{ strategy: AnyStrategy }>(object).strategy ?? {};
}

export function rolloutRoom(workload: Workload): RolloutRoom {
  const { replicas } = workload;
  const { type, rollingUpdate, rollingParams, canary, blueGreen } = strategyOf(workload);
  if (type === 'Recreate') return { surge: 0, unavailable: replicas };
  if (blueGreen || (canary?.trafficRouting && !canary.dynamicStableScale))
    return { surge: replicas, unavailable: 0, keepsOldPods: true };
  const limits = rollingUpdate ?? rollingParams ?? canary;
  const surge = countOf(limits?.maxSurge ?? '25%', replicas, Math.ceil);
  const unavailable = countOf(limits?.maxUnavailable ?? '25%', replicas, Math.floor);
  // Where both round to zero, the controller lets one pod go.
  return { surge, unavailable: surge === 0 && unavailable === 0 ? 1 : unavailable };
}

/** Why the way in which it rolls is not modelled, if it is not. */
export function strategyDoubt(workload: Workload): string | undefined {
  const { type, canary, blueGreen } = strategyOf(workload);
  if (type === 'Custom') return 'its strategy is Custom';
  if (canary?.trafficRouting && canary.dynamicStableScale) return 'dynamicStableScale is not modelled';
  const antiAffinity = Object.keys((canary ?? blueGreen)?.antiAffinity ?? {});
  return antiAffinity.some((key) => key.startsWith('required'))
    ? "its strategy's antiAffinity is not modelled"
    : undefined;
}

/** Whether a DaemonSet starts each new pod beside the old one. */
export function daemonSetSurges({ object }: Workload): boolean {
  const { type, rollingUpdate } = specOf<{ updateStrategy: Strategy }>(object).updateStrategy ?? {};
  return type !== 'OnDelete' && countOf(rollingUpdate?.maxSurge ?? 0, 100, Math.ceil) > 0;
}

/** The fewest pods that must exist at once for an update of `wanted` pods to finish. */
export function podsNeededToRoll(workload: Workload, wanted: number): number {
  if (workload.kind === 'DaemonSet') return wanted + Number(daemonSetSurges(workload));
  if (!rollsByRevision(workload)) return wanted;
  const { unavailable, keepsOldPods } = rolloutRoom(workload);
  return keepsOldPods ? 2 * wanted : wanted + Number(unavailable === 0);
}
