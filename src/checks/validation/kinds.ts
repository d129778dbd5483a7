/** What the API server demands of an object beyond its schema. */
import { valueAt } from '../../model/collections';
import { POD_SECURITY } from '../../model/keys';
import type { LabelSelector } from '../../model/kubernetes.generated';
import { dataKey, dnsLabel, portName } from '../../model/names';
import { groupKindOf, type KubeObject, nameOf, specOf } from '../../model/object';
import { inspectChoice, inspectLabels, inspectSyntax, type Report } from '../../model/problem';
import { inspectSelector } from '../../model/selector';
import { quote } from '../../model/text';
import type { ServiceSpec } from '../../references/selected-pods';
import { eachOf, inspectCountOrPercent, inspectOption, inspectRange, PROTOCOLS, uniqueNames } from './lists';
import { inspectMetadata } from './metadata';
import { inspectWorkload } from './workload';

const MAX_DATA_BYTES = 2 ** 20;

export interface BudgetSpec {
  readonly selector: LabelSelector | null;
  readonly minAvailable: number | string;
  readonly maxUnavailable: number | string;
}

function inspectService(object: KubeObject, report: Report): void {
  const { type, clusterIP, selector, ports } = specOf<ServiceSpec>(object);
  inspectOption(type, ['ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'], ['spec'], 'type', report);
  inspectLabels(selector, ['spec', 'selector'], report);
  if (!ports?.length && type !== 'ExternalName' && clusterIP !== 'None') report(['spec', 'ports'], 'is required');
  const noteName = uniqueNames(report);
  eachOf(ports, ['spec'], 'ports', ({ name, port, protocol, targetPort }, at) => {
    if (name) inspectSyntax(name, dnsLabel, [...at, 'name'], report);
    else if ((ports?.length ?? 0) > 1) report([...at, 'name'], 'is required when there are several ports');
    noteName(name, at);
    inspectRange(port, 1, 65535, at, 'port', report);
    inspectOption(protocol, PROTOCOLS, at, 'protocol', report);
    if (typeof targetPort !== 'string') inspectRange(targetPort, 0, 65535, at, 'targetPort', report);
    else if (targetPort) inspectSyntax(targetPort, portName, [...at, 'targetPort'], report);
  });
}

function inspectData(object: KubeObject, report: Report): void {
  let bytes = 0;
  for (const field of ['data', 'binaryData', 'stringData']) {
    const isBase64 = field === (object.kind === 'Secret' ? 'data' : 'binaryData');
    for (const [key, value] of Object.entries(object[field] ?? {})) {
      if (!dataKey.accepts(key)) report([field, key], `is not a valid key: it must be ${dataKey.expected}`);
      bytes += typeof value === 'string' ? Buffer.byteLength(value, isBase64 ? 'base64' : 'utf8') : 0;
    }
  }
  if (bytes > MAX_DATA_BYTES) report(['data'], `holds ${bytes} bytes, and the limit is 1 MiB`);
}

function inspectBudget(object: KubeObject, report: Report): void {
  const spec = specOf<BudgetSpec>(object);
  inspectSelector(spec.selector, ['spec', 'selector'], report);
  for (const field of ['minAvailable', 'maxUnavailable'] as const)
    inspectCountOrPercent(spec[field], ['spec'], field, report);
  if (spec.minAvailable != null && spec.maxUnavailable != null)
    report(['spec'], 'cannot have both minAvailable and maxUnavailable');
}

function inspectBinding(object: KubeObject, report: Report): void {
  const isClusterWide = object.kind === 'ClusterRoleBinding';
  inspectChoice(
    valueAt(object, ['roleRef', 'kind']),
    isClusterWide ? ['ClusterRole'] : ['Role', 'ClusterRole'],
    ['roleRef', 'kind'],
    report,
  );
  eachOf(
    object.subjects as { kind: string; namespace?: string }[] | undefined,
    [],
    'subjects',
    ({ kind, namespace }, at) => {
      inspectChoice(kind, ['ServiceAccount', 'User', 'Group'], [...at, 'kind'], report);
      if (isClusterWide && kind === 'ServiceAccount' && !namespace) report([...at, 'namespace'], 'is required');
    },
  );
}

function inspectCrd(object: KubeObject, report: Report): void {
  const expected = `${valueAt(object, ['spec', 'names', 'plural'])}.${valueAt(object, ['spec', 'group'])}`;
  if (nameOf(object) !== expected) report(['metadata', 'name'], `must be "${expected}"`);
}

function inspectCronJob(object: KubeObject, report: Report): void {
  const { schedule = '' } = specOf<{ schedule: string }>(object);
  if (!/^\s*(?:@|(?:CRON_)?TZ=|(?:\S+\s+){4}\S+\s*$)/.test(schedule))
    report(['spec', 'schedule'], `is "${schedule}", but must have five fields`);
}

function inspectNamespace({ metadata }: KubeObject, report: Report): void {
  for (const [key, value] of Object.entries(metadata?.labels ?? {})) {
    const [, prefix, version] = /^(.*)\/(?:enforce|audit|warn)(-version)?$/.exec(key) ?? [];
    if (prefix !== POD_SECURITY) continue;
    const path = ['metadata', 'labels', key];
    if (!version) inspectChoice(value, ['privileged', 'baseline', 'restricted'], path, report);
    else if (!/^(?:latest|v1\.(?:0|[1-9]\d*))$/.test(value))
      report(path, `is ${quote(value)}, but must be latest or a version such as v1.31`);
  }
}

const BY_KIND = new Map<string, (object: KubeObject, report: Report) => void>([
  ['/ConfigMap', inspectData],
  ['/Namespace', inspectNamespace],
  ['/Secret', inspectData],
  ['/Service', inspectService],
  ['apiextensions.k8s.io/CustomResourceDefinition', inspectCrd],
  ['batch/CronJob', inspectCronJob],
  [
    'networking.k8s.io/NetworkPolicy',
    (object, report) =>
      inspectSelector(specOf<{ podSelector: LabelSelector }>(object).podSelector, ['spec', 'podSelector'], report),
  ],
  [
    'machineconfiguration.openshift.io/MachineConfigPool',
    (object, report) =>
      inspectSelector(specOf<{ nodeSelector: LabelSelector }>(object).nodeSelector, ['spec', 'nodeSelector'], report),
  ],
  ['policy/PodDisruptionBudget', inspectBudget],
  ['rbac.authorization.k8s.io/ClusterRoleBinding', inspectBinding],
  ['rbac.authorization.k8s.io/RoleBinding', inspectBinding],
]);

/** The object must have passed its schema. */
export function inspectObject(object: KubeObject, report: Report): void {
  inspectMetadata(object, report);
  inspectWorkload(object, report);
  BY_KIND.get(groupKindOf(object))?.(object, report);
}
