import { readFileSync } from 'node:fs';
import { Console, check, rolePool, survive } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { dumpOf, loadedCluster } from '../../support/loaded-cluster';
import {
  avoiding,
  budget,
  claiming,
  daemonSet,
  deployment,
  edited,
  HOSTNAME,
  LOCAL,
  MASTER_TAINT,
  node,
  nodes,
  OPENSHIFT,
  object,
  POD,
  podsOf,
  poolObject,
  priorityClass,
  rendered,
  requesting,
  roles,
  rolling,
  spreading,
  statefulSet,
  storageClass,
  term,
  times,
  ZONAL,
  ZONE,
} from '../../support/objects';
import { parseYaml } from '../../support/project';

const zoned = (count, labels = {}, spec = {}) =>
  times(count, (index) => node(`n${index}`, { [ZONE]: `z${index % 3}`, ...labels }, spec));
const range = ({ min, max }) => (min === max ? `${min}` : `${min}-${max}`);
const lose = (objects, ...names) =>
  survive(objects.flat(), { lose: names }).workloads.map(
    ({ name, keeps, recovers }) => `${name} keeps ${range(keeps)}, recovers ${range(recovers)}`,
  );
const drain = (objects, ...names) => survive(objects.flat(), { drain: names }).drain;
const broken = (objects, scenario, options = {}) =>
  check(objects.flat(), { survives: [scenario], ...options }).filter(({ rule }) => rule === 'not-survived');
const apart = (name, replicas, pod = {}) =>
  deployment(name, replicas, { ...avoiding(term(name)), ...pod }, rolling(0, 1));
const ONE = { maxUnavailable: 1 };

