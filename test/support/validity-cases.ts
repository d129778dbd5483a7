/** Objects that the API server refuses, and odd ones that it accepts. `check` must agree, and so must the real server. */
import {
  avoiding,
  budget,
  container,
  daemonSet,
  deployment,
  edited,
  job,
  object,
  POD,
  requiring,
  rolling,
  spreading,
  term,
  workload,
} from './objects';

const web = deployment('web', 1);
const withPod = (pod) => deployment('web', 1, pod);
const withContainer = (fields) => withPod(container(fields));
const withExpression = (expression) => withPod(requiring({ nodeSelectorTerms: [{ matchExpressions: [expression] }] }));
const service = (spec, name = 'web') => object('v1', 'Service', name, { spec });
const cronJob = (name, schedule) =>
  object('batch/v1', 'CronJob', name, { spec: { schedule, jobTemplate: { spec: job('x').spec } } });
const rbac = (kind, name, fields, metadata = undefined) =>
  object('rbac.authorization.k8s.io/v1', kind, name, fields, metadata);
const controller = (selector, labels) =>
  object('v1', 'ReplicationController', 'old', { spec: { selector, template: { metadata: { labels }, spec: POD } } });
const securedBy = (mode, value) =>
  object('v1', 'Namespace', 'secured', {}, { labels: { [`pod-security.kubernetes.io/${mode}`]: value } });
const roleRef = { kind: 'ClusterRole', name: 'view' };

export const REFUSED = {
  'a misspelt field': withPod({ toleration: [] }),
  'a field at the wrong depth': edited(web, 'spec.containers', POD.containers),
  'a field in the wrong case': withPod({ hostPid: true }),
  'replicas as text': deployment('web', '2'),
  'negative replicas': deployment('web', -1),
  'replicas beyond 32 bits': deployment('web', 2 ** 31),
  'a number as an env value': withContainer({ env: [{ name: 'A', value: 1 }] }),
  'value beside valueFrom': withContainer({
    env: [{ name: 'A', value: '1', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
  }),
  'a boolean label': edited(web, 'metadata.labels', { on: true }),
  'a label value with a space': edited(web, 'metadata.labels', { a: 'b c' }),
  'a label key with two slashes': edited(web, 'metadata.labels', { 'a/b/c': 'd' }),
  'an upper-case name': edited(web, 'metadata.name', 'Web'),
  'no name': edited(web, 'metadata.name', undefined),
  'no selector': edited(web, 'spec.selector', undefined),
  'an empty selector': edited(web, 'spec.selector', {}),
  'no spec': object('apps/v1', 'Deployment', 'web'),
  'no containers': withPod({ containers: [] }),
  'a null container': withPod({ containers: [null] }),
  'no image': withPod({ containers: [{ name: 'main' }] }),
  'two containers of one name': withPod({ initContainers: POD.containers }),
  'a quantity in MB': withContainer({ resources: { requests: { memory: '128MB' } } }),
  'a negative quantity': withContainer({ resources: { requests: { cpu: '-1' } } }),
  'a request above its limit': withContainer({ resources: { requests: { cpu: 2 }, limits: { cpu: '1500m' } } }),
  'a misspelt resource': withContainer({ resources: { requests: { cpus: 1 } } }),
  'a mount with no volume': withContainer({ volumeMounts: [{ name: 'data', mountPath: '/data' }] }),
  'a long port name': withContainer({ ports: [{ name: 'prometheus-metrics', containerPort: 80 }] }),
  'a port above 65535': withContainer({ ports: [{ containerPort: 70000 }] }),
  'a quoted probe port': withContainer({ readinessProbe: { httpGet: { port: '8080' } } }),
  'a probe with no handler': withContainer({ readinessProbe: { periodSeconds: 5 } }),
  'a lower-case pull policy': withContainer({ imagePullPolicy: 'always' }),
  'In with no values': withExpression({ key: 'a', operator: 'In' }),
  'Exists with values': withExpression({ key: 'a', operator: 'Exists', values: ['b'] }),
  'an unknown operator': withExpression({ key: 'a', operator: 'Equals', values: ['b'] }),
  'Gt with two values': withExpression({ key: 'a', operator: 'Gt', values: ['1', '2'] }),
  'no node selector terms': withPod(requiring({ nodeSelectorTerms: [] })),
  'an empty topology key': withPod(avoiding(term('web', ''))),
  'a weight of 0': withPod({
    affinity: {
      podAntiAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 0, podAffinityTerm: term('web') }],
      },
    },
  }),
  'a skew of 0': withPod(spreading({ ...term('web'), maxSkew: 0 })),
  'a repeated spread': withPod(spreading(term('web'), term('web'))),
  'a toleration with Exists and a value': withPod({ tolerations: [{ key: 'a', operator: 'Exists', value: 'b' }] }),
  'a toleration with no key or operator': withPod({ tolerations: [{ effect: 'NoSchedule' }] }),
  'no surge and no unavailability': deployment('web', 2, {}, rolling(0, '0%')),
  'a quoted maxSurge': deployment('web', 2, {}, rolling('1', 0)),
  'Recreate with rolling settings': deployment(
    'web',
    2,
    {},
    { strategy: { type: 'Recreate', rollingUpdate: { maxSurge: 1 } } },
  ),
  'a DaemonSet that surges and stops': daemonSet('web', {}, { updateStrategy: { rollingUpdate: { maxSurge: 1 } } }),
  'a Deployment that never restarts': withPod({ restartPolicy: 'Never' }),
  'a Job that always restarts': job('once', { restartPolicy: undefined }),
  'a StatefulSet name with a dot': workload('StatefulSet', 'a.b'),
  'a long CronJob name': cronJob('c'.repeat(53), '* * * * *'),
  'a schedule of four fields': cronJob('tick', '* * * *'),
  'a Service that starts with a digit': service({ ports: [{ port: 80 }] }, '1web'),
  'a Service with no ports': service({}),
  'two unnamed Service ports': service({ ports: [{ port: 80 }, { port: 81 }] }),
  'a budget with both limits': budget('web', 'web', { minAvailable: 1, maxUnavailable: 1 }),
  'a ConfigMap key with a slash': object('v1', 'ConfigMap', 'web', { data: { 'a/b': '' } }),
  'a number in a ConfigMap': object('v1', 'ConfigMap', 'web', { data: { a: 1 } }),
  'a ConfigMap above 1 MiB': object('v1', 'ConfigMap', 'web', { data: { a: 'x'.repeat(2 ** 20 + 1) } }),
  'Secret data that is not base64': object('v1', 'Secret', 'web', { data: { a: 'hunter two!' } }),
  'a cluster-wide subject with no namespace': rbac(
    'ClusterRoleBinding',
    'web',
    { roleRef, subjects: [{ kind: 'ServiceAccount', name: 'a' }] },
    {},
  ),
  'a ReplicationController with no selector or labels': controller(),
  'a ReplicationController that misses its pods': controller({ app: 'a' }, { app: 'b' }),
  'a Pod Security level in capitals': securedBy('enforce', 'Restricted'),
  'a Pod Security version without its v': securedBy('warn-version', '1.31'),
  'a version that is gone': { ...web, apiVersion: 'apps/v1beta2' },
  'a kind in the wrong group': { ...web, apiVersion: 'v1' },
  'a misspelt kind': { ...web, kind: 'Deploymnet' },
};

