import { check, place, rolePool } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import {
  avoiding,
  container,
  daemonSet,
  deployment,
  edited,
  job,
  node,
  nodes,
  OPENSHIFT,
  object,
  POD,
  podsOf,
  poolObject,
  requesting,
  roles,
  rolling,
  statefulSet,
  term,
} from '../../support/objects';

const placed = (...objects) => place(objects.flat()).workloads;
const summary = (...objects) =>
  placed(...objects).map(({ kind, scheduled, rollout }) => `${kind} ${scheduled} ${rollout}`);
const found = (objects, options = {}) =>
  check(objects.flat(), options)
    .filter(({ rule }) => rule !== 'replicas-can-share-node')
    .map(({ severity, rule }) => `${severity} ${rule}`);
const APART = avoiding(term('x'));
const like = (apiVersion, kind, replicas, spec = {}) =>
  object(apiVersion, kind, 'x', { spec: { replicas, template: deployment('x', 1, APART).spec.template, ...spec } });
const rollout = (replicas, strategy, spec = {}) =>
  like('argoproj.io/v1alpha1', 'Rollout', replicas, { strategy, ...spec });

test("an autoscaler's minimum counts though replicas is lower, but not at zero", () => {
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'x' };
  const autoscaler = object('autoscaling/v2', 'HorizontalPodAutoscaler', 'x', {
    spec: { scaleTargetRef, minReplicas: 4, maxReplicas: 5 },
  });
  const keda = object('keda.sh/v1alpha1', 'ScaledObject', 'x', {
    spec: { scaleTargetRef: { name: 'x' }, minReplicaCount: 4 },
  });
  expect(
    [
      [1, autoscaler],
      [1, keda],
      [0, autoscaler],
    ].map(([replicas, scaler]) => placed(nodes(5), deployment('x', replicas), scaler)[0].scheduled),
  ).toEqual([4, 4, 0]);
});

test.each([
  [like('v1', 'ReplicationController', 4), 'ReplicationController 3 unknown'],
  [like('apps.openshift.io/v1', 'DeploymentConfig', 3), 'DeploymentConfig 3 deadlocks'],
  [
    like('apps.openshift.io/v1', 'DeploymentConfig', 3, { strategy: { rollingParams: { maxUnavailable: 1 } } }),
    'DeploymentConfig 3 completes',
  ],
  [like('apps.openshift.io/v1', 'DeploymentConfig', 2, { strategy: { type: 'Custom' } }), 'DeploymentConfig 2 unknown'],
  [rollout(2, { canary: {} }), 'Rollout 2 completes'],
  [rollout(2, { canary: { trafficRouting: { nginx: {} } } }), 'Rollout 2 deadlocks'],
  [rollout(2, { blueGreen: { activeService: 'x' } }), 'Rollout 2 deadlocks'],
  [rollout(1, { blueGreen: { activeService: 'x' } }), 'Rollout 1 completes'],
])('other controllers are placed, and roll by their own rules (%#)', (workload, expected) => {
  expect(summary(nodes(3), workload)).toEqual([expected]);
});

describe('what is not modelled is said', () => {
  const borrowing = rollout(
    4,
    { canary: {} },
    { template: undefined, workloadRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'x' } },
  );
  const prometheus = object('monitoring.coreos.com/v1', 'Prometheus', 'main', { spec: {} });

  test("a Rollout takes its workloadRef's template, if that is there", () => {
    expect(summary(nodes(3), borrowing, deployment('x', 0, APART))[0]).toBe('Rollout 3 deadlocks');
    expect(found([nodes(3), borrowing])).toEqual(['unknown not-modelled']);
  });

  test('an operator makes pods for a well-known kind, and for any with a pod template', () => {
    for (const each of [prometheus, like('example.com/v1', 'Fleet', 1)])
      expect(found([nodes(1), each])).toEqual(['unknown not-modelled']);
    expect(found([nodes(1), object('monitoring.coreos.com/v1', 'ServiceMonitor', 'main', { spec: {} })])).toEqual([]);
  });

  test('but not if a dump has what it made', () => {
    const owner = { apiVersion: prometheus.apiVersion, kind: 'Prometheus', name: 'main', uid: '1', controller: true };
    expect(found([nodes(1), prometheus, edited(statefulSet('made', 1), 'metadata.ownerReferences', [owner])])).toEqual(
      [],
    );
  });

  test('a malformed Rollout is invalid, and not a crash', () => {
    expect(found([nodes(1), edited(rollout(1, {}), 'spec.template.spec.tolerations', 'all')])).toEqual([
      'error invalid-object',
    ]);
  });
});

test('a test hook is no workload', () => {
  expect(
    placed(nodes(1), edited(job('x', requesting(99)), 'metadata.annotations', { 'helm.sh/hook': 'test' })),
  ).toEqual([]);
});