describe('a loss', () => {
  test('leaves 8 of 10 pods on a full cluster, whose upgrade blocks, and one more node cures both', () => {
    const objects = parseYaml(readFileSync(`${__dirname}/../../fixtures/reports/drain-has-no-room.yaml`, 'utf8'));
    expect([lose(objects, 'w0'), drain(objects, 'w0', 'w1', 'w2')]).toEqual([['api keeps 6-8, recovers 8'], 'blocks']);
    expect([...broken(objects, 'node'), ...broken(objects, 'upgrade')]).toMatchObject([
      {
        message: expect.stringContaining('8 of 10 pods: no node has room for 1 cpu'),
        remedy: 'Add 1 node like w0 in zone a.',
      },
      {
        message: expect.stringMatching(/hangs on node w0.*PodDisruptionBudget\/demo\/api/),
        remedy: 'Add 1 node like w0 in zone a.',
      },
    ]);
  });

  test('a lost zone still counts in a spread, unless that honours taints', () => {
    const spread = (rest) => [zoned(3), deployment('x', 3, spreading(term('x', ZONE, rest)))];
    expect([{}, { nodeTaintsPolicy: 'Honor' }].flatMap((rest) => lose(spread(rest), 'n0'))).toEqual([
      'x keeps 2, recovers 2',
      'x keeps 2, recovers 3',
    ]);
    expect(broken(spread({}), 'zone')[0].remedy).toContain('nodeTaintsPolicy: Honor');
  });

  test('a volume stays behind, and an ordered StatefulSet waits for its first pod', () => {
    const database = (provisioner) => [
      zoned(6),
      storageClass('a', provisioner),
      statefulSet('db', 3, avoiding(term('db', ZONE)), claiming('a')),
    ];
    expect(
      [lose(database(ZONAL), 'n0'), lose(database(ZONAL), 'n0', 'n3'), lose(database(LOCAL), 'n0')].flat(),
    ).toEqual(['db keeps 2-3, recovers 3', 'db keeps 2, recovers 2', 'db keeps 2-3, recovers 2-3']);
    const waiting = (podManagementPolicy) => {
      const each = statefulSet('db', 2, {}, { ...claiming('a'), podManagementPolicy });
      return lose([zoned(4), storageClass('a', ZONAL), each, podsOf(each, ['n1', 'n0'])], 'n0', 'n1');
    };
    expect(['OrderedReady', 'Parallel'].flatMap(waiting)).toEqual(['db keeps 0, recovers 0', 'db keeps 0, recovers 1']);
  });

  test('a higher priority takes the place of a pod that the loss had spared', () => {
    const objects = [
      nodes(2),
      priorityClass('high', 10),
      deployment('high', 1, { ...requesting(5), priorityClassName: 'high' }),
      deployment('low', 1, requesting(5)),
    ];
    expect(lose(objects, 'n0')).toEqual(['high keeps 0-1, recovers 1', 'low keeps 0-1, recovers 0']);
  });

  test('a pod that tolerates everything can be sent to the lost node, and a bare one is not replaced', () => {
    const bare = object('v1', 'Pod', 'bare', { spec: { ...POD, nodeName: 'n0' } });
    expect(lose([nodes(2), deployment('x', 1, { tolerations: [{ operator: 'Exists' }] }), bare], 'n0')).toEqual([
      'x keeps 0-1, recovers 0-1',
      'bare keeps 0, recovers 0',
    ]);
  });

  test('a DaemonSet wants only the nodes that are left', () => {
    expect(survive([...nodes(3), daemonSet('x')], { lose: ['n0'] }).workloads).toEqual([
      {
        kind: 'DaemonSet',
        namespace: 'demo',
        name: 'x',
        wanted: 2,
        keeps: { min: 2, max: 2 },
        recovers: { min: 2, max: 2 },
      },
    ]);
  });

  test('what is not modelled is never said to recover', () => {
    const objects = [nodes(3), statefulSet('db', 2, avoiding(term('db')), claiming('absent'))];
    expect(lose(objects, 'n0')).toEqual(['db keeps 1-2, recovers 1-2']);
    expect(broken(objects, 'node')).toMatchObject([
      { severity: 'unknown', message: expect.stringContaining('StorageClass absent') },
    ]);
  });

  test('nor is what is malformed', () => {
    const objects = [nodes(2), deployment('x', 2, { tolerations: 'all' })];
    expect([lose(objects, 'n0'), drain(objects, 'n0')]).toEqual([['x keeps 0-2, recovers 0-2'], 'unknown']);
  });

  test("a hook's pod is not judged", () => {
    const hook = (phase) =>
      object('v1', 'Pod', phase, { spec: POD }, { namespace: 'demo', annotations: { 'helm.sh/hook': phase } });
    expect(lose([nodes(2), hook('test'), hook('pre-install')], 'n0')).toEqual([]);
  });

  test.each([
    [{ lose: ['n9'] }, 'There is no node "n9". The nodes are n0'],
    [{ lose: 'n0' }, 'must be { lose: [node names] }'],
    [{ lose: [], drain: [] }, 'must be { lose: [node names] }'],
    [undefined, 'The event is undefined'],
  ])('%j is refused', (event, message) => {
    expect(() => survive(nodes(1), event)).toThrow(message);
  });
});

