import type { KubeObject, Labels } from '../../src/model/object';
import { metricName } from '../../src/reclaimer/metrics';
import type { Account } from '../support/rbac';

const API = 'monitoring.coreos.com/v1';

export function podMonitor({ name, namespace }: Account, matchLabels: Labels, labels: Labels | undefined): KubeObject {
  const relabelings = [{ action: 'replace', sourceLabels: ['__meta_kubernetes_pod_node_name'], targetLabel: 'node' }];
  return {
    apiVersion: API,
    kind: 'PodMonitor',
    metadata: { name, namespace, labels },
    spec: { selector: { matchLabels }, podMetricsEndpoints: [{ port: 'http', relabelings }] },
  };
}

export function alerts({ name, namespace }: Account, labels: Labels | undefined): KubeObject {
  const series = (metric: Parameters<typeof metricName>[0]): string =>
    `${metricName(metric)}{namespace="${namespace}"}`;
  const alert = (title: string, expr: string, summary: string): object => ({
    alert: title,
    expr,
    for: '15m',
    labels: { severity: 'warning' },
    annotations: { summary },
  });
  const rules = [
    alert(
      'ExclusiveCpusLeaked',
      `${series('leakedCpus')} > 0`,
      'CPUs stay out of the shared pool on {{ $labels.node }}. The log of its CPU reclaimer says why.',
    ),
    alert(
      'CpuReclaimerSentinelMissing',
      `${series('sentinelPresent')} == 0 and ${series('kubeletAffected')} == 1`,
      '{{ $labels.node }} has no sentinel pod, so a leak there cannot be cured.',
    ),
  ];
  return {
    apiVersion: API,
    kind: 'PrometheusRule',
    metadata: { name, namespace, labels },
    spec: { groups: [{ name, rules }] },
  };
}
