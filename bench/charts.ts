/** Writes a fleet of four public charts, for us and for Helm. */
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { times } from './fleets';
import type { ChartRelease } from './sources/charts-fleet';
import type { Workspace } from './workspace';

/** By release. `label` is a stage's name or a cluster's, and reaches a workload of each chart. */
const CHARTS: Record<string, { readonly archive: string; valuesFor(label: string): object }> = {
  certificates: {
    archive: 'cert-manager-',
    valuesFor: (label) => ({ crds: { enabled: true }, podLabels: { group: label } }),
  },
  ingress: {
    archive: 'ingress-nginx-',
    valuesFor: (label) => ({ controller: { config: { 'server-snippet': `# ${label}` }, podLabels: { group: label } } }),
  },
  monitoring: {
    archive: 'kube-prometheus-stack-',
    valuesFor: (label) => ({
      grafana: { admin: { existingSecret: 'grafana-admin' } },
      prometheus: { prometheusSpec: { externalLabels: { group: label } } },
      prometheusOperator: { podLabels: { group: label } },
    }),
  },
  secrets: { archive: 'external-secrets-', valuesFor: (label) => ({ podLabels: { group: label } }) },
};

export const RELEASES = Object.keys(CHARTS);

const stageOf = (index: number): string => ['dev', 'staging'][index % 10] ?? 'production';

/** The releases in `ownValues` have their own values in each cluster, and the others those of the cluster's stage. */
export function writeChartFleet(
  workspace: Workspace,
  folder: string,
  count: number,
  ownValues: readonly string[],
): void {
  const archives = readdirSync(folder);
  const charts = Object.entries(CHARTS).map(([name, { archive: start, valuesFor }]) => {
    const archive = archives.find((file) => file.startsWith(start) && file.endsWith('.tgz'));
    if (!archive) throw new Error(`${folder} has no ${start}<version>.tgz.`);
    cpSync(join(folder, archive), workspace.path(`charts/${archive}`));
    return { name, chart: `charts/${archive}`, valuesFor };
  });
  const clusters = times(count, (index) => {
    const cluster = `cluster-${index}`;
    const releases = charts.map(({ name, chart, valuesFor }): ChartRelease => {
      const label = ownValues.includes(name) ? cluster : stageOf(index);
      const values = `values/${name}-${label}.json`;
      workspace.write(values, valuesFor(label));
      return { name, chart, values };
    });
    return [cluster, releases] as const;
  });
  workspace.write('releases.json', Object.fromEntries(clusters));
  const commands = clusters.flatMap(([cluster, releases]) =>
    releases.map(
      ({ name, chart, values }) =>
        `helm template ${name} ${chart} --namespace ${name} --kube-version 1.31.0 --include-crds --values ${values} > built/${cluster}-${name}.yaml\n`,
    ),
  );
  workspace.write('helm-commands.txt', commands.join(''));
}

/** Changes one image in one cluster. */
export function editImage(workspace: Workspace, tag: string): void {
  const path = 'values/ingress-cluster-0.json';
  const { controller } = JSON.parse(workspace.read(path));
  workspace.write(path, { controller: { ...controller, image: { tag, digest: '' } } });
}
