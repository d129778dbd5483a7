import { readFileSync } from 'node:fs';
import { check, rolePool } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { minimalCrd } from '../../harness/crds';
import {
  binding,
  enforcing,
  finder,
  limitRange,
  mounting,
  namespace,
  one,
  podWebhook,
  quota,
  rbac,
  service,
} from '../../support/admission-objects';
import {
  avoiding,
  budget,
  container,
  daemonSet,
  deployment,
  edited,
  job,
  masters,
  node,
  nodes,
  OPENSHIFT,
  object,
  poolObject,
  requesting,
  roles,
  rolling,
  spreading,
  term,
  times,
  ZONE,
} from '../../support/objects';
import { CHECKOUT, parseYaml } from '../../support/project';
import { HANG_CASES, IGNORED, LOOP_CASES } from '../../support/sync-cases';
import { ACCEPTED, REFUSED } from '../../support/validity-cases';

const annotated = (target, key, value) => edited(target, 'metadata.annotations', { [`cdk8s-fleet/${key}`]: value });

/** What the rules about admission, references and syncs read. */
const REFERRING = [
  [
    namespace(enforcing('restricted', 'v1.30'), { 'openshift.io/sa.scc.uid-range': '1000/10' }),
    object('security.openshift.io/v1', 'SecurityContextConstraints', 'own', {
      groups: ['system:authenticated'],
      volumes: ['nfs'],
      allowedCapabilities: ['A'],
      seccompProfiles: ['b'],
      runAsUser: { type: 'MustRunAs', uid: 1 },
      fsGroup: { type: 'MustRunAs', ranges: [{ min: 1, max: 2 }] },
    }),
    binding('Role', 'reader'),
    rbac('Role', 'reader', { rules: [{ verbs: ['use'], apiGroups: ['*'], resources: ['*'], resourceNames: ['a'] }] }),
    deployment('web', 1, {
      ...mounting('data'),
      securityContext: { runAsUser: 5, fsGroup: 5, supplementalGroups: [1] },
      ...container({ securityContext: { capabilities: { add: ['B'] } } }),
    }),
  ],
  [
    quota(
      { cpu: '1', pods: '1' },
      {
        scopes: ['NotBestEffort'],
        scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'NotIn', values: ['a'] }] },
      },
    ),
    limitRange([{ type: 'Container', min: { cpu: '1m' }, max: { cpu: '1' }, maxLimitRequestRatio: { cpu: '2' } }]),
    podWebhook({ objectSelector: { matchLabels: { app: 'web' } } }),
    service('guard', { app: 'web' }, [{ port: 80, targetPort: 'http' }]),
    object('route.openshift.io/v1', 'Route', 'web', { spec: { to: { name: 'guard' }, port: { targetPort: 1 } } }),
    deployment('web', 1, requesting('1')),
  ],
  HANG_CASES['first-consumer'](false, 'disk'),
  [
    ...LOOP_CASES.replicas(false),
    object('argoproj.io/v1alpha1', 'Application', 'app', { spec: { ignoreDifferences: IGNORED } }),
  ],
];

