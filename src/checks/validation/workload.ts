import { valueAt } from '../../model/collections';
import type { LabelSelector, ObjectMeta } from '../../model/kubernetes.generated';
import { type KubeObject, nameOf, specOf } from '../../model/object';
import { inspectChoice, type Report } from '../../model/problem';
import { describeRequirement, inspectSelector, requirementsOf } from '../../model/selector';
import { runsToCompletion, type Workload, workloadOf } from '../../model/workload';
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
  readonly volumeClaimTemplates: readonly KubeObject[];
}

const isZero = (value: number | string): boolean => Number.parseInt(String(value), 10) === 0;

function inspectStrategy({ kind, object }: Workload, report: Report): void {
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

function inspectController(workload: Workload, report: Report): void {
  const { selector, replicas } = specOf<ControllerSpec>(workload.object);
  const path = ['spec', 'selector'];
  inspectRange(replicas, 0, Infinity, ['spec'], 'replicas', report);
  inspectSelector(selector, path, report);
  const requirements = requirementsOf(selector);
  const unmet = firstUnmet(workload.podLabels, requirements);
  if (requirements.length === 0) report(path, 'must not be empty');
  if (unmet) report(path, `wants ${describeRequirement(unmet)}, which the pod template's labels do not meet`);
  inspectStrategy(workload, report);
}

export function inspectWorkload(object: KubeObject, templatePath: readonly string[], report: Report): void {
  const workload = workloadOf(object);
  const podPath = [...templatePath, 'spec'];
  if (!workload) {
    report([...podPath, 'containers'], 'is required');
    return;
  }
  const claims = specOf<ControllerSpec>(object).volumeClaimTemplates?.map(nameOf) ?? [];
  inspectPod(workload.pod, claims, podPath, report);
  if (workload.kind === 'Pod') return;
  const metadataPath = [...templatePath, 'metadata'];
  inspectLabelsAndAnnotations(valueAt(object, metadataPath) as ObjectMeta | undefined, metadataPath, report);
  const policies = runsToCompletion(workload) ? ['OnFailure', 'Never'] : ['Always'];
  inspectChoice(workload.pod.restartPolicy || 'Always', policies, [...podPath, 'restartPolicy'], report);
  if (!runsToCompletion(workload)) inspectController(workload, report);
}
