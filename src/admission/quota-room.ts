import { sum } from '../model/collections';
import type { PodSpec } from '../model/kubernetes.generated';
import { type KubeObject, nameOf } from '../model/object';
import { isTransient, type Workload } from '../model/workload';
import { describeAmount } from '../placement/demands';
import type { PodLimit } from '../placement/pod-limits';
import { type Allowance, claimUsageOf, counts, podUsageOf, type Quota } from './quota-usage';

export interface Demand {
  readonly workload: Workload;
  /** As admission leaves it. */
  readonly pod: PodSpec;
  readonly wanted: number;
}

/** Workloads that each fit a quota alone, and not together. The order of their pods decides which goes short. */
export interface Contention {
  readonly quota: KubeObject;
  readonly field: string;
  readonly workloads: readonly Workload[];
  readonly reason: string;
}

/** What one workload takes of one allowance. */
interface Share {
  readonly workload: Workload;
  readonly each: number;
  /** For all of its pods that stay. */
  readonly lasting: number;
}

function describeAllowance({ object }: Quota, { name, resource, amount }: Allowance): string {
  return `ResourceQuota ${nameOf(object)} sets ${name} to ${describeAmount(resource, amount)}`;
}

function describeShare(quota: Quota, allowance: Allowance, each: number, others: number): string {
  const { resource } = allowance;
  return (
    describeAllowance(quota, allowance) +
    (resource === 'pods' ? '' : `, each pod takes ${describeAmount(resource, each)}`) +
    (others > 0 ? `, and the rest of the namespace takes ${describeAmount(resource, others)}` : '')
  );
}

/** How the workloads of one namespace share its quotas. */
export class QuotaRoom {
  readonly limits = new Map<Workload, PodLimit>();
  readonly contentions: Contention[] = [];
  /** For pods that end, and have room only while those that stay are not all there: why. */
  readonly crowdedOut = new Map<Workload, string>();

  /** For pods that stay, and share a quota that is too small for them all: why. */
  readonly contended = new Map<Workload, string>();

  /** `claims` are those that stand alone, and come from no template. */
  constructor(quotas: readonly Quota[], demands: readonly Demand[], claims: readonly KubeObject[]) {
    const users = demands.map((demand) => ({ demand, usageOf: podUsageOf(demand.pod, demand.workload.object) }));
    for (const quota of quotas) {
      const counted = users.filter(({ demand }) => counts(quota, demand.pod));
      for (const allowance of quota.allowances) {
        const shares = counted.map(({ demand: { workload, wanted }, usageOf }): Share => {
          const each = usageOf(allowance);
          return { workload, each, lasting: isTransient(workload) ? 0 : each * wanted };
        });
        const ofClaims = quota.scopes.length > 0 ? 0 : sum(claims, (claim) => claimUsageOf(claim, allowance));
        this.divide(
          quota,
          allowance,
          shares.filter(({ each }) => each > 0),
          ofClaims,
        );
      }
    }
  }

  private divide(quota: Quota, allowance: Allowance, shares: readonly Share[], ofClaims: number): void {
    const { name, resource, amount } = allowance;
    const total = ofClaims + sum(shares, ({ lasting }) => lasting);
    for (const { workload, each, lasting } of shares) {
      const others = total - lasting;
      const isCrowdedOut = isTransient(workload) && others + each > amount;
      if (isCrowdedOut) this.crowdedOut.set(workload, describeShare(quota, allowance, each, others));
      // Where not all fit, this workload's pods may still come first.
      const ahead = total > amount || isCrowdedOut ? 0 : others;
      const pods = Math.floor((amount - ahead) / each);
      if (pods < (this.limits.get(workload)?.pods ?? Infinity))
        this.limits.set(workload, { pods, reason: describeShare(quota, allowance, each, ahead) });
    }
    if (total <= amount) return;
    const workloads = shares.filter(({ lasting }) => lasting > 0).map(({ workload }) => workload);
    const reason = `${describeAllowance(quota, allowance)}, and the namespace needs ${describeAmount(resource, total)}`;
    const isOneTooLarge = shares.some(({ lasting }) => lasting > amount);
    if (!isOneTooLarge) this.contentions.push({ quota: quota.object, field: name, workloads, reason });
    for (const workload of workloads.length > 1 || ofClaims > 0 ? workloads : []) this.contended.set(workload, reason);
  }
}
