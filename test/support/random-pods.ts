/** Seeded pods and policies, to hold `pod-refused` to a real API server. */
import fc from 'fast-check';
import { limitRange, quota } from './admission-objects';
import { HOSTNAME } from './objects';

const pick = fc.constantFrom;
/** Mostly the first, so that many pods have one fault or none. */
const mostly = (usual, odds, ...others) =>
  fc.oneof({ weight: odds, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: pick(...others) });
const rarely = (...values) => mostly(undefined, 40, ...values);
const plain = (arbitrary) => arbitrary.map((value) => JSON.parse(JSON.stringify(value)));
const sample = (arbitrary, seed, numRuns) => fc.sample(plain(arbitrary), { seed, numRuns, unbiased: true });

const profiles = [{ type: 'Unconfined' }, { type: 'RuntimeDefault' }, { type: 'Localhost', localhostProfile: 'own' }];
const shared = {
  runAsUser: rarely(0, 1000),
  appArmorProfile: rarely(...profiles),
  seLinuxOptions: rarely(
    ...['spc_t', 'container_t', 'container_engine_t', 'container_kvm_t'].map((type) => ({ type })),
    { user: 'u' },
    { role: 'r' },
    { level: 's0:c1' },
  ),
};
const securedContainer = (name) =>
  fc.record({
    name: pick(name),
    image: pick('example.com/main:1'),
    ports: rarely([{ containerPort: 80 }], [{ containerPort: 81, hostPort: 81 }]),
    ...(name === 'main' && {
      readinessProbe: rarely(
        { httpGet: { port: 80, host: 'db' } },
        { tcpSocket: { port: 80, host: 'db' } },
        { httpGet: { port: 80 } },
      ),
      lifecycle: rarely({ preStop: { httpGet: { port: 80, host: 'db' } } }),
    }),
    securityContext: fc
      .record({
        ...shared,
        privileged: rarely(true, false),
        procMount: rarely('Unmasked', 'Default'),
        runAsNonRoot: mostly(undefined, 12, true, false),
        seccompProfile: mostly(undefined, 12, ...profiles),
        allowPrivilegeEscalation: mostly(false, 20, true, undefined),
        capabilities: fc.record({
          drop: mostly(['ALL'], 20, undefined, ['all'], ['NET_RAW']),
          add: mostly(undefined, 12, ['NET_BIND_SERVICE'], ['CHOWN'], ['NET_RAW'], ['CAP_CHOWN']),
        }),
      })
      .map((context) => (context.privileged ? { ...context, allowPrivilegeEscalation: undefined } : context)),
  });
const SYSCTLS = 'tcp_syncookies ip_local_reserved_ports tcp_keepalive_time tcp_rmem ip_forward'.split(' ');
const SOURCES = [
  { hostPath: { path: '/' } },
  { nfs: { server: 'nfs', path: '/' } },
  { emptyDir: {} },
  {},
  { secret: { secretName: 'a' } },
];

const linuxPod = fc.record({
  hostNetwork: rarely(true),
  hostPID: rarely(true),
  hostIPC: rarely(true),
  hostUsers: rarely(false),
  volumes: mostly(undefined, 6, ...SOURCES.map((source) => [{ name: 'data', ...source }])),
  securityContext: fc.record({
    ...shared,
    runAsNonRoot: mostly(true, 10, false, undefined),
    seccompProfile: mostly(profiles[1], 8, undefined, ...profiles),
    sysctls: mostly(undefined, 8, ...SYSCTLS.map((name) => [{ name: `net.ipv4.${name}`, value: '1' }])),
  }),
  containers: fc.tuple(securedContainer('main')),
  initContainers: fc.option(fc.tuple(securedContainer('init')), { nil: undefined, freq: 2 }),
});
const windowsPod = fc.tuple(pick(true, undefined), mostly(false, 3, true)).map(([runAsNonRoot, hostProcess]) => ({
  os: { name: 'windows' },
  hostNetwork: hostProcess,
  securityContext: { runAsNonRoot, windowsOptions: { hostProcess } },
  containers: [{ name: 'main', image: 'example.com/main:1' }],
}));

export const POLICY_VERSIONS = [
  undefined,
  ...[7, 18, 21, 22, 24, 26, 28, 30, 31, 33, 99].map((minor) => `v1.${minor}`),
];

export const randomSecuredPods = (seed, count) =>
  sample(
    fc.record({
      level: pick('baseline', 'restricted'),
      version: fc.oneof(pick(undefined), pick(...POLICY_VERSIONS)),
      annotations: mostly(
        undefined,
        12,
        ...['unconfined', 'runtime/default'].flatMap((profile) => [
          { 'container.apparmor.security.beta.kubernetes.io/main': profile },
          { 'seccomp.security.alpha.kubernetes.io/pod': profile },
        ]),
      ),
      spec: fc.oneof({ weight: 20, arbitrary: linuxPod }, { weight: 1, arbitrary: windowsPod }),
    }),
    seed,
    count,
  );

