/** How the workloads of one namespace share its quotas. */
import { sum } from '../model/collections';
import type { PodSpec } from '../model/kubernetes.generated';
import { type KubeObject, nameOf } from '../model/object';
import { hookOf } from '../model/sync-options';
import { runsToCompletion, type Workload } from '../model/workload';
import { describeAmount } from '../placement/demands';
import { type Allowance, allowancesOf, claimUsageOf, counts, podUsageOf, scopesOf } from './quota-usage';

export interface Demand {
  readonly workload: Workload;
  /** As admission leaves it. */
  readonly pod: PodSpec;
  readonly wanted: number;
}

/** The most pods of a workload that admission lets exist at once. */
export interface PodLimit {
  readonly pods: number;
  /** A clause that can follow "because". */
  readonly reason: string;
}

/** Workloads that each fit a quota alone, and not together. The order of their pods decides which goes short. */
export interface Contention {
  readonly quota: KubeObject;
  readonly field: string;
  readonly workloads: readonly Workload[];
  readonly reason: string;
}

export interface QuotaRoom {
  readonly limits: ReadonlyMap<Workload, PodLimit>;
  readonly contentions: readonly Contention[];
  /** For pods that end, and have room only while those that stay are not all there: why. */
  readonly crowdedOut: ReadonlyMap<Workload, string>;
}

/** Its pods give their share back, so it takes no lasting room. */
export function isTransient(workload: Workload): boolean {
  const { kind, object, pod } = workload;
  return (
    runsToCompletion(workload) ||
    (kind === 'Pod' && (hookOf(object) !== undefined || (pod.restartPolicy || 'Always') !== 'Always'))
  );
}

function sharesOf(quota: KubeObject, allowance: Allowance, demands: readonly Demand[]) {
  return demands.flatMap(({ workload, pod, wanted }) => {
    const each = counts(quota, pod) ? podUsageOf(pod, workload.object, allowance) : 0;
    return each > 0 ? { workload, each, lasting: isTransient(workload) ? 0 : wanted } : [];
  });
}

/** `claims` are those that stand alone, and come from no template. */
export function quotaRoomOf(
  quotas: readonly KubeObject[],
  demands: readonly Demand[],
  claims: readonly KubeObject[],
): QuotaRoom {
  const limits = new Map<Workload, PodLimit>();
  const contentions: Contention[] = [];
  const crowdedOut = new Map<Workload, string>();
  for (const quota of quotas) {
    for (const allowance of allowancesOf(quota)) {
      const { name, resource, amount } = allowance;
      const shown = (value: number): string => describeAmount(resource, value);
      const allows = `ResourceQuota ${nameOf(quota)} sets ${name} to ${shown(amount)}`;
      const shares = sharesOf(quota, allowance, demands);
      const total =
        sum(shares, ({ each, lasting }) => each * lasting) +
        sum(scopesOf(quota).length > 0 ? [] : claims, (claim) => claimUsageOf(claim, allowance));
      for (const { workload, each, lasting } of shares) {
        const others = total - each * lasting;
        const beside = Math.floor((amount - others) / each);
        // Where not all fit, this workload's pods may still come first.
        const isBeside = total <= amount && (beside > 0 || !isTransient(workload));
        const pods = isBeside ? beside : Math.floor(amount / each);
        const explained = (withOthers: boolean): string =>
          allows +
          (resource === 'pods' ? '' : `, each pod takes ${shown(each)}`) +
          (withOthers && others > 0 ? `, and the rest of the namespace takes ${shown(others)}` : '');
        if (pods < (limits.get(workload)?.pods ?? Infinity))
          limits.set(workload, { pods, reason: explained(isBeside) });
        if (isTransient(workload) && beside <= 0) crowdedOut.set(workload, explained(true));
      }
      if (total > amount && shares.every(({ each, lasting }) => each * lasting <= amount)) {
        const workloads = shares.filter(({ lasting }) => lasting > 0).map(({ workload }) => workload);
        contentions.push({
          quota,
          field: name,
          workloads,
          reason: `${allows}, and the namespace needs ${shown(total)}`,
        });
      }
    }
  }
  return { limits, contentions, crowdedOut };
}
