import { PREFERRED, REQUIRED } from '../../model/keys';
import type {
  NodeSelectorTerm,
  PodAffinityTerm,
  PodSpec,
  Toleration,
  TopologySpreadConstraint,
} from '../../model/kubernetes.generated';
import { labelKey, labelValue } from '../../model/names';
import type { FieldPath } from '../../model/object';
import { inspectChoice, inspectLabels, inspectSyntax, type Report } from '../../model/problem';
import { inspectRequirement, inspectSelector, LABEL_OPERATORS } from '../../model/selector';
import { eachOf, inspectOption, inspectRange } from './lists';

const NODE_OPERATORS = [...LABEL_OPERATORS, 'Gt', 'Lt'];
const TAINT_EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];

function inspectNodeTerm(term: NodeSelectorTerm | undefined, path: FieldPath, report: Report): void {
  eachOf(term?.matchExpressions, path, 'matchExpressions', (requirement, at) =>
    inspectRequirement(requirement, NODE_OPERATORS, at, report),
  );
  eachOf(term?.matchFields, path, 'matchFields', ({ key, operator, values }, at) => {
    inspectChoice(key, ['metadata.name'], [...at, 'key'], report);
    inspectChoice(operator, ['In', 'NotIn'], [...at, 'operator'], report);
    if (values?.length !== 1) report([...at, 'values'], 'must hold exactly one node name');
  });
}

function inspectPodTerm(term: PodAffinityTerm | TopologySpreadConstraint, path: FieldPath, report: Report): void {
  inspectSyntax(term.topologyKey, labelKey, [...path, 'topologyKey'], report);
  inspectSelector(term.labelSelector, [...path, 'labelSelector'], report);
  if ('namespaceSelector' in term) inspectSelector(term.namespaceSelector, [...path, 'namespaceSelector'], report);
  if (term.matchLabelKeys?.length && !term.labelSelector) report([...path, 'matchLabelKeys'], 'needs a labelSelector');
}

function inspectToleration(
  { key, operator, value, effect, tolerationSeconds }: Toleration,
  path: FieldPath,
  report: Report,
): void {
  if (key) inspectSyntax(key, labelKey, [...path, 'key'], report);
  else if (operator !== 'Exists') report([...path, 'operator'], 'must be Exists when there is no key');
  inspectOption(operator, ['Exists', 'Equal'], path, 'operator', report);
  inspectOption(effect, TAINT_EFFECTS, path, 'effect', report);
  if (value && operator === 'Exists') report([...path, 'value'], 'must be empty with Exists');
  else if (value) inspectSyntax(value, labelValue, [...path, 'value'], report);
  if (tolerationSeconds != null && effect !== 'NoExecute')
    report([...path, 'effect'], 'must be NoExecute with tolerationSeconds');
}

function inspectSpreads(constraints: PodSpec['topologySpreadConstraints'], path: FieldPath, report: Report): void {
  eachOf(constraints, path, 'topologySpreadConstraints', (constraint, at) => {
    const { topologyKey, whenUnsatisfiable, minDomains } = constraint;
    inspectPodTerm(constraint, at, report);
    inspectRange(constraint.maxSkew, 1, Infinity, at, 'maxSkew', report);
    inspectRange(minDomains, 1, Infinity, at, 'minDomains', report);
    inspectChoice(whenUnsatisfiable, ['DoNotSchedule', 'ScheduleAnyway'], [...at, 'whenUnsatisfiable'], report);
    for (const policy of ['nodeAffinityPolicy', 'nodeTaintsPolicy'] as const)
      inspectOption(constraint[policy], ['Honor', 'Ignore'], at, policy, report);
    if (minDomains != null && whenUnsatisfiable !== 'DoNotSchedule')
      report([...at, 'minDomains'], 'needs DoNotSchedule');
    const first = constraints?.findIndex(
      (other) => other.topologyKey === topologyKey && other.whenUnsatisfiable === whenUnsatisfiable,
    );
    if (first !== at.at(-1)) report(at, `repeats ${topologyKey} with ${whenUnsatisfiable}`);
  });
}

export function inspectScheduling(pod: PodSpec, path: FieldPath, report: Report): void {
  if (pod.nodeSelector) inspectLabels(pod.nodeSelector, [...path, 'nodeSelector'], report);
  eachOf(pod.tolerations, path, 'tolerations', (toleration, at) => inspectToleration(toleration, at, report));
  inspectSpreads(pod.topologySpreadConstraints, path, report);
  const { affinity } = pod;
  if (!affinity) return;

  const nodePath = [...path, 'affinity', 'nodeAffinity'];
  const terms = affinity.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms;
  if (terms?.length === 0) report([...nodePath, REQUIRED, 'nodeSelectorTerms'], 'must hold at least one term');
  eachOf(terms, [...nodePath, REQUIRED], 'nodeSelectorTerms', (term, at) => inspectNodeTerm(term, at, report));
  eachOf(affinity.nodeAffinity?.[PREFERRED], nodePath, PREFERRED, ({ weight, preference }, at) => {
    inspectRange(weight, 1, 100, at, 'weight', report);
    inspectNodeTerm(preference, [...at, 'preference'], report);
  });
  for (const kind of ['podAffinity', 'podAntiAffinity'] as const) {
    const kindPath = [...path, 'affinity', kind];
    eachOf(affinity[kind]?.[REQUIRED], kindPath, REQUIRED, (term, at) => inspectPodTerm(term, at, report));
    eachOf(affinity[kind]?.[PREFERRED], kindPath, PREFERRED, ({ weight, podAffinityTerm }, at) => {
      inspectRange(weight, 1, 100, at, 'weight', report);
      inspectPodTerm(podAffinityTerm, [...at, 'podAffinityTerm'], report);
    });
  }
}