export const ACCEPTED = {
  'null fields': withPod({
    nodeSelector: null,
    tolerations: null,
    affinity: { nodeAffinity: null },
    ...container({ resources: null, env: [{ name: 'A', value: null }] }),
  }),
  'a label with no value': withPod({ nodeSelector: { 'node-role.kubernetes.io/master': null } }),
  'creationTimestamp null, and a status': { ...edited(web, 'metadata.creationTimestamp', null), status: {} },
  'quantities as numbers and exponents': withContainer({
    resources: { requests: { cpu: 0.5, memory: '1e9' }, limits: { cpu: 1, memory: 2e9 } },
  }),
  'a repeated env name': withContainer({ env: [{ name: 'A' }, { name: 'A' }] }),
  'a header with no value': withContainer({ readinessProbe: { httpGet: { port: 80, httpHeaders: [{ name: 'A' }] } } }),
  'an empty node selector term': withPod(requiring({ nodeSelectorTerms: [{}] })),
  'an upper-case annotation prefix': edited(web, 'metadata.annotations', { 'Example.com/A': 'any text at all' }),
  'an empty strategy': deployment('web', 1, {}, { strategy: {} }),
  'a generated name': edited(job('x'), 'metadata', { namespace: 'demo', generateName: 'once-' }),
  'a claim template as a volume': workload(
    'StatefulSet',
    'db',
    container({ volumeMounts: [{ name: 'data', mountPath: '/d' }] }),
    {
      volumeClaimTemplates: [
        {
          metadata: { name: 'data' },
          spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
        },
      ],
    },
  ),
  'a headless Service with no ports': service({ clusterIP: 'None' }),
  'a role name with colons': rbac('Role', 'system:Reader', { rules: null }),
  'a roleRef with no group': rbac('RoleBinding', 'web', { roleRef, subjects: [{ kind: 'ServiceAccount', name: 'a' }] }),
  'a ReplicationController that takes its selector from its labels': controller(undefined, { app: 'a' }),
  'a Pod Security label that means nothing': securedBy('enforced', 'any'),
  'a pinned Pod Security version': securedBy('enforce-version', 'v1.31'),
  'a schedule by name': cronJob('tick', '@daily'),
  'a PriorityClass with no value': object('scheduling.k8s.io/v1', 'PriorityClass', 'zero', {}, {}),
};