describe('invalid-object', () => {
  const found = finder('invalid-object');
  test.each(Object.entries(REFUSED))('refuses %s', (_, each) =>
    expect(found([each])).toContainEqual(expect.stringMatching(/^error/)),
  );
  test.each(Object.entries(ACCEPTED))('accepts %s', (_, each) => expect(found([each])).toEqual([]));

  test('a field that may be newer than the schemas is a warning, unless the cluster is known to be older', () => {
    const novel = [deployment('web', 1, { quantumAffinity: true })];
    expect(found(novel)).toEqual(one(/^warning/));
    expect(found(novel, { cluster: { ...OPENSHIFT, kubernetesVersion: '1.40' } })).toEqual(one(/^warning/));
    expect(found(novel, { cluster: OPENSHIFT })).toEqual(one(/^error/));
    expect(found([deployment('web', 1, { toleration: [] })])).toEqual(one(/^error.*Did you mean tolerations/));
  });

  test("a custom resource is held to its CRD's schema", () => {
    const spec = {
      type: 'object',
      required: ['size', 'mode'],
      properties: {
        size: { type: 'integer', minimum: 1 },
        mode: { type: 'string', enum: ['a'], default: 'a' },
        port: { 'x-kubernetes-int-or-string': true },
        free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
      },
    };
    const crd = edited(
      minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Namespaced']),
      'spec.versions.0.schema.openAPIV3Schema',
      { type: 'object', properties: { spec } },
    );
    const widget = (fields, version = 'v1') =>
      found([crd, object(`example.com/${version}`, 'Widget', 'one', { spec: fields })]);
    expect(widget({ size: 1, port: 'http', free: { any: 1 }, mode: null })).toEqual([]);
    expect([{}, { size: 0 }, { size: 1, mode: 'b' }, { size: 1, sise: 1 }].flatMap((fields) => widget(fields))).toEqual(
      [/size is required/, /size is 0/, /one of a/, /sise is not a known/].flatMap(one),
    );
    expect(widget({ size: 1 }, 'v2')).toEqual(one(/serves v1/));
  });

  test("never shows a Secret's value", () => {
    expect(
      JSON.stringify(check([object('v1', 'Secret', 'a', { data: { a: 'hunter two!' }, stringData: { b: 123456 } })])),
    ).not.toMatch(/hunter|123456/);
  });

  test('no wrong value anywhere makes a rule throw', () => {
    const sound = [
      'reports/pool-custom-overlap',
      'reports/operand-inherits',
      'reports/console-hard',
      'reports/autoscaler-false-dropped',
    ].map((name) => parseYaml(readFileSync(`${CHECKOUT}/test/fixtures/${name}.yaml`, 'utf8')));
    sound.push(...REFERRING);
    const pathsIn = (value, path = []) =>
      value && typeof value === 'object'
        ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
        : [];
    for (const objects of sound) {
      for (const path of pathsIn(objects).filter(({ length }) => length > 1)) {
        for (const wrong of [null, 7, 'text', [], [null], {}]) {
          const copy = structuredClone(objects);
          path.slice(0, -1).reduce((holder, key) => holder[key], copy)[path.at(-1)] = wrong;
          expect(() => check(copy), `${path.join('.')} = ${JSON.stringify(wrong)}`).not.toThrow();
        }
      }
    }
  });
});

describe('wrong-pool', () => {
  const found = finder('wrong-pool');
  const pools = ['master', 'worker', 'worker-cnf'].map((name) => rolePool(name));
  const plain = annotated(daemonSet('rte', { nodeSelector: roles('worker') }), 'pool', 'worker');

  test('names a stray node, and one that is missed', () => {
    const all = [
      node('ok', roles('worker')),
      node('cnf', roles('worker', 'worker-cnf')),
      node('tainted', roles('worker'), { taints: [{ key: 'a', effect: 'NoSchedule' }] }),
    ];
    expect(found([all, pools.map(poolObject), plain]).sort()).toEqual(
      [/^error: It misses tainted.*taint a/, /^error: It reaches.*cnf \(worker-cnf\)/].flatMap(one),
    );
  });

  test('finds a counterexample from the declared pools alone', () => {
    expect(found([plain], { cluster: { ...OPENSHIFT, pools } })).toEqual(one(/^error: It would reach a node labelled/));
  });

  test('reports a pool that was not declared', () => {
    expect(found([nodes(1), pools.map(poolObject)], { cluster: { ...OPENSHIFT, pools: pools.slice(0, 2) } })).toEqual(
      one(/^error.*worker-cnf, which is not declared/),
    );
  });

  test('is unknown when the pools are missing', () => {
    expect(found([nodes(1), plain])).toEqual(one(/^unknown/));
  });

  test('knows that the NUMA operator drops matchExpressions', () => {
    const pool = edited(
      poolObject({ name: 'fast', nodeSelector: { matchExpressions: [{ key: 'fast', operator: 'Exists' }] } }),
      'metadata.labels',
      { numa: 'yes' },
    );
    const operator = object(
      'nodetopology.openshift.io/v1',
      'NUMAResourcesOperator',
      'numaresourcesoperator',
      { spec: { nodeGroups: [{ machineConfigPoolSelector: { matchLabels: { numa: 'yes' } } }] } },
      {},
    );
    expect(found([node('a', { fast: '' }), node('b'), pool, operator])).toEqual(one(/^error.*b \(no pool\)/));
  });
});

