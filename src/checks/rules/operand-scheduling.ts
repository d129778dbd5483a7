import { isRecord, valueAt } from '../../model/collections';
import {
  controlPlaneScheduling,
  type HostedControlPlaneProps,
  higherPriorityClasses,
  hostedControlPlaneOf,
  type InheritedScheduling,
  operatorScheduling,
} from '../../model/control-plane';
import { INTENT, PREFERRED, REQUIRED } from '../../model/keys';
import type { LabelSelector, PodAffinityTerm, PodSpec, Toleration } from '../../model/kubernetes.generated';
import { annotationOf, type KubeObject } from '../../model/object';
import { describeRequirement, labelRequirements, type Requirement, requirementsOf } from '../../model/selector';
import type { Workload } from '../../model/workload';
import { describeTaint, tolerates } from '../../placement/match';
import { POD_SPEC, withAddition } from '../additions';
import type { BuiltInRule, ClusterContext, Violation } from '../rule';

interface Expectation {
  readonly scheduling: InheritedScheduling;
  readonly otherPriorityClasses: readonly string[];
  readonly source: string;
}

const textOf = (requirements: readonly Requirement[] | undefined): string =>
  (requirements ?? []).map(describeRequirement).sort().join(' and ');
const selectorText = (selector: LabelSelector | undefined): string => textOf(requirementsOf(selector));
const podTermText = ({ labelSelector, topologyKey }: PodAffinityTerm): string =>
  `pod affinity to ${selectorText(labelSelector)} on ${topologyKey}`;

/** Each affinity as text, so that two spellings of one compare equal. */
function affinitiesOf({ affinity }: Pick<PodSpec, 'affinity'>): string[] {
  return [
    ...(affinity?.nodeAffinity?.[PREFERRED] ?? []).map(
      ({ preference }) => `node affinity to ${textOf(preference?.matchExpressions)}`,
    ),
    ...(affinity?.podAffinity?.[PREFERRED] ?? []).map(({ podAffinityTerm }) => podTermText(podAffinityTerm)),
    ...(affinity?.podAffinity?.[REQUIRED] ?? []).flatMap((term) => [
      podTermText(term),
      `required ${podTermText(term)}`,
    ]),
  ];
}

/** Whether every node that the pod can reach meets all the requirements. */
function demands(pod: PodSpec, wanted: readonly Requirement[]): boolean {
  const terms = pod.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [{}];
  return terms.every(({ matchExpressions }) => holdsAll(pod, matchExpressions, wanted));
}

function holdsAll(
  pod: PodSpec,
  expressions: readonly Requirement[] | undefined,
  wanted: readonly Requirement[],
): boolean {
  const own = [...labelRequirements(pod.nodeSelector), ...(expressions ?? [])].map(describeRequirement);
  return wanted.every((requirement) => own.includes(describeRequirement(requirement)));
}

/** Whether the pod tolerates every taint that `wanted` does. */
function covers({ tolerations }: PodSpec, wanted: Toleration): boolean {
  const taint = { key: wanted.key ?? '', value: wanted.value, effect: wanted.effect ?? '' };
  return (tolerations ?? []).some(
    (own) => tolerates(own, taint) && (wanted.operator !== 'Exists' || own.operator === 'Exists'),
  );
}

/** What the pod lacks, by the field of the pod's spec that would hold it. */
function gapsOf(pod: PodSpec, { scheduling, otherPriorityClasses }: Expectation): Record<string, string[]> {
  const own = affinitiesOf(pod);
  const alternatives = scheduling.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms;
  const ownTerms = pod.affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [{}];
  const followsRequired =
    !alternatives ||
    ownTerms.every((term) =>
      alternatives.some(({ matchExpressions }) => holdsAll(pod, term.matchExpressions, matchExpressions ?? [])),
    );
  const { priorityClassName } = scheduling;
  return {
    nodeSelector: labelRequirements(scheduling.nodeSelector)
      .filter((requirement) => !demands(pod, [requirement]))
      .map((requirement) => `node selector ${describeRequirement(requirement)}`),
    affinity: [
      ...(followsRequired ? [] : ['required node affinity']),
      ...affinitiesOf(scheduling).filter((affinity) => !own.includes(affinity)),
    ],
    priorityClassName:
      !priorityClassName || [priorityClassName, ...otherPriorityClasses].includes(pod.priorityClassName ?? '')
        ? []
        : [`priority class ${priorityClassName}`],
    tolerations: (scheduling.tolerations ?? [])
      .filter((wanted) => !covers(pod, wanted))
      .map((wanted) => `toleration of ${describeTaint(wanted)}`),
  };
}

const INHERIT =
  "Use ControlPlaneOperand or inheritControlPlane, or copy the control plane's node selector, affinities, priority class and tolerations.";

function violationOf({ object, pod }: Workload, expectation: Expectation): Violation[] {
  const gaps = Object.entries(gapsOf(pod, expectation)).filter(([, lacking]) => lacking.length > 0);
  if (gaps.length === 0) return [];
  const message = `Unlike ${expectation.source}, it lacks: ${gaps.flatMap(([, lacking]) => lacking).join('; ')}.`;
  const fields = Object.fromEntries(gaps.map(([field]) => [field, valueAt(expectation.scheduling, [field])]));
  return [{ severity: 'error', object, message, remedy: withAddition(INHERIT, POD_SPEC, fields) }];
}

function recordedControlPlane({ object }: Workload): HostedControlPlaneProps | undefined {
  const text = annotationOf(object, INTENT.controlPlane);
  try {
    const recorded = text && JSON.parse(text);
    return isRecord(recorded) ? (recorded as unknown as HostedControlPlaneProps) : undefined;
  } catch {
    return undefined;
  }
}

/** By namespace. A HostedControlPlane outranks a HostedCluster, and either outranks what a construct recorded. */
function controlPlanesOf({ objects, evidence, workloads }: ClusterContext): Map<string, Expectation> {
  const found = new Map<string, Expectation>();
  const add = (controlPlane: HostedControlPlaneProps | undefined, object?: KubeObject): void => {
    if (!controlPlane) return;
    const scheduling = controlPlaneScheduling(controlPlane);
    found.set(controlPlane.namespace, {
      scheduling,
      otherPriorityClasses: higherPriorityClasses(object),
      source: 'its hosted control plane',
    });
  };
  for (const workload of workloads) add(recordedControlPlane(workload));
  // What is about to be applied outranks the inventory.
  for (const group of [evidence, objects]) {
    for (const kind of ['HostedCluster', 'HostedControlPlane']) {
      for (const object of group) if (object.kind === kind) add(hostedControlPlaneOf(object), object);
    }
  }
  return found;
}

export const operandScheduling: BuiltInRule = {
  id: 'operand-scheduling',
  remedy: INHERIT,
  *check(context) {
    const controlPlanes = controlPlanesOf(context);
    for (const workload of context.workloads) {
      const { object, namespace } = workload;
      const operatorName = annotationOf(object, INTENT.operator);
      const operator =
        operatorName &&
        context.workloads.find(
          (other) => other.kind === 'Deployment' && other.namespace === namespace && other.name === operatorName,
        );
      const expectations = [
        controlPlanes.get(namespace),
        operator && {
          scheduling: operatorScheduling(operator),
          otherPriorityClasses: [],
          source: `its operator ${operatorName}`,
        },
      ];
      for (const expectation of expectations) if (expectation) yield* violationOf(workload, expectation);
    }
  },
};
