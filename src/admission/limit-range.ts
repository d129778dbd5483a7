import { claimTemplatesOf } from '../model/claims';
import { mapValues } from '../model/collections';
import type { PersistentVolumeClaimSpec, PodSpec, ResourceRequirements } from '../model/kubernetes.generated';
import { type FieldPath, type KubeObject, nameOf, specOf } from '../model/object';
import { amountOf } from '../model/quantity';
import { listSome } from '../model/text';
import { containersOf, type Workload } from '../model/workload';
import { describeAmount } from '../placement/demands';
import { containerPartsOf } from './pod-parts';
import type { Fault, Refusal } from './refusal';
import { quantitiesOf, type Side, totalsOf } from './resources';

type Quantities = ResourceRequirements['limits'];
type Amounts = Readonly<Record<string, number>>;

interface Bounds {
  readonly type: string;
  readonly min?: Quantities;
  readonly max?: Quantities;
  readonly maxLimitRequestRatio?: Quantities;
}

/** A container, a pod or a claim. */
interface Consumer extends Record<Side, Amounts> {
  readonly owner: string;
  readonly field: FieldPath;
}

const amountsOf = (quantities: Quantities): Amounts =>
  mapValues(quantities ?? {}, (quantity, resource) => amountOf(resource, quantity));

function containersIn(pod: PodSpec): Consumer[] {
  return containerPartsOf(pod).map(({ container: { resources }, owner, field }) => ({
    owner,
    field: [...field, 'resources'],
    requests: amountsOf(quantitiesOf(resources, 'requests')),
    limits: amountsOf(resources?.limits),
  }));
}

function wholePod(pod: PodSpec): Consumer {
  const totals = (side: Side): Amounts => {
    // A total of zero is not the same as none.
    const named = containersOf(pod).flatMap(({ resources }) => Object.keys(quantitiesOf(resources, side)));
    return Object.fromEntries([...named.map((resource) => [resource, 0]), ...totalsOf(pod, side)]);
  };
  return { owner: 'the pod', field: ['spec'], requests: totals('requests'), limits: totals('limits') };
}

/** Only a claim's request counts, against both bounds. */
function claimsIn(object: KubeObject): Consumer[] {
  return claimTemplatesOf(object).map((template) => {
    const requests = amountsOf(specOf<PersistentVolumeClaimSpec>(template).resources?.requests);
    return { owner: `claim template ${nameOf(template)}`, field: [], requests, limits: requests };
  });
}

function describeSide(consumer: Consumer, side: Side, resource: string): string {
  const amount = consumer[side][resource];
  const noun = side === 'limits' && consumer.limits !== consumer.requests ? 'limit' : 'request';
  return `${consumer.owner} has ${amount === undefined ? `no ${resource} ${noun}` : `a ${resource} ${noun} of ${describeAmount(resource, amount)}`}`;
}

function* breaches(consumer: Consumer, { min, max, maxLimitRequestRatio }: Bounds): Iterable<string> {
  const { requests, limits } = consumer;
  for (const [resource, least] of Object.entries(amountsOf(min))) {
    const side = (requests[resource] ?? -1) < least ? 'requests' : (limits[resource] ?? least) < least && 'limits';
    if (side) yield `${describeSide(consumer, side, resource)} where the minimum is ${min?.[resource]}`;
  }
  for (const [resource, most] of Object.entries(amountsOf(max))) {
    const side = (limits[resource] ?? Infinity) > most ? 'limits' : (requests[resource] ?? 0) > most && 'requests';
    if (side) yield `${describeSide(consumer, side, resource)} where the maximum is ${max?.[resource]}`;
  }
  for (const [resource, ratio] of Object.entries(maxLimitRequestRatio ?? {})) {
    const [request, limit] = [requests[resource], limits[resource]];
    // A ratio is kept in thousandths, like CPUs.
    if (request && limit && limit * 1000 <= amountOf('cpu', ratio) * request) continue;
    const asked = request ? `a request of ${describeAmount(resource, request)}` : 'no request';
    yield `${describeSide(consumer, 'limits', resource)} and ${asked} where the ratio may be at most ${ratio}`;
  }
}

/** A default limit below a container's own request makes the pod invalid. */
function defaultsBelowRequests(written: PodSpec, defaulted: PodSpec): Fault[] {
  const own = containersIn(written);
  return containersIn(defaulted).flatMap((consumer, index) =>
    Object.entries(consumer.limits)
      .filter(([resource]) => own[index]?.limits[resource] === undefined)
      .filter(([resource, limit]) => (consumer.requests[resource] ?? 0) > limit)
      .map(([resource, limit]) => ({
        text: `${describeSide(consumer, 'requests', resource)} where the default limit is ${describeAmount(resource, limit)}`,
        field: consumer.field,
      })),
  );
}

/** `pod` has the defaults of these LimitRanges. */
export function limitRangeRefusal(
  workload: Workload,
  pod: PodSpec,
  ranges: readonly KubeObject[],
): Refusal | undefined {
  const consumers = new Map([
    ['Container', containersIn(pod)],
    ['Pod', [wholePod(pod)]],
    ['PersistentVolumeClaim', claimsIn(workload.object)],
  ]);
  const faults = [
    ...defaultsBelowRequests(workload.pod, pod),
    ...ranges
      .flatMap((range) => specOf<{ limits: Bounds[] }>(range).limits ?? [])
      .flatMap((bounds) =>
        (consumers.get(bounds.type) ?? []).flatMap((consumer) =>
          Array.from(breaches(consumer, bounds), (text) => ({ text, field: consumer.field })),
        ),
      ),
  ];
  return (
    faults[0] && {
      certainty: 'sure',
      reason: `under LimitRange ${ranges.map(nameOf).join(' and ')}, ${listSome(faults.map(({ text }) => text))}`,
      remedy: 'Set requests and limits within the bounds, or change the LimitRange.',
      field: faults[0].field,
    }
  );
}