describe('replicas-can-share-node', () => {
  const found = finder('replicas-can-share-node');
  test('is an error where a construct promised otherwise, and names a selector that misses', () => {
    expect(found([nodes(2), deployment('web', 2, avoiding(term('other')))])).toEqual(
      one(/^warning.*misses the pod's own labels/),
    );
    expect(found([annotated(deployment('web', 2), 'spread', 'kubernetes.io/hostname')])).toEqual(one(/^error/));
  });

  test('accepts whatever really keeps replicas apart', () => {
    const pods = [
      avoiding(term('web')),
      spreading(term('web')),
      requesting(5),
      container({ ports: [{ containerPort: 80, hostPort: 80 }] }),
    ];
    expect(pods.flatMap((pod) => found([nodes(3), deployment('web', 3, pod)]))).toEqual([]);
  });

  test('sees through a spread with too few nodes, and a zone rule on nodes with no zone', () => {
    expect(found([nodes(2), deployment('web', 3, spreading(term('web')))])).toEqual(one(/topology spread/));
    expect(found([nodes(2), deployment('web', 2, avoiding(term('web', ZONE)))])).toEqual(one(/n0 lacks the label/));
  });
});

describe('unschedulable and rollout-deadlock', () => {
  const found = finder('unschedulable');
  test('workloads that fit alone but not together are an error', () => {
    expect(found([nodes(1), deployment('a', 1, requesting(5)), deployment('b', 1, requesting(5))])).toEqual(
      times(2, () => expect.stringMatching(/^error.*not room for both/)),
    );
    expect(found([nodes(100), times(30, (index) => deployment(`w${index}`, 30, requesting(1)))])[0]).toMatch(
      /^error.*more cpu/,
    );
  });

  test("a Job's pods may take turns", () => {
    expect(found([nodes(1), job('a', requesting(5), { parallelism: 3 })])).toEqual(one(/^warning/));
  });

  test('the declared topology is enough, and what it cannot prove is said once', () => {
    const onMasters = (name, replicas, spec = {}) =>
      deployment(name, replicas, { nodeSelector: roles('master'), ...avoiding(term(name)) }, spec);
    const findings = check([onMasters('many', 3), onMasters('stuck', 2), onMasters('fine', 2, rolling(0, 1))], {
      cluster: { ...OPENSHIFT, topology: 'DualReplica' },
    });
    expect(findings.map(({ rule, object: name }) => `${rule} ${name}`)).toEqual([
      'rollout-deadlock Deployment/demo/stuck',
      'unschedulable Deployment/demo/many',
      'no-inventory undefined',
    ]);
  });

  test('gives the reason and an example node', () => {
    expect(check([...masters(3), deployment('a', 1)])).toMatchObject([
      {
        node: 'm0',
        message: expect.stringContaining('taint node-role.kubernetes.io/master:NoSchedule is not tolerated (3 nodes)'),
      },
    ]);
  });
});

describe('drain-blocked', () => {
  const found = finder('drain-blocked');
  test.each([
    [{}, 1],
    [{ maxUnavailable: 0 }, 1],
    [{ maxUnavailable: '1%' }, 0],
    [{ minAvailable: '67%' }, 1],
    [{ minAvailable: '66%' }, 0],
    [{ minAvailable: 3 }, 1],
  ])('%o on three replicas', (spec, count) =>
    expect(found([deployment('web', 3), budget('web', 'web', spec)])).toHaveLength(count),
  );

  test('two budgets on one pod', () => {
    expect(
      found([
        deployment('web', 3),
        budget('a', 'web', { maxUnavailable: 1 }),
        budget('b', 'web', { maxUnavailable: 1 }),
      ]),
    ).toEqual(one(/^error: Budgets a and b/));
  });

  test('replicas come from the autoscaler where there is one', () => {
    const scaler = (minReplicas) =>
      object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
        spec: { scaleTargetRef: { kind: 'Deployment', name: 'web' }, minReplicas, maxReplicas: 5 },
      });
    expect(
      [2, 1].map((min) =>
        found([deployment('web', undefined), scaler(min), budget('web', 'web', { minAvailable: 1 })]),
      ),
    ).toEqual([[], one(/^warning/)]);
  });
});

