/** Writes one fleet for each renderer, and the inputs of `check` and `where`. */
import { isRecord } from '../src/model/collections';
import { writeYaml } from '../src/yaml/write';
import { manifestsOf, SERVICES, type Values } from './sources/services';
import type { Workspace } from './workspace';

export const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));
const stream = (objects: readonly object[]): string => objects.map(writeYaml).join('---\n');
const objectsOf = (values: Values) => SERVICES.flatMap((service) => manifestsOf(service, values));

export function valuesFor(count: number): Values[] {
  return times(count, (index) => ({
    name: `env-${index}`,
    region: `region-${index % 7}`,
    tag: `v1.${index % 13}.0`,
    replicas: 2 + (index % 3),
  }));
}

const PLACEHOLDERS = {
  name: 'X_name_X',
  region: 'X_region_X',
  tag: 'X_tag_X',
  replicas: 'X_replicas_X',
} as unknown as Values;

export function writeValues(workspace: Workspace, environments: readonly Values[]): void {
  workspace.write('values.json', { environments });
}

export function writeOurs(workspace: Workspace, fleet: 'services-fleet' | 'patterns-fleet' | 'charts-fleet'): void {
  workspace.write('environments/index.ts', `export { default } from './${fleet}';\n`);
}

/** Helm's best case: plain text in one `range`, with no `include` or `toYaml`. */
export function writeChart(workspace: Workspace): void {
  workspace.write('chart/Chart.yaml', { apiVersion: 'v2', name: 'fleet', version: '1.0.0' });
  for (const service of SERVICES) {
    const body = stream(manifestsOf(service, PLACEHOLDERS)).replace(/X_(\w+?)_X/g, '{{ .$1 }}');
    workspace.write(`chart/templates/${service}.yaml`, `{{- range .Values.environments }}\n---\n${body}{{- end }}\n`);
  }
}

function replacements(base: unknown, wanted: unknown, path: string): object[] {
  if (!isRecord(base) && !Array.isArray(base)) return base === wanted ? [] : [{ op: 'replace', path, value: wanted }];
  return Object.entries(base).flatMap(([key, value]) =>
    replacements(value, (wanted as Record<string, unknown>)[key], `${path}/${key}`),
  );
}

export function writeOverlays(workspace: Workspace, environments: readonly Values[]): void {
  const base = objectsOf(PLACEHOLDERS);
  workspace.write('base/all.yaml', stream(base));
  workspace.write('base/kustomization.yaml', { resources: ['all.yaml'] });
  for (const values of environments) {
    const patches = objectsOf(values).flatMap((object, index) => {
      const operations = replacements(base[index], object, '');
      return operations.length > 0
        ? [{ target: { kind: object.kind, name: object.metadata.name }, patch: JSON.stringify(operations) }]
        : [];
    });
    workspace.write(`overlays/${values.name}/kustomization.yaml`, { resources: ['../../base'], patches });
  }
}

const role = (name: string): Record<string, string> => ({ [`node-role.kubernetes.io/${name}`]: '' });

function inventory(count: number, customPool: string): string {
  const nodes = times(count, (index) => {
    const name = `node-${index}`;
    const isMaster = index < 3;
    const labels = {
      'kubernetes.io/hostname': name,
      'kubernetes.io/os': 'linux',
      'kubernetes.io/arch': 'amd64',
      'topology.kubernetes.io/zone': `zone-${index % 3}`,
      'example.com/rack': `rack-${index % 50}`,
      ...role(isMaster ? 'master' : 'worker'),
      ...(!isMaster && index % 4 === 0 && role(customPool)),
    };
    const taints = isMaster ? [{ key: 'node-role.kubernetes.io/master', effect: 'NoSchedule' }] : undefined;
    const status = {
      allocatable: { cpu: `${16 * (1 + (index % 4))}`, memory: '128Gi', pods: '250' },
      nodeInfo: { kubeletVersion: 'v1.31.4' },
    };
    return { apiVersion: 'v1', kind: 'Node', metadata: { name, labels }, spec: { taints }, status };
  });
  const pools = ['master', 'worker', customPool].map((name) => ({
    apiVersion: 'machineconfiguration.openshift.io/v1',
    kind: 'MachineConfigPool',
    metadata: { name },
    spec: { nodeSelector: { matchLabels: role(name) } },
  }));
  return stream([...nodes, ...pools]);
}

export function writeInventories(workspace: Workspace, environments: readonly Values[]): void {
  for (const [index, { name }] of environments.entries())
    workspace.write(`inventory/${name}.yaml`, inventory(6 + (index % 5), `cnf-${index}`));
}

/** One cluster's worth, so each environment gets a namespace. */
export function writeManifests(workspace: Workspace, path: string, bytes: number): void {
  const one = stream(objectsOf(PLACEHOLDERS)).replaceAll('namespace: shop', 'namespace: X_name_X');
  const filled = valuesFor(Math.ceil(bytes / one.length) * 2).map((values) =>
    one.replace(/X_(\w+?)_X/g, (_, key: keyof Values) => String(values[key])),
  );
  const count = Math.ceil(bytes / (filled[0]?.length ?? 1));
  workspace.write(path, filled.slice(0, count).join('---\n'));
}

/** Workloads of many shapes, few of which ask the same of a node. */
export function writeCluster(workspace: Workspace, path: string, nodeCount: number, workloadCount: number): void {
  const workloads = times(workloadCount, (index) => {
    const matchLabels = { app: `app-${index}` };
    const term = (topologyKey: string): object => ({ labelSelector: { matchLabels }, topologyKey });
    const racks = {
      key: 'example.com/rack',
      operator: index % 2 ? 'In' : 'NotIn',
      values: times(10, (offset) => `rack-${(index + offset * (1 + (index % 19))) % 50}`),
    };
    const spec = {
      nodeSelector: index % 5 === 0 ? role('worker') : undefined,
      affinity: {
        nodeAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [racks] }] },
        },
        podAntiAffinity:
          index % 3 === 0
            ? { requiredDuringSchedulingIgnoredDuringExecution: [term('kubernetes.io/hostname')] }
            : undefined,
      },
      topologySpreadConstraints:
        index % 4 === 1
          ? [{ ...term('topology.kubernetes.io/zone'), maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }]
          : undefined,
      containers: [
        {
          name: 'main',
          image: 'registry.example.com/main:1',
          resources: { requests: { cpu: `${50 * (1 + (index % 8))}m`, memory: '256Mi' } },
        },
      ],
    };
    const isDaemon = index % 50 === 0;
    return {
      apiVersion: 'apps/v1',
      kind: isDaemon ? 'DaemonSet' : 'Deployment',
      metadata: { name: matchLabels.app, namespace: `team-${index % 40}` },
      spec: {
        replicas: isDaemon ? undefined : 1 + (index % 6),
        selector: { matchLabels },
        template: { metadata: { labels: matchLabels }, spec },
      },
    };
  });
  workspace.write(path, `${inventory(nodeCount, 'cnf')}---\n${stream(workloads)}`);
}
