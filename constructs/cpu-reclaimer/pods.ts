import type { PodSpec } from '../../src/model/kubernetes.generated';
import { PORT, type Settings } from '../../src/reclaimer/settings';
import { fieldEnv } from '../support/pod';

export const PROGRAM_FILE = 'agent.js';

const COMMON = {
  // The sentinel needs its place back on a full node.
  priorityClassName: 'system-node-critical',
  // Nodes with exclusive CPUs are often tainted, and a cordoned one leaks like any other.
  tolerations: [{ operator: 'Exists' }],
};

/** Requests and limits are explicit and fractional, so that no LimitRange can give either pod a CPU of its own. */
function resources(cpu: string, cpuLimit: string, memory: string, memoryLimit: string): object {
  return { requests: { cpu, memory }, limits: { cpu: cpuLimit, memory: memoryLimit } };
}

export function agentPod(settings: Settings, image: string, configMap: string): PodSpec {
  return {
    ...COMMON,
    serviceAccountName: settings.name,
    terminationGracePeriodSeconds: 5,
    containers: [
      {
        name: 'agent',
        image,
        command: ['node', '--max-semi-space-size=1', '--no-opt', `/opt/cpu-reclaimer/${PROGRAM_FILE}`],
        env: [
          fieldEnv('NODE_NAME', 'spec.nodeName'),
          fieldEnv('POD_NAMESPACE', 'metadata.namespace'),
          fieldEnv('POD_NAME', 'metadata.name'),
          { name: 'SETTINGS', value: JSON.stringify(settings) },
        ],
        ports: [{ name: 'http', containerPort: PORT }],
        livenessProbe: { httpGet: { path: '/healthz', port: 'http' }, periodSeconds: 30, timeoutSeconds: 5 },
        readinessProbe: { httpGet: { path: '/readyz', port: 'http' }, timeoutSeconds: 5 },
        resources: resources('5m', '500m', '64Mi', '128Mi'),
        volumeMounts: [{ name: 'program', mountPath: '/opt/cpu-reclaimer', readOnly: true }],
      },
    ],
    volumes: [{ name: 'program', configMap: { name: configMap } }],
  };
}

export function sentinelPod(image: string): PodSpec {
  return {
    ...COMMON,
    terminationGracePeriodSeconds: 1,
    containers: [{ name: 'sentinel', image, resources: resources('1m', '100m', '8Mi', '32Mi') }],
  };
}
