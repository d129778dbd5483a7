import { readFileSync } from 'node:fs';
import { defineFleet, helm } from 'cdk8s-fleet';

/** One `helm template`. Helm is given the same. */
export interface ChartRelease {
  readonly name: string;
  readonly chart: string;
  readonly values: string;
}

const clusters: Record<string, ChartRelease[]> = JSON.parse(readFileSync('releases.json', 'utf8'));

export default defineFleet({
  repoUrl: 'https://git.example.com/fleet.git',
  waivers: [{ rule: 'plaintext-secret', object: 'Secret/monitoring/alertmanager-*', reason: 'It holds only routes.' }],
  environments: Object.entries(clusters).map(([cluster, releases]) => ({
    name: cluster,
    cluster: { platform: 'kubernetes', kubernetesVersion: '1.31', server: `https://${cluster}.example.com` },
    components: Object.fromEntries(
      releases.map(({ name, chart, values }) => [name, helm({ chart, namespace: name, values })]),
    ),
  })),
});
