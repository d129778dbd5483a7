/** The first fleet's objects: per environment 6 components and 40 objects, of which 18 differ between environments. */
export interface Values {
  readonly name: string;
  readonly region: string;
  readonly tag: string;
  readonly replicas: number;
}

export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

export const SERVICES = ['gateway', 'orders', 'catalog', 'payments', 'search', 'reports'];

const RBAC = 'rbac.authorization.k8s.io';
const HARDENED = { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } };

function podSpec(service: string, { name, region, tag }: Values): object {
  const probe = (path: string): object => ({ httpGet: { path, port: 'http' }, periodSeconds: 10, timeoutSeconds: 2 });
  const term = { labelSelector: { matchLabels: { app: service } }, topologyKey: 'kubernetes.io/hostname' };
  return {
    serviceAccountName: service,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: [{ key: 'example.com/dedicated', operator: 'Equal', value: 'services', effect: 'NoSchedule' }],
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
    containers: [
      {
        name: service,
        image: `registry.example.com/${service}:${tag}`,
        args: [`--cluster=${name}`, `--region=${region}`, '--port=8080', '--log-format=json'],
        env: [
          { name: 'CLUSTER', value: name },
          { name: 'REGION', value: region },
          { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
          { name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } },
          { name: 'DATABASE_URL', valueFrom: { secretKeyRef: { name: service, key: 'database-url' } } },
        ],
        ports: [{ name: 'http', containerPort: 8080 }],
        resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
        livenessProbe: probe('/healthz'),
        readinessProbe: probe('/readyz'),
        startupProbe: probe('/startedz'),
        lifecycle: { preStop: { exec: { command: ['sleep', '5'] } } },
        securityContext: HARDENED,
        volumeMounts: [{ name: 'config', mountPath: '/etc/config', readOnly: true }],
      },
      {
        name: 'metrics',
        image: 'registry.example.com/metrics:2.1.0',
        args: ['--listen=:9090', '--upstream=http://localhost:8080/metrics', '--cache=15s'],
        envFrom: [{ configMapRef: { name: service } }],
        ports: [{ name: 'metrics', containerPort: 9090 }],
        resources: { requests: { cpu: '10m', memory: '32Mi' } },
        securityContext: HARDENED,
      },
    ],
    volumes: [{ name: 'config', configMap: { name: service } }],
  };
}

export function manifestsOf(service: string, values: Values): Manifest[] {
  const labels = {
    app: service,
    'app.kubernetes.io/name': service,
    'app.kubernetes.io/part-of': 'shop',
    'example.com/team': 'platform',
  };
  const selector = { matchLabels: { app: service } };
  const host = `${service}.${values.name}.example.com`;
  const make = (apiVersion: string, kind: string, fields: object): Manifest => ({
    apiVersion,
    kind,
    metadata: { name: service, namespace: 'shop', labels },
    ...fields,
  });
  const backend = { service: { name: service, port: { name: 'http' } } };
  const extras: Record<string, Manifest> = {
    gateway: make('networking.k8s.io/v1', 'NetworkPolicy', {
      spec: { podSelector: selector, policyTypes: ['Ingress'], ingress: [{ ports: [{ port: 8080 }] }] },
    }),
    orders: make(`${RBAC}/v1`, 'Role', {
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list', 'watch'] }],
    }),
    catalog: make(`${RBAC}/v1`, 'RoleBinding', {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'orders' },
      subjects: [{ kind: 'ServiceAccount', name: service }],
    }),
    payments: make('v1', 'ResourceQuota', { spec: { hard: { pods: '200', 'requests.cpu': '40' } } }),
  };
  return [
    make('v1', 'ServiceAccount', { automountServiceAccountToken: false }),
    make('v1', 'ConfigMap', {
      data: {
        CLUSTER: values.name,
        REGION: values.region,
        PUBLIC_URL: `https://${host}`,
        LOG_LEVEL: 'info',
        TIMEOUT: '30s',
      },
    }),
    make('apps/v1', 'Deployment', {
      spec: {
        replicas: values.replicas,
        selector,
        strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } },
        template: {
          metadata: { labels, annotations: { 'prometheus.io/port': '9090' } },
          spec: podSpec(service, values),
        },
      },
    }),
    make('v1', 'Service', {
      spec: {
        selector: selector.matchLabels,
        ports: [
          { name: 'http', port: 80, targetPort: 'http' },
          { name: 'metrics', port: 9090, targetPort: 'metrics' },
        ],
      },
    }),
    make('networking.k8s.io/v1', 'Ingress', {
      spec: {
        tls: [{ hosts: [host], secretName: service }],
        rules: [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
      },
    }),
    make('policy/v1', 'PodDisruptionBudget', { spec: { maxUnavailable: 1, selector } }),
    ...(extras[service] ? [extras[service]] : []),
  ];
}