const AMOUNTS = { cpu: (step) => `${step * 100}m`, memory: (step) => `${step * 64}Mi` };
const often = (arbitrary, freq = 8) => fc.option(arbitrary, { nil: undefined, freq });
const sometimes = (arbitrary) => fc.oneof(pick(undefined), pick(undefined), arbitrary);
const amount = (resource, min, max) => fc.integer({ min, max }).map(AMOUNTS[resource]);
const both = (min, max, how = often) =>
  fc.record({ cpu: how(amount('cpu', min, max)), memory: how(amount('memory', min, max)) });
const sizedContainer = (name, more = {}) =>
  fc.record({
    name: pick(name),
    image: pick('example.com/main:1'),
    resources: often(
      fc
        .tuple(both(0, 3), both(3, 6), mostly({}, 4, { 'example.com/gpu': '1' }, { 'ephemeral-storage': '1Gi' }))
        .map(([requests, limits, other]) => ({ requests, limits: { ...limits, ...other } })),
    ),
    ...more,
  });
const sizedPod = fc.record({
  // No scheduler takes them, so they stay as they were made.
  schedulerName: pick('none'),
  containers: fc.oneof(fc.tuple(sizedContainer('main')), fc.tuple(sizedContainer('main'), sizedContainer('side'))),
  initContainers: sometimes(fc.tuple(sizedContainer('init', { restartPolicy: pick('Always', undefined) }))),
  resources: mostly(undefined, 12, { requests: { cpu: '1', memory: '1Gi' }, limits: { cpu: '2', memory: '2Gi' } }),
  activeDeadlineSeconds: mostly(undefined, 4, 600),
  priorityClassName: mostly(undefined, 2, 'high'),
  runtimeClassName: mostly(undefined, 5, 'heavy'),
  affinity: mostly(undefined, 4, {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: HOSTNAME, namespaceSelector: {} }],
    },
  }),
});

const selecting = (scopeName, operator, values = undefined) => ({
  scopeSelector: { matchExpressions: [{ scopeName, operator, values }] },
});
const computeLines = fc.record({
  pods: sometimes(pick('0', '2', '3', '5')),
  'requests.cpu': sometimes(amount('cpu', 3, 25)),
  memory: sometimes(amount('memory', 3, 25)),
  'limits.cpu': sometimes(amount('cpu', 6, 50)),
  'limits.memory': sometimes(amount('memory', 6, 50)),
});
const randomQuota = (name) =>
  fc.oneof(
    fc
      .tuple(
        computeLines,
        pick({}, { 'count/pods': '4' }, { 'requests.example.com/gpu': '2' }, { 'limits.ephemeral-storage': '3Gi' }),
      )
      .map(([lines, other]) => quota({ ...lines, ...other }, {}, name)),
    fc
      .tuple(
        computeLines,
        pick(
          ...['Terminating', 'NotTerminating', 'NotBestEffort', 'CrossNamespacePodAffinity'].map((scope) => ({
            scopes: [scope],
          })),
          selecting('PriorityClass', 'In', ['high']),
          selecting('PriorityClass', 'NotIn', ['high']),
          selecting('PriorityClass', 'Exists'),
          selecting('PriorityClass', 'DoesNotExist'),
        ),
      )
      .map(([lines, scope]) => quota(lines, scope, name)),
    pick(quota({ pods: '1' }, { scopes: ['BestEffort'] }, name), quota({ pods: '4' }, {}, name)),
  );
/** One for each resource, since the server takes rival defaults in no fixed order. */
const randomRange = (resource) => {
  const bound = (min, max) => sometimes(amount(resource, min, max).map((value) => ({ [resource]: value })));
  return fc
    .tuple(
      fc.record({
        type: pick('Container'),
        min: mostly(undefined, 4, { [resource]: AMOUNTS[resource](1) }),
        defaultRequest: bound(1, 2),
        default: bound(2, 5),
        max: bound(5, 8),
        maxLimitRequestRatio: mostly(undefined, 6, { [resource]: '2.5' }, { [resource]: '4' }),
      }),
      sometimes(fc.record({ type: pick('Pod'), min: bound(1, 3), max: bound(6, 14) })),
    )
    .map((limits) => limitRange(limits.filter(Boolean), resource));
};

export const randomQuotaCases = (seed, count) =>
  sample(
    fc.record({
      policies: fc
        .tuple(
          randomQuota('first'),
          sometimes(randomQuota('second')),
          sometimes(randomRange('cpu')),
          sometimes(randomRange('memory')),
        )
        .map((policies) => policies.filter(Boolean)),
      neighbour: sometimes(sizedPod),
      spec: sizedPod,
    }),
    seed,
    count,
  );
