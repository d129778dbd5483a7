const DESCRIPTIONS = {
  leakedCpus: ['leaked_cpus', 'CPUs that are outside the shared pool and belong to no live pod.'],
  nudges: ['nudges_total', 'Times that the sentinel was deleted, to have a pod admitted.'],
  cures: ['cures_total', 'Nudges after which no CPU was leaked.'],
  failures: ['failures_total', 'Cures that could not start, or did not work.'],
  errors: ['errors_total', 'Failed reads and API calls.'],
  sentinelPresent: ['sentinel_present', 'Whether this node has a sentinel pod.'],
  kubeletAffected: ['kubelet_affected', 'Whether this kubelet version has the leak.'],
} as const;

export type Metrics = Record<keyof typeof DESCRIPTIONS, number>;

export function metricName(metric: keyof Metrics): string {
  return `cpu_reclaimer_${DESCRIPTIONS[metric][0]}`;
}

/** In Prometheus' text format. */
export function metricsText(metrics: Metrics): string {
  return (Object.keys(DESCRIPTIONS) as (keyof Metrics)[])
    .map((metric) => {
      const name = metricName(metric);
      return `# HELP ${name} ${DESCRIPTIONS[metric][1]}\n# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n${name} ${metrics[metric]}\n`;
    })
    .join('');
}
