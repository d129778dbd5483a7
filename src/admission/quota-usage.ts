/** Which pods a ResourceQuota counts, and what it counts of each. */
import { claimTemplatesOf } from '../model/claims';
import { sum } from '../model/collections';
import { PREFERRED, REQUIRED } from '../model/keys';
import type {
  Container,
  PersistentVolumeClaimSpec,
  PodSpec,
  ResourceRequirements,
} from '../model/kubernetes.generated';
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

export interface Quota {
  readonly object: KubeObject;
  readonly allowances: readonly Allowance[];
  readonly scopes: readonly Scope[];
}

export function quotaOf(object: KubeObject): Quota {
  const { hard, scopes, scopeSelector } = specOf<QuotaSpec>(object);
  return {
    object,
    allowances: Object.entries(hard ?? {}).map(([name, quantity]) => {
      const resource = name === 'count/pods' ? 'pods' : name.replace(/^(?:requests|limits)\./, '');
      const side = name.startsWith('limits.') ? 'limits' : 'requests';
      return { name, side, resource, amount: amountOf(resource, quantity) };
    }),
    scopes: [...(scopes ?? []).map((scopeName) => ({ scopeName })), ...(scopeSelector?.matchExpressions ?? [])],
  };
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

export function counts({ scopes }: Quota, pod: PodSpec): boolean {
  return scopes.every((scope) => isInScope(pod, scope));
}

export function claimUsageOf(claim: KubeObject, { name }: Allowance): number {
  const { storageClassName, resources } = specOf<PersistentVolumeClaimSpec>(claim);
  const counted = name.replace(`${storageClassName}.storageclass.storage.k8s.io/`, '');
  if (counted === 'persistentvolumeclaims' || counted === 'count/persistentvolumeclaims') return 1;
  return counted === 'requests.storage' ? amountOf('storage', resources?.requests?.storage ?? 0) : 0;
}

/** What one pod takes of an allowance, with the claims that `owner` makes for it. */
export function podUsageOf(pod: PodSpec, owner: KubeObject): (allowance: Allowance) => number {
  const totals: Partial<Record<Side, Map<string, number>>> = {};
  const templates = claimTemplatesOf(owner);
  return (allowance) => {
    const { name, side, resource } = allowance;
    const ofClaims = sum(templates, (template) => claimUsageOf(template, allowance));
    // Extended resources count only as `requests.<name>`, and huge pages not as limits.
    if (resource.includes('/') ? !name.startsWith('requests.') : name.startsWith('limits.hugepages-')) return ofClaims;
    totals[side] ??= totalsOf(pod, side);
    const total = totals[side].get(resource) ?? 0;
    // Overhead does not make a limit where there is none.
    const overhead = side === 'requests' || total > 0 ? amountOf(resource, pod.overhead?.[resource] ?? 0) : 0;
    return total + overhead + ofClaims;
  };
}

/** A quota on CPU or memory refuses a container that does not state its share, unless the pod states the whole. */
export function unstatedResourceRefusal(quota: Quota, pod: PodSpec): Refusal | undefined {
  const lackedBy = ({ resources }: Container): Allowance[] =>
    quota.allowances.filter(
      ({ side, resource }) =>
        isCpuOrMemory(resource) &&
        resources?.limits?.[resource] === undefined &&
        resources?.[side]?.[resource] === undefined,
    );
  if (containersOf(pod).every((container) => lackedBy(container).length === 0)) return undefined;
  if (!counts(quota, pod) || Object.keys(quantitiesOf(pod.resources, 'requests')).length > 0) return undefined;
  const faults = containerPartsOf(pod).flatMap(({ container, owner, field }) => {
    const lacking = new Set(lackedBy(container).map(({ side, resource }) => `${side}.${resource}`));
    return lacking.size > 0 ? { text: `${owner} lacks ${[...lacking].join(' and ')}`, field } : [];
  });
  return (
    faults[0] && {
      certainty: 'sure',
      reason: `ResourceQuota ${nameOf(quota.object)} counts what each container asks for, and ${listSome(faults.map(({ text }) => text))}`,
      remedy: 'Set them in resources, or give the namespace a LimitRange with defaults.',
      field: [...faults[0].field, 'resources'],
    }
  );
}
