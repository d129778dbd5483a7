import type { PodSpec, SELinuxOptions, Volume, VolumeMount } from '../../src/model/kubernetes.generated';
import { fieldEnv } from '../support/pod';
import { type NodeGroup, type ResourceTopologyExporterProps, VERBOSITY, watchesEvents } from './props';

const DEFAULT_IMAGE = 'quay.io/k8stopologyawareschedwg/resource-topology-exporter:v0.24.0';
const REFERENCE_CONTAINER = 'shared-pool-container';
const KUBELET_CONFIG = '/host-var-lib-kubelet/config.yaml';
const METRICS_PORT = 2112;

export function seLinuxOptionsOf({ seLinuxType }: ResourceTopologyExporterProps): SELinuxOptions {
  return { type: seLinuxType ?? 'container_device_plugin_t', level: 's0' };
}

/** Every setting is spelled out, since the binary's own defaults are not the documented ones. */
function argumentsOf(group: NodeGroup, { logLevel = 'Normal', metrics }: ResourceTopologyExporterProps): string[] {
  const { podsFingerprinting = 'EnabledExclusiveResources', infoRefreshPeriod = '10s' } = group;
  const method = podsFingerprinting === 'Enabled' ? 'all' : 'with-exclusive-resources';
  return [
    `-v=${VERBOSITY[logLevel]}`,
    '--sysfs=/host-sys',
    '--podresources-socket=unix:///host-podresources/kubelet.sock',
    '--refresh-node-resources=true',
    `--sleep-interval=${group.infoRefreshMode === 'Events' ? '0s' : infoRefreshPeriod}`,
    `--pods-fingerprint=${podsFingerprinting !== 'Disabled'}`,
    ...(podsFingerprinting === 'Disabled' ? [] : [`--pods-fingerprint-method=${method}`]),
    ...(watchesEvents(group) ? ['--notify-file=/host-run-rte/notify'] : []),
    ...(group.infoRefreshPause === 'Enabled' ? ['--no-publish=true'] : []),
    ...(group.topologyManagerPolicy ? [] : [`--kubelet-config-file=${KUBELET_CONFIG}`]),
    ...(metrics ? ['--metrics-mode=http', `--metrics-port=${METRICS_PORT}`] : []),
  ];
}

function mountsOf(group: NodeGroup, configMap: string): (readonly [Volume, VolumeMount])[] {
  const host = (name: string, path: string, type: string, mount: Partial<VolumeMount> = {}) =>
    [
      { name, hostPath: { path, type } },
      { name, mountPath: `/${name}`, ...mount },
    ] as const;
  return [
    host('host-sys', '/sys', 'Directory', { readOnly: true }),
    host('host-podresources', '/var/lib/kubelet/pod-resources', 'Directory'),
    ...(watchesEvents(group) ? [host('host-run-rte', '/run/rte', 'DirectoryOrCreate')] : []),
    // The file alone: its folder holds the kubelet's keys and every pod's secrets.
    ...(group.topologyManagerPolicy
      ? []
      : [
          host('kubelet-config', '/var/lib/kubelet/config.yaml', 'File', { mountPath: KUBELET_CONFIG, readOnly: true }),
        ]),
    [
      { name: 'config', configMap: { name: configMap } },
      { name: 'config', mountPath: '/etc/resource-topology-exporter', readOnly: true },
    ],
  ];
}

export function exporterPod(
  group: NodeGroup,
  props: ResourceTopologyExporterProps,
  names: { serviceAccount: string; configMap: string },
): PodSpec {
  const { image = DEFAULT_IMAGE } = props;
  const mounts = mountsOf(group, names.configMap);
  return {
    serviceAccountName: names.serviceAccount,
    priorityClassName: 'system-node-critical',
    tolerations: group.tolerations,
    readinessGates: [{ conditionType: 'PodresourcesFetched' }, { conditionType: 'NodeTopologyUpdated' }],
    // Only root may open the kubelet's pod-resources socket.
    securityContext: { runAsUser: 0, runAsGroup: 0 },
    volumes: mounts.map(([volume]) => volume),
    containers: [
      {
        name: 'resource-topology-exporter',
        image,
        command: ['/bin/resource-topology-exporter'],
        args: argumentsOf(group, props),
        env: [
          fieldEnv('NODE_NAME', 'spec.nodeName'),
          fieldEnv('REFERENCE_NAMESPACE', 'metadata.namespace'),
          fieldEnv('REFERENCE_POD_NAME', 'metadata.name'),
          { name: 'REFERENCE_CONTAINER_NAME', value: REFERENCE_CONTAINER },
        ],
        ports: props.metrics ? [{ name: 'metrics-port', containerPort: METRICS_PORT }] : undefined,
        resources: props.resources ?? { requests: { cpu: '10m', memory: '64Mi' } },
        securityContext: props.cluster.platform === 'kubernetes' ? {} : { seLinuxOptions: seLinuxOptionsOf(props) },
        terminationMessagePolicy: 'FallbackToLogsOnError',
        volumeMounts: mounts.map(([, mount]) => mount),
      },
      {
        // It only idles: the exporter learns the shared CPU pool from its cpuset.
        name: REFERENCE_CONTAINER,
        image,
        command: ['/bin/sh', '-c', 'trap "exit 0" TERM; while true; do sleep 3600 & wait; done'],
        resources: { requests: { cpu: '1m', memory: '8Mi' } },
      },
    ],
  };
}