describe('a dump with Pods', () => {
  const web = deployment('web', 2, requesting(3));
  const filler = deployment('filler', 1, requesting(6));
  const cluster = (...places) => [nodes(2), web, budget('web', 'web', ONE), podsOf(web, places)];

  test('starts from where they are', () => {
    expect(
      [lose(cluster('n0', 'n0'), 'n0'), lose(cluster('n0', 'n1'), 'n0'), lose(cluster('n0', 'n0'), 'n1')].flat(),
    ).toEqual(['web keeps 0, recovers 2', 'web keeps 1, recovers 2', 'web keeps 2, recovers 2']);
  });

  test('tells whether a node can be drained now, also when it holds no workloads', () => {
    const full = [cluster('n0', 'n0'), podsOf(filler, ['n1'])].flat(2);
    for (const objects of [full, full.filter(({ kind }) => kind !== 'Deployment')])
      expect([drain(objects, 'n0'), drain(objects, 'n1')]).toEqual(['blocks', 'completes']);
  });

  test('a pod that is not ready uses up the budget', () => {
    const [ready, crashing] = podsOf(web, ['n0', 'n1']);
    const objects = [
      nodes(2),
      web,
      budget('web', 'web', ONE),
      ready,
      edited(crashing, 'status.conditions', [{ type: 'Ready', status: 'False' }]),
    ];
    expect([drain(objects, 'n0'), drain(objects, 'n1')]).toEqual(['blocks', 'completes']);
  });

  test("a DaemonSet's pending pod can take the room that an evicted pod would come back to", () => {
    const agent = daemonSet('agent', requesting(4));
    const large = apart('large', 2, requesting(6));
    const waiting = podsOf(agent, [undefined, undefined]).map((pod, index) =>
      edited(pod, 'spec.nodeSelector', { [HOSTNAME]: `n${index}` }),
    );
    const objects = [nodes(2), large, budget('large', 'large', ONE), podsOf(large, ['n0', 'n1'])];
    expect([[], waiting, [agent, ...waiting]].map((more) => drain([...objects, more], 'n0', 'n1'))).toEqual([
      'completes',
      'depends',
      'depends',
    ]);
  });

  test('counts a sidecar that was added to the pods', () => {
    const injected = podsOf(deployment('web', 2, requesting(5)), ['n0', 'n1']);
    expect(lose([nodes(2), web, injected], 'n0')).toEqual(['web keeps 1, recovers 1']);
  });

  test("OpenShift's guard pods come back with their node, and mirror pods are not evicted", () => {
    const metadata = { namespace: 'openshift-etcd', labels: { app: 'guard' } };
    const guards = times(3, (index) =>
      object('v1', 'Pod', `guard-${index}`, { spec: { ...POD, nodeName: `n${index}` } }, metadata),
    );
    const owner = { apiVersion: 'v1', kind: 'Node', name: 'n0', uid: '1', controller: true };
    const mirror = object(
      'v1',
      'Pod',
      'etcd-n0',
      { spec: { ...POD, nodeName: 'n0' } },
      { namespace: 'demo', labels: { app: 'etcd' }, ownerReferences: [owner] },
    );
    const objects = [
      nodes(3),
      guards,
      edited(budget('guard', 'guard', { minAvailable: 2 }), 'metadata.namespace', 'openshift-etcd'),
      mirror,
      budget('etcd', 'etcd', { minAvailable: 1 }),
    ];
    expect([broken(objects, 'upgrade'), broken(objects, 'node')]).toEqual([[], []]);
  });

  test('is decided for every node of a cluster that is two thirds full', () => {
    const objects = dumpOf(loadedCluster({ workers: 30, workloads: 300, load: 0.67 }));
    expect(broken(objects, 'node')).toEqual([]);
    for (const name of ['w0', 'w7', 'w29']) expect(drain(objects, name)).toBe('completes');
  });
});

describe('an upgrade', () => {
  test("drains as many nodes at once as the pool's maxUnavailable", () => {
    const objects = (maxUnavailable) => [
      nodes(3, roles('worker')),
      edited(poolObject(rolePool('worker')), 'spec.maxUnavailable', maxUnavailable),
      deployment('x', 6, requesting(2.5), rolling(0, 1)),
      budget('x', 'x', ONE),
    ];
    expect([1, '50%', 2].map((each) => broken(objects(each), 'upgrade').length)).toEqual([0, 0, 1]);
    const declared = { cluster: { ...OPENSHIFT, pools: [rolePool('worker', { maxUnavailable: 2 })] } };
    expect(broken(objects(undefined), 'upgrade', declared)).toHaveLength(1);
  });

  test('one pod to a node gets through, though it has nowhere else to go', () => {
    expect(drain([nodes(200), apart('x', 200), budget('x', 'x', ONE)], ...times(200, (index) => `n${index}`))).toBe(
      'completes',
    );
  });

  test.each([
    [[budget('x', 'x', { minAvailable: 2 })], 'never allows an eviction'],
    [[budget('a', 'x', ONE), budget('b', 'x', ONE)], 'budgets a and b both cover its pods'],
  ])('hangs on a budget that allows nothing, and on two (%#)', (budgets, cause) => {
    expect(broken([nodes(3), apart('x', 2), budgets], 'upgrade')).toMatchObject([
      { object: 'Deployment/demo/x', message: expect.stringContaining(cause) },
    ]);
  });

  test('a budget over bare pods works only with a number as minAvailable', () => {
    const pods = times(2, (index) =>
      object(
        'v1',
        'Pod',
        `p${index}`,
        { spec: { ...POD, nodeName: `n${index}` } },
        { namespace: 'demo', labels: { app: 'x' } },
      ),
    );
    expect([ONE, { minAvailable: 1 }].map((limit) => drain([nodes(2), pods, budget('x', 'x', limit)], 'n0'))).toEqual([
      'blocks',
      'completes',
    ]);
  });

  test('can hang if two pods with local volumes share a node', () => {
    const objects = [
      nodes(3),
      storageClass('a', LOCAL),
      statefulSet('db', 2, {}, claiming('a')),
      budget('db', 'db', ONE),
    ];
    expect([drain(objects, 'n0', 'n1', 'n2'), broken(objects, 'upgrade')[0].remedy]).toEqual([
      'depends',
      expect.stringContaining('anti-affinity'),
    ]);
  });
});