test('a DaemonSet that reaches no node is a warning', () => {
  expect(check([...nodes(2), daemonSet('x', { nodeSelector: { gpu: 'yes' } })])).toMatchObject([
    { rule: 'unschedulable', severity: 'warning', message: expect.stringContaining('nodeSelector wants gpu=yes') },
  ]);
});

test('a pool annotation keeps any workload in the pool, and only a DaemonSet has to fill it', () => {
  const pools = ['worker', 'cnf'].map((name) => rolePool(name));
  const inventory = [
    ...pools.map(poolObject),
    node('a', roles('worker')),
    node('b', roles('worker', 'cnf')),
    node('c', { ...roles('worker', 'cnf'), fast: 'yes' }),
  ];
  const meant = (pool, nodeSelector) =>
    edited(deployment('x', 1, { nodeSelector }), 'metadata.annotations', { 'cdk8s-fleet/pool': pool });
  for (const [evidence, options] of [
    [inventory, {}],
    [[], { cluster: { ...OPENSHIFT, pools } }],
  ]) {
    expect(found([evidence, meant('worker', roles('worker'))], options)).toContain('error wrong-pool');
    expect(
      found([evidence, meant('cnf', { ...roles('cnf'), fast: 'yes', 'kubernetes.io/os': 'linux' })], options),
    ).not.toContainEqual(expect.stringContaining('wrong-pool'));
  }
});

describe('pods whose workload is not in the input', () => {
  const other = deployment('other', 2, requesting(7));

  test('take their room, and repel', () => {
    expect(placed(nodes(3), podsOf(other, ['n0', 'n1']), deployment('x', 3, requesting(4)))).toMatchObject([
      { nodes: ['n2'], scheduled: 2 },
    ]);
    expect(placed(nodes(2), podsOf(other, ['n0']), deployment('x', 1, avoiding(term('other'))))[0].nodes).toEqual([
      'n1',
    ]);
  });

  test('give way to a higher priority', () => {
    const critical = daemonSet('x', { ...requesting(4), priorityClassName: 'system-node-critical' });
    expect(placed(nodes(2), podsOf(other, ['n0', 'n1']), critical)[0].scheduled).toBe(2);
  });

  test("while a workload's own are not counted twice", () => {
    expect(
      summary(nodes(2), podsOf(other, ['n0', 'n1']), { ...other, spec: { ...other.spec, ...rolling(0, 1) } }),
    ).toEqual(['Deployment 2 completes']);
  });
});

describe('placement agrees with admission', () => {
  const namespace = object(
    'v1',
    'Namespace',
    'demo',
    {},
    { labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } },
  );
  const quota = (pods) => object('v1', 'ResourceQuota', 'small', { spec: { hard: { pods } } });

  test('refused pods get no node and take no room, and are reported once', () => {
    const objects = [
      nodes(1),
      namespace,
      deployment('x', 1, { hostPID: true, ...requesting(8) }),
      deployment('y', 1, requesting(4)),
    ];
    expect(placed(...objects)).toMatchObject([
      { nodes: [], scheduled: 0, rollout: 'deadlocks' },
      { scheduled: 1, rollout: 'completes' },
    ]);
    expect(found(objects)).toEqual(['error pod-refused']);
  });

  test.each([
    ['2', 'Deployment 2 deadlocks', ['error pod-refused']],
    ['3', 'Deployment 3 deadlocks', ['error rollout-deadlock']],
    ['4', 'Deployment 3 completes', []],
  ])('a quota of %s pods', (pods, expected, findings) => {
    expect([
      summary(nodes(1), quota(pods), deployment('x', 3)),
      found([nodes(1), quota(pods), deployment('x', 3)]),
    ]).toEqual([[expected], findings]);
  });

  test.each([[2], [5]])('where a neighbour of %i pods may take the quota first, no count is sure', (replicas) => {
    const objects = [nodes(1), quota('3'), deployment('x', 2), deployment('y', replicas)];
    expect(placed(...objects).map(({ scheduled }) => scheduled)).toEqual([null, null]);
    expect(found(objects)).toEqual(['error pod-refused']);
  });

  test('a doubt about admission hides no deadlock', () => {
    const fixedUser = deployment('x', 2, { ...APART, securityContext: { runAsUser: 0 } });
    expect(found([nodes(2), fixedUser], { cluster: OPENSHIFT })).toEqual([
      'error rollout-deadlock',
      'warning pod-refused',
    ]);
  });

  test('a blue-green Rollout needs quota for both colours', () => {
    const workload = edited(rollout(2, { blueGreen: {} }), 'spec.template.spec', { ...POD, ...container({}) });
    expect(['3', '4'].map((pods) => found([nodes(1), quota(pods), workload]))).toEqual([
      ['error rollout-deadlock'],
      [],
    ]);
  });
});
