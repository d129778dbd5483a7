import { claimTemplatesOf } from '../../model/claims';
import { valueAt } from '../../model/collections';
import type { LabelSelector, PodTemplateSpec } from '../../model/kubernetes.generated';
import { groupOf, isKind, type KubeObject, type Labels, nameOf, readLabels, specOf } from '../../model/object';
import { inspectChoice, type Report } from '../../model/problem';
import { describeRequirement, inspectSelector, requirementsOf } from '../../model/selector';
import { BUILT_IN_GROUPS } from '../../model/served';
import { templatePathOf } from '../../model/workload';
import { firstUnmet } from '../../placement/match';
import type { Strategy } from '../../placement/strategy';
import { inspectCountOrPercent, inspectOption, inspectRange } from './lists';
import { inspectLabelsAndAnnotations } from './metadata';
import { inspectPod } from './pod';

interface ControllerSpec {
  readonly selector: LabelSelector;
  readonly replicas: number;
  readonly strategy: Strategy;
  readonly updateStrategy: Strategy;
}

const isZero = (value: number | string): boolean => Number.parseInt(String(value), 10) === 0;

function inspectStrategy(object: KubeObject, report: Report): void {
  const { kind } = object;
  const isDeployment = kind === 'Deployment';
  const field = isDeployment ? 'strategy' : 'updateStrategy';
  const { type, rollingUpdate } = specOf<ControllerSpec>(object)[field] ?? {};
  const path = ['spec', field, 'rollingUpdate'];
  inspectOption(type, ['RollingUpdate', isDeployment ? 'Recreate' : 'OnDelete'], ['spec', field], 'type', report);
  if (!rollingUpdate || type === 'OnDelete') return;
  if (type === 'Recreate') report(path, 'cannot be set with Recreate');
  for (const limit of ['maxSurge', 'maxUnavailable'] as const)
    inspectCountOrPercent(rollingUpdate[limit], path, limit, report);
  if (kind === 'StatefulSet') return;
  const surges = !isZero(rollingUpdate.maxSurge ?? (isDeployment ? '25%' : 0));
  const stops = !isZero(rollingUpdate.maxUnavailable ?? 1);
  if (!surges && !stops) report(path, 'cannot have both maxSurge and maxUnavailable at 0');
  if (surges && stops && !isDeployment) report(path, 'needs maxUnavailable at 0 when maxSurge is not');
}

/** A ReplicationController's selector is a plain map, and is the template's labels by default. */
function selectorOf(object: KubeObject, podLabels: Labels): LabelSelector | undefined {
  if (object.kind !== 'ReplicationController') return specOf<ControllerSpec>(object).selector;
  const { selector } = specOf<{ selector: Labels }>(object);
  return { matchLabels: Object.keys(selector ?? {}).length > 0 ? selector : podLabels };
}

function inspectController(object: KubeObject, podLabels: Labels, report: Report): void {
  const selector = selectorOf(object, podLabels);
  const path = ['spec', 'selector'];
  inspectRange(specOf<ControllerSpec>(object).replicas, 0, Infinity, ['spec'], 'replicas', report);
  inspectSelector(selector, path, report);
  const requirements = requirementsOf(selector);
  const unmet = firstUnmet(podLabels, requirements);
  if (requirements.length === 0) report(path, 'must not be empty');
  if (unmet) report(path, `wants ${describeRequirement(unmet)}, which the pod template's labels do not meet`);
  inspectStrategy(object, report);
}

/** Only for Kubernetes' own kinds. Another controller has its own demands, and may fill in parts of the template. */
export function inspectWorkload(object: KubeObject, report: Report): void {
  const templatePath = isKind(object, '', 'ReplicationController') ? ['spec', 'template'] : templatePathOf(object);
  if (!templatePath || !BUILT_IN_GROUPS.has(groupOf(object))) return;
  const { metadata, spec: pod } = (valueAt(object, templatePath) ?? {}) as PodTemplateSpec;
  const podPath = [...templatePath, 'spec'];
  if (!pod) {
    report([...podPath, 'containers'], 'is required');
    return;
  }
  inspectPod(pod, claimTemplatesOf(object).map(nameOf), podPath, report);
  if (object.kind === 'Pod') return;
  inspectLabelsAndAnnotations(metadata, [...templatePath, 'metadata'], report);
  const isJob = groupOf(object) === 'batch';
  const policies = isJob ? ['OnFailure', 'Never'] : ['Always'];
  inspectChoice(pod.restartPolicy || 'Always', policies, [...podPath, 'restartPolicy'], report);
  if (!isJob) inspectController(object, readLabels(metadata?.labels), report);
}