describe('autoscaler-args', () => {
  const autoscaler = (args, tag = 'v1.31.0') =>
    deployment(
      'ca',
      1,
      container({
        image: `registry.k8s.io/autoscaling/cluster-autoscaler:${tag}`,
        command: ['./cluster-autoscaler'],
        args,
      }),
    );
  const found = (args, ...rest) => finder('autoscaler-args')([autoscaler(args), ...rest]);

  test.each([
    [['--scale-down-enabled="false"'], /without quotes/],
    [['--scale-down-enabled false'], /not a flag/],
    [['-scale-down-enabled=false'], /two dashes/],
    [['--expander=random', '--expander=priority'], /only the last counts/],
    [['--max_nodes_total=1', '--max-nodes-total=2'], /only the last counts/],
    [['--expander=random,priority'], /must come last/],
    [['--scan-interval=1d'], /duration/],
    [['--cores-total=8:4'], /min must not exceed max/],
    [['--salvo-scale-up'], /needs autoscaler 1.36/],
    [['--skip-nodes-with-local-storge=false'], /Did you mean --skip-nodes-with-local-storage/],
    [['--balancing-label=a', '--balancing-ignore-label=b'], /cannot be combined/],
  ])('%o', (args, pattern) => expect(found(args)).toEqual(one(new RegExp(`^error.*${pattern.source}`))));

  test('accepts what pflag does', () => {
    expect(
      found([
        '--v',
        '4',
        '--logtostderr',
        '--nodes=1:2:a',
        '--nodes=0:3:b',
        '--max-nodes-total=$(MAX)',
        '--expendable-pods-priority-cutoff',
        '-10',
        '--scale-down-enabled=F',
      ]),
    ).toEqual([]);
  });

  test('compares meanings with the resource', () => {
    const resource = object(
      'autoscaling.openshift.io/v1',
      'ClusterAutoscaler',
      'default',
      { spec: { expanders: ['LeastWaste'], scaleDown: { enabled: true, unneededTime: '1h' } } },
      {},
    );
    const sound = ['--expander=least-waste', '--scale-down-enabled', '--scale-down-unneeded-time=60m', '--v=1'];
    expect(found(sound, resource)).toEqual([]);
    expect(found([...sound.slice(1), '--expander=random'], resource)).toEqual(
      one(/sets expanders to least-waste, but --expander is random/),
    );
  });
});

test('cpu-leak needs whole CPUs, an affected kubelet and no agent', () => {
  const found = finder('cpu-leak');
  const pinned = (cpu) => deployment('dpdk', 1, container({ resources: { limits: { cpu, memory: '1Gi' } } }));
  expect(found([nodes(1), pinned(2)])).toEqual(one(/^warning/));
  expect(found([nodes(1), pinned('1500m')])).toEqual([]);
  expect(found([nodes(1, {}, { kubeletVersion: 'v1.32.0' }), pinned(2)])).toEqual([]);
  expect(
    ['active', 'dry-run'].map(
      (mode) => found([nodes(1), pinned(2), annotated(daemonSet('agent'), 'cpu-reclaimer', mode)]).length,
    ),
  ).toEqual([0, 1]);
});

test('duplicate-object goes by group, kind, namespace and name', () => {
  const found = finder('duplicate-object');
  const role = (namespace) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'a', {}, { namespace });
  expect(found([role('a'), role('b')])).toHaveLength(1);
  expect(
    found([object('v1', 'ConfigMap', 'a', {}, {}), object('v1', 'ConfigMap', 'a', {}, { namespace: 'default' })]),
  ).toHaveLength(1);
  expect(found([object('a.example.com/v1', 'Thing', 'a'), object('b.example.com/v1', 'Thing', 'a')])).toEqual([]);
});

test("users' rules run, and waivers need a finding", () => {
  const rule = {
    id: 'team',
    remedy: 'Ask.',
    check: ({ workloads }) =>
      workloads.map(({ object: each }) => ({ severity: 'error', object: each, message: 'No.' })),
  };
  const waivers = [
    { rule: 'team', object: 'Deployment/demo/a*', reason: 'agreed' },
    { rule: 'team', object: 'Deployment/demo/gone', reason: 'old' },
  ];
  const findings = check([...nodes(1), deployment('api', 1), deployment('web', 1)], { rules: [rule], waivers });
  expect(findings.map((each) => `${each.rule} ${each.object}`)).toEqual([
    'team Deployment/demo/web',
    'unused-waiver Deployment/demo/gone',
  ]);
});
