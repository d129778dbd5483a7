import type { Container, PodSpec, ResourceRequirements } from '../../model/kubernetes.generated';
import { dnsLabel, dnsSubdomain, portName } from '../../model/names';
import type { FieldPath } from '../../model/object';
import { inspectSyntax, type Report } from '../../model/problem';
import { amountOf } from '../../model/quantity';
import { quote } from '../../model/text';
import { eachOf, inspectOption, inspectRange, PROTOCOLS, uniqueNames } from './lists';
import { inspectScheduling } from './scheduling';

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'] as const;
const STANDARD_RESOURCE = /^(?:cpu|memory|ephemeral-storage|hugepages-.+)$|\//;

function inspectResources(resources: ResourceRequirements, path: FieldPath, report: Report): void {
  for (const side of ['requests', 'limits'] as const) {
    for (const [name, quantity] of Object.entries(resources[side] ?? {})) {
      const complain = (message: string): void => report([...path, 'resources', side, name], message);
      const limit = side === 'requests' ? resources.limits?.[name] : undefined;
      if (!STANDARD_RESOURCE.test(name))
        complain('is not a resource: use cpu, memory, ephemeral-storage or a name with a domain');
      else if (String(quantity).startsWith('-')) complain(`is ${quantity}, but must not be negative`);
      else if (limit != null && amountOf(name, quantity) > amountOf(name, limit))
        complain(`is ${quantity}, above its limit of ${limit}`);
    }
  }
}

function inspectContainer(container: Container, volumes: ReadonlySet<string>, path: FieldPath, report: Report): void {
  inspectSyntax(container.name, dnsLabel, [...path, 'name'], report);
  if (!container.image) report([...path, 'image'], 'is required');
  inspectOption(container.imagePullPolicy, ['Always', 'IfNotPresent', 'Never'], path, 'imagePullPolicy', report);
  if (container.resources) inspectResources(container.resources, path, report);
  const notePortName = uniqueNames(report);
  eachOf(container.ports, path, 'ports', ({ name, containerPort, hostPort, protocol }, at) => {
    if (name) inspectSyntax(name, portName, [...at, 'name'], report);
    notePortName(name, at);
    inspectRange(containerPort, 1, 65535, at, 'containerPort', report);
    inspectRange(hostPort, 0, 65535, at, 'hostPort', report);
    inspectOption(protocol, PROTOCOLS, at, 'protocol', report);
  });
  eachOf(container.volumeMounts, path, 'volumeMounts', ({ name }, at) => {
    if (!volumes.has(name)) report([...at, 'name'], `is ${quote(name)}, but the pod has no such volume`);
  });
  eachOf(container.env, path, 'env', ({ value, valueFrom }, at) => {
    if (value && valueFrom) report(at, 'cannot have both value and valueFrom');
  });
  for (const field of PROBES) {
    const probe = container[field];
    if (!probe) continue;
    const handlers = [probe.exec, probe.httpGet, probe.tcpSocket, probe.grpc].filter(Boolean);
    if (handlers.length !== 1) report([...path, field], 'must have exactly one of exec, httpGet, tcpSocket and grpc');
    const port = (probe.httpGet ?? probe.tcpSocket)?.port;
    if (typeof port === 'string')
      inspectSyntax(port, portName, [...path, field, probe.httpGet ? 'httpGet' : 'tcpSocket', 'port'], report);
  }
  if (container.securityContext?.privileged && container.securityContext.allowPrivilegeEscalation === false) {
    report([...path, 'securityContext'], 'cannot be privileged with allowPrivilegeEscalation false');
  }
}

/** `claims` are the volumes that a StatefulSet adds. */
export function inspectPod(pod: PodSpec, claims: readonly string[], path: FieldPath, report: Report): void {
  const noteVolumeName = uniqueNames(report);
  eachOf(pod.volumes, path, 'volumes', ({ name }, at) => {
    inspectSyntax(name, dnsLabel, [...at, 'name'], report);
    noteVolumeName(name, at);
  });
  const volumes = new Set([...claims, ...(pod.volumes ?? []).map(({ name }) => name)]);
  const noteContainerName = uniqueNames(report);
  if (pod.containers.length === 0) report([...path, 'containers'], 'must hold at least one container');
  for (const field of ['initContainers', 'containers'] as const) {
    eachOf(pod[field], path, field, (container, at) => {
      noteContainerName(container.name, at);
      inspectContainer(container, volumes, at, report);
    });
  }
  for (const field of ['serviceAccountName', 'priorityClassName'] as const) {
    if (pod[field]) inspectSyntax(pod[field], dnsSubdomain, [...path, field], report);
  }
  inspectOption(
    pod.dnsPolicy,
    ['ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'],
    path,
    'dnsPolicy',
    report,
  );
  inspectScheduling(pod, path, report);
}
