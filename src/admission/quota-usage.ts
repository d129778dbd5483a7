/** Which pods a ResourceQuota counts, and what it counts of each. */
import { claimTemplatesOf } from '../model/claims';
import { sum } from '../model/collections';
import { PREFERRED, REQUIRED } from '../model/keys';
import type { PersistentVolumeClaimSpec, PodSpec, ResourceRequirements } from '../model/kubernetes.generated';
import { type KubeObject, nameOf, specOf } from '../model/object';
import { amountOf } from '../model/quantity';
import { listSome } from '../model/text';
import { containersOf } from '../model/workload';
import { valueMeets } from '../placement/match';
import { containerPartsOf } from './pod-parts';
import type { Refusal } from './refusal';
import { quantitiesOf, type Side, totalsOf } from './resources';

interface Scope {
  readonly scopeName: string;
  readonly operator?: string;
  readonly values?: readonly string[];
}

interface QuotaSpec {
  readonly hard: ResourceRequirements['limits'];
  readonly scopes: readonly string[];
  readonly scopeSelector: { readonly matchExpressions?: readonly Scope[] };
}

/** One line of a quota's `hard`. */
export interface Allowance {
  /** As written, such as `limits.cpu`. */
  readonly name: string;
  readonly side: Side;
  /** Such as `cpu`. */
  readonly resource: string;
  readonly amount: number;
}

export function allowancesOf(quota: KubeObject): Allowance[] {
  return Object.entries(specOf<QuotaSpec>(quota).hard ?? {}).map(([name, quantity]) => {
    const resource = name === 'count/pods' ? 'pods' : name.replace(/^(?:requests|limits)\./, '');
    return {
      name,
      side: name.startsWith('limits.') ? 'limits' : 'requests',
      resource,
      amount: amountOf(resource, quantity),
    };
  });
}

const isCpuOrMemory = (resource: string): boolean => resource === 'cpu' || resource === 'memory';

function isBestEffort(pod: PodSpec): boolean {
  return ![pod, ...containersOf(pod)].some(({ resources }) =>
    [resources?.requests, resources?.limits].some((quantities) =>
      Object.entries(quantities ?? {}).some(([name, quantity]) => isCpuOrMemory(name) && amountOf(name, quantity) > 0),
    ),
  );
}

function looksAtOtherNamespaces({ affinity }: PodSpec): boolean {
  return [affinity?.podAffinity, affinity?.podAntiAffinity]
    .flatMap((each) => [...(each?.[REQUIRED] ?? []), ...(each?.[PREFERRED] ?? []).map((term) => term.podAffinityTerm)])
    .some(({ namespaces, namespaceSelector }) => namespaces?.length || namespaceSelector);
}

function isInScope(pod: PodSpec, { scopeName, operator = 'Exists', values }: Scope): boolean {
  switch (scopeName) {
    case 'Terminating':
    case 'NotTerminating':
      return (pod.activeDeadlineSeconds != null) === (scopeName === 'Terminating');
    case 'BestEffort':
    case 'NotBestEffort':
      return isBestEffort(pod) === (scopeName === 'BestEffort');
    case 'PriorityClass':
      return valueMeets(pod.priorityClassName || undefined, { key: scopeName, operator, values });
    default:
      return scopeName === 'CrossNamespacePodAffinity' && looksAtOtherNamespaces(pod);
  }
}

export function scopesOf(quota: KubeObject): Scope[] {
  const { scopes, scopeSelector } = specOf<QuotaSpec>(quota);
  return [...(scopes ?? []).map((scopeName) => ({ scopeName })), ...(scopeSelector?.matchExpressions ?? [])];
}

export function counts(quota: KubeObject, pod: PodSpec): boolean {
  return scopesOf(quota).every((scope) => isInScope(pod, scope));
}

export function claimUsageOf(claim: KubeObject, { name }: Allowance): number {
  const { storageClassName, resources } = specOf<PersistentVolumeClaimSpec>(claim);
  const counted = name.replace(`${storageClassName}.storageclass.storage.k8s.io/`, '');
  if (counted === 'persistentvolumeclaims' || counted === 'count/persistentvolumeclaims') return 1;
  return counted === 'requests.storage' ? amountOf('storage', resources?.requests?.storage ?? 0) : 0;
}

/** Of one pod, with the claims that `owner` makes for it. */
export function podUsageOf(pod: PodSpec, owner: KubeObject, allowance: Allowance): number {
  const { name, side, resource } = allowance;
  // An extended resource is counted only as `requests.<name>`.
  const isCounted = resource.includes('/')
    ? name.startsWith('requests.')
    : side === 'requests' || !resource.startsWith('hugepages-');
  const total = isCounted ? (totalsOf(pod, side).get(resource) ?? 0) : 0;
  // Overhead does not make a limit where there is none.
  const overhead =
    isCounted && (side === 'requests' || total > 0) ? amountOf(resource, pod.overhead?.[resource] ?? 0) : 0;
  return total + overhead + sum(claimTemplatesOf(owner), (template) => claimUsageOf(template, allowance));
}

/** A quota on CPU or memory refuses a container that does not state its share, unless the pod states the whole. */
export function unstatedResourceRefusal(quota: KubeObject, pod: PodSpec): Refusal | undefined {
  if (!counts(quota, pod) || Object.keys(quantitiesOf(pod.resources, 'requests')).length > 0) return undefined;
  const needed = allowancesOf(quota).filter(({ resource }) => isCpuOrMemory(resource));
  const faults = containerPartsOf(pod).flatMap(({ container, owner, field }) => {
    const lacking = needed
      .filter(({ side, resource }) => quantitiesOf(container.resources, side)[resource] === undefined)
      .map(({ side, resource }) => `${side}.${resource}`);
    return lacking.length > 0 ? { text: `${owner} lacks ${[...new Set(lacking)].join(' and ')}`, field } : [];
  });
  return (
    faults[0] && {
      certainty: 'sure',
      reason: `ResourceQuota ${nameOf(quota)} counts what each container asks for, and ${listSome(faults.map(({ text }) => text))}`,
      remedy: 'Set them in resources, or give the namespace a LimitRange with defaults.',
      field: [...faults[0].field, 'resources'],
    }
  );
}
