import {
  type AutoscalerOptions,
  needsScaleDown,
  RESOURCE_EXPANDERS,
  type Setting,
  toResourceValue,
} from '../../src/model/autoscaler/options';
import { type ClusterFacts, isAtLeast } from '../../src/model/cluster';
import { withValueAt } from '../../src/model/collections';
import { dnsSubdomain } from '../../src/model/names';
import type { KubeObject } from '../../src/model/object';
import { inspectSyntax, inspectWholeNumber, type Report } from '../../src/model/problem';
import type { MachineSetLimits } from './props';

export const MACHINE_API_NAMESPACE = 'openshift-machine-api';
const INT32_MAX = 2 ** 31 - 1;

/** Why OpenShift's ClusterAutoscaler cannot say this, if it cannot. */
function objectionTo(
  { name, flag, value }: Setting,
  options: AutoscalerOptions,
  cluster: ClusterFacts,
): string | undefined {
  if (!flag.field) return "has no field in OpenShift's ClusterAutoscaler: leave it out";
  if (!isAtLeast(cluster, flag.fieldSince ?? 0)) {
    return `has no field in OpenShift's ClusterAutoscaler before Kubernetes 1.${flag.fieldSince}: leave it out`;
  }
  if (options.scaleDownEnabled === false && needsScaleDown(flag)) {
    return 'is dropped by the operator when scaleDownEnabled is false: leave it out';
  }
  if (name === 'expander' && options.expander?.some((expander) => !RESOURCE_EXPANDERS.has(expander))) {
    return `can name only ${[...RESOURCE_EXPANDERS.keys()].join(', ')} on OpenShift`;
  }
  if (name === 'gpu-total' && options.gpuTotal?.some(({ max }) => max < 1))
    return 'needs a max of at least 1 on OpenShift';
  if (flag.type === 'duration' && !/^[\d.].*[a-z]$/.test(String(value)))
    return 'needs a unit and no sign on OpenShift, as in "0s"';
  if (typeof value !== 'number') return undefined;
  if (flag.type === 'number')
    return value > 0 && value < 1 ? undefined : `is ${value}, but must lie between 0 and 1 on OpenShift`;
  const min = name === 'expendable-pods-priority-cutoff' ? -INT32_MAX - 1 : 0;
  return value < min || value > INT32_MAX ? `is ${value}, but must be from ${min} to ${INT32_MAX}` : undefined;
}

export function inspectForOpenShift(
  settings: readonly Setting[],
  options: AutoscalerOptions,
  cluster: ClusterFacts,
  report: Report,
): void {
  for (const setting of settings) {
    const objection = objectionTo(setting, options, cluster);
    if (objection) report([`the option for --${setting.name}`], objection);
  }
}

export function inspectMachineSets(machineSets: readonly MachineSetLimits[], report: Report): void {
  machineSets.forEach(({ name, minReplicas, maxReplicas }, index) => {
    const at = `machineSets[${index}]`;
    inspectSyntax(name, dnsSubdomain, [at, 'name'], report);
    inspectWholeNumber(minReplicas, 0, [at, 'minReplicas'], report);
    inspectWholeNumber(maxReplicas, Math.max(1, Number(minReplicas) || 0), [at, 'maxReplicas'], report);
    if (machineSets.findIndex((other) => other.name === name) < index) report([at, 'name'], `repeats "${name}"`);
  });
}

export function clusterAutoscalerResource(settings: readonly Setting[]): KubeObject {
  // The schema wants `enabled` beside any other scale-down field, and true is what leaving it out means.
  const base = settings.some(({ flag }) => needsScaleDown(flag)) ? { scaleDown: { enabled: true } } : {};
  return {
    apiVersion: 'autoscaling.openshift.io/v1',
    kind: 'ClusterAutoscaler',
    // The operator ignores any other name.
    metadata: { name: 'default' },
    spec: settings.reduce(
      (spec, setting) => withValueAt(spec, setting.flag.field?.split('.') ?? [], toResourceValue(setting)),
      base,
    ),
  };
}

export function machineAutoscalerResource({ name, minReplicas, maxReplicas }: MachineSetLimits): KubeObject {
  return {
    apiVersion: 'autoscaling.openshift.io/v1beta1',
    kind: 'MachineAutoscaler',
    metadata: { name, namespace: MACHINE_API_NAMESPACE },
    spec: {
      minReplicas,
      maxReplicas,
      scaleTargetRef: { apiVersion: 'machine.openshift.io/v1beta1', kind: 'MachineSet', name },
    },
  };
}
