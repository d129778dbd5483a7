/** The part of `missing-reference` that follows a Service to its pods. */

import { gather } from '../model/collections';
import { describe, type KubeObject, labelOf, nameOf, namespaceOf, specOf } from '../model/object';
import { listSome } from '../model/text';
import { containersOf, type Workload } from '../model/workload';
import { SERVICE } from '../references/of-objects';
import { SelectedPods, type ServiceSpec, templateSelectorOf } from '../references/selected-pods';
import type { Absence, Targets } from '../references/targets';
import { appliedWorkloadsOf, targetsOf } from './derived';
import type { ClusterContext, Violation } from './rule';
import { areSlipApart } from './schema/spelling';

type Selector = readonly (readonly [key: string, value: string])[];

/** Keeps the search for a slip linear. */
const MAX_CANDIDATES = 100;

const unmetBy = ({ podLabels }: Workload, selector: Selector): Selector =>
  selector.filter(([key, value]) => labelOf(podLabels, key) !== value);

/** The workload that the Service was most likely written for: one of its name, or one that a slip keeps from matching. */
function meantBy(service: KubeObject, selector: Selector, candidates: readonly Workload[]): Workload | undefined {
  const isSlip = (workload: Workload): boolean =>
    unmetBy(workload, selector).every(([key, value]) => areSlipApart(value, labelOf(workload.podLabels, key) ?? ''));
  return candidates.find(({ name }) => name === nameOf(service)) ?? candidates.find(isSlip);
}

/** Leader election and failover work by labelling running pods. */
function mayBeLabelledLater(selector: Selector, workload: Workload, targets: Targets): boolean {
  const unmet = unmetBy(workload, selector);
  return (
    unmet.length < selector.length &&
    unmet.every(([key]) => labelOf(workload.podLabels, key) === undefined) &&
    ['patch', 'update'].some((verb) => targets.isAllowed(workload.namespace, { verb, group: '', resource: 'pods' }))
  );
}

function selectsNothing(
  service: KubeObject,
  selector: Selector,
  absence: Absence,
  meant?: Workload,
): Violation | undefined {
  if (absence === 'open' && !meant) return undefined;
  const has = (workload: Workload): string[] =>
    unmetBy(workload, selector).map(([key]) => {
      const own = labelOf(workload.podLabels, key);
      return own === undefined ? `no label ${key}` : `${key}=${own}`;
    });
  return {
    severity: absence === 'sure' ? 'error' : 'warning',
    object: service,
    field: ['spec', 'selector'],
    message: `It selects ${selector.map((pair) => pair.join('=')).join(',')}, which no pod template in namespace ${namespaceOf(service)} has.`,
    remedy: meant
      ? `Correct the selector. The pods of ${describe(meant.object)} have ${has(meant).join(' and ')}.`
      : 'Correct the selector, or add the workload. Waive this if something else makes the pods.',
  };
}

/** A Service with some port that works is of use, so only one with none is an error. */
function unnamedPorts(service: KubeObject, selected: readonly Workload[], absence: () => Absence): Violation[] {
  const ports = specOf<ServiceSpec>(service).ports ?? [];
  if (ports.every(({ targetPort }) => typeof targetPort !== 'string')) return [];
  const offered = gather(selected, ({ pod }) => gather(containersOf(pod), (container) => container.ports ?? []));
  const dead = [...ports.entries()].filter(
    ([, { targetPort, protocol }]) =>
      typeof targetPort === 'string' &&
      targetPort !== '' &&
      !offered.some((each) => each.name === targetPort && (each.protocol || 'TCP') === (protocol || 'TCP')),
  );
  if (dead.length === 0) return [];
  const names = [...new Set(offered.flatMap(({ name }) => name || []))];
  return dead.map(([position, { targetPort, protocol }]) => ({
    severity: dead.length === ports.length && absence() === 'sure' ? 'error' : 'warning',
    object: service,
    field: ['spec', 'ports', position, 'targetPort'],
    message: `It sends traffic to port ${targetPort}, but ${listSome(selected.map(({ object }) => describe(object)))} has no ${protocol || 'TCP'} port of that name.`,
    remedy: `Give a container's port that name, or use ${names.length > 0 ? `${listSome(names)} or ` : ''}a number.`,
  }));
}

/** `unread` are the namespaces with a malformed object, which may be the workload that a Service needs. */
export function* serviceViolations(context: ClusterContext, unread: ReadonlySet<string>): Iterable<Violation> {
  const { index } = context;
  if (!index.has(SERVICE)) return;
  const targets = targetsOf(context);
  const pods = new SelectedPods(appliedWorkloadsOf(context));
  for (const service of index.ofKind(SERVICE).filter(index.isSent)) {
    const selector = templateSelectorOf(service);
    const namespace = namespaceOf(service);
    if (!selector || unread.has(namespace)) continue;
    const absence = (): Absence =>
      targets.absenceOfPods(
        namespace,
        selector.map(([, value]) => value),
      );
    const selected = pods.of(service);
    if (selected.length > 0) {
      yield* unnamedPorts(service, selected, absence);
      continue;
    }
    const candidates = pods.inNamespace(namespace).slice(0, MAX_CANDIDATES);
    if (candidates.some((workload) => mayBeLabelledLater(selector, workload, targets))) continue;
    const violation = selectsNothing(service, selector, absence(), meantBy(service, selector, candidates));
    if (violation) yield violation;
  }
}