describe('the promise', () => {
  const masters = zoned(3, roles('master'), { taints: [MASTER_TAINT] });

  test('our console, two replicas on three masters, keeps all three', () => {
    const objects = rendered((chart) => new Console(chart, 'console', { cluster: OPENSHIFT, host: 'a.example.com' }));
    expect(['node', 'zone', 'upgrade'].flatMap((scenario) => broken([masters, objects], scenario))).toEqual([]);
    expect(broken([masters.slice(1), objects], 'node')).toMatchObject(
      times(2, () => ({ severity: 'error', remedy: expect.stringContaining('Add 1 node like n1') })),
    );
  });

  test('one pod may restart elsewhere, but several may not all stop', () => {
    expect(
      [deployment('x', 1), deployment('x', 2), apart('x', 2)].map((each) =>
        broken([nodes(3), each], 'node').map(({ message }) => message),
      ),
    ).toEqual([[], ['The loss of node n0 or one like it can stop all 2 of its pods at once.'], []]);
  });

  test('the cure names the zone that needs a node', () => {
    const objects = [
      zoned(5),
      storageClass('a', ZONAL),
      statefulSet('db', 1, { nodeSelector: { [ZONE]: 'z2' } }, claiming('a')),
    ];
    expect(broken(objects, 'node')[0].remedy).toBe('Add 1 node like n2 in zone z2.');
  });

  test('a million pods are refused at once', () => {
    const objects = [...nodes(2), deployment('x', 1_000_000)];
    expect(broken(objects, 'node')).toMatchObject([
      { severity: 'unknown', message: expect.stringContaining('at most 200000') },
    ]);
    expect(() => survive(objects, { lose: ['n0'] })).toThrow('at most 200000');
  });

  test('the cure is the fewest nodes', () => {
    expect(broken([zoned(6), apart('x', 6)], 'zone')[0].remedy).toBe(
      'Add 1 node like n0 in zone z0, 1 node like n1 in zone z1, 1 node like n2 in zone z2.',
    );
  });

  test.each([
    ['no nodes', [], 'unknown'],
    ['nodes without a zone', nodes(3), 'unknown'],
    ['one zone', nodes(3, { [ZONE]: 'a' }), 'error'],
  ])('with %s, a zone is not survived', (_, inventory, severity) => {
    expect(broken([inventory, apart('x', 2)], 'zone')).toMatchObject([{ severity }]);
  });

  test('a large cluster is decided without playing every order', () => {
    const objects = [
      zoned(300),
      times(200, (index) => [apart(`x${index}`, 3, requesting(1)), budget(`x${index}`, `x${index}`, ONE)]).flat(),
    ];
    expect([broken(objects, 'node'), broken(objects, 'upgrade')]).toEqual([[], []]);
    expect(new Set(broken(objects, 'zone').map(({ severity }) => severity))).toEqual(new Set(['error']));
    expect(new Set(lose(objects, 'n5').map((line) => line.replace(/^\S+ /, '')))).toEqual(
      new Set(['keeps 2-3, recovers 3']),
    );
  });
});
