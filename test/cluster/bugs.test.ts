import { ApiObject } from 'cdk8s';
import {
  ClusterAutoscaler,
  Console,
  ControlPlaneOperand,
  inheritControlPlane,
  ResourceTopologyExporter,
  rolePool,
} from 'cdk8s-fleet';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { Cluster } from '../harness/cluster';
import { until } from '../harness/until';
import {
  daemonSet,
  deployment,
  edited,
  HOSTNAME,
  KUBERNETES,
  MASTER_TAINT,
  masters,
  node,
  OPENSHIFT,
  object,
  ofKind,
  POD,
  podOf,
  rendered,
  roles,
  term,
  times,
  ZONE,
} from '../support/objects';

let cluster;
let client;
let namespaces = 0;

beforeAll(async () => {
  cluster = await Cluster.start();
  client = cluster.client;
});
afterAll(() => cluster.stop());
afterEach(async () => {
  for (const kind of ['DaemonSet', 'Deployment']) {
    for (const each of await client.list('apps/v1', kind))
      await client.delete({ ...each, apiVersion: 'apps/v1', kind });
  }
  await until('the pods to go', async () => (await client.pods()).length === 0);
  await client.call('DELETE', '/api/v1/nodes');
});

const apply = (objects) =>
  client.kubectl(
    ['apply', '--validate=strict', '-f', '-'],
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }),
  );
const freshName = () => `case-${namespaces++}`;

async function applyIn(namespace, objects) {
  await cluster.addNamespace(namespace);
  const placed = objects.map((each) => edited(each, 'metadata.namespace', namespace));
  await apply(placed);
  return placed;
}

async function nodesOfAll(workloads) {
  const all = [];
  for (const each of workloads) all.push(await cluster.nodesOf(each));
  return all;
}

describe('the exporter (CNF-17300)', () => {
  test.each([
    {
      title: 'a custom pool among the workers',
      nodes: [...masters(3, roles('virtual')), node('w0', roles('worker')), node('w1', roles('worker', 'worker-cnf'))],
      pools: ['worker', 'worker-cnf'],
      plain: [['w0', 'w1'], ['w1']],
      exact: [['w0'], ['w1']],
    },
    {
      title: 'schedulable masters',
      nodes: [
        ...times(3, (index) => node(`m${index}`, roles('master', 'worker', 'virtual'))),
        node('w0', roles('worker')),
      ],
      pools: ['worker', 'master'],
      plain: [
        ['m0', 'm1', 'm2', 'w0'],
        ['m0', 'm1', 'm2'],
      ],
      exact: [['w0'], ['m0', 'm1', 'm2']],
    },
  ])(
    '$title: a plain selector strays and doubles, and ours gives one pod on each pool node',
    async ({ nodes, pools, plain, exact }) => {
      await cluster.addInventory(nodes);
      expect(
        await nodesOfAll(
          await applyIn(
            freshName(),
            pools.map((pool) => daemonSet(pool, { nodeSelector: roles(pool) })),
          ),
        ),
      ).toEqual(plain);

      const facts = { ...OPENSHIFT, pools: [...new Set(['master', ...pools])].map((name) => rolePool(name)) };
      const nodeGroups = pools.map((poolName) => ({ poolName, topologyManagerPolicy: 'none' }));
      const ours = rendered(
        (chart) => new ResourceTopologyExporter(chart, 'rte', { cluster: facts, nodeGroups, namespace: freshName() }),
      );
      await apply(ours);
      expect(await nodesOfAll(ofKind(ours, 'DaemonSet'))).toEqual(exact);
    },
  );
});

describe('the storage operands (OCPBUGS-8691)', () => {
  const NAMES = [
    'aws-ebs-csi-driver-controller',
    'aws-ebs-csi-driver-operator',
    'csi-snapshot-controller',
    'csi-snapshot-webhook',
  ];
  const H = 'hypershift.openshift.io';

  /** Two are built by the construct, and two are plain Deployments that inherit afterwards. */
  function operands(namespace, spec) {
    const controlPlane = object(`${H}/v1beta1`, 'HostedControlPlane', 'blue', { spec }, { namespace });
    const options = { allowOperatorOwnedNames: true };
    return rendered((chart) => {
      for (const name of NAMES.slice(0, 2))
        new ControlPlaneOperand(chart, name, { name, controlPlane, pod: POD, ...options });
      for (const name of NAMES.slice(2))
        inheritControlPlane(
          new ApiObject(chart, name, edited(deployment(name, 1), 'metadata.namespace', namespace)),
          controlPlane,
          options,
        );
    });
  }

  test('follow the pin, then prefer their own node, and tolerate its taints; plain ones do none of it', async () => {
    const namespace = 'clusters-blue';
    const dedicated = { key: `${H}/control-plane`, value: 'true', effect: 'NoSchedule' };
    await cluster.addInventory([
      object('scheduling.k8s.io/v1', 'PriorityClass', 'hypershift-control-plane', { value: 100_000_000 }, {}),
      node('general'),
      node('pinned', {}, { taints: [{ key: 'example.com/own', effect: 'NoSchedule' }] }),
      node('shared', { [`${H}/control-plane`]: 'true' }, { taints: [dedicated] }),
      node(
        'blue',
        { [`${H}/control-plane`]: 'true', [`${H}/cluster`]: namespace },
        { taints: [dedicated, { key: `${H}/cluster`, value: namespace, effect: 'NoSchedule' }] },
      ),
    ]);
    const plain = await applyIn(
      freshName(),
      NAMES.map((name) => deployment(name, 1)),
    );
    expect(await nodesOfAll(plain)).toEqual(times(4, () => ['general']));

    const pinned = await applyIn(
      namespace,
      operands(namespace, {
        nodeSelector: { [HOSTNAME]: 'pinned' },
        tolerations: [{ key: 'example.com/own', operator: 'Exists' }],
      }),
    );
    expect(await nodesOfAll(ofKind(pinned, 'Deployment'))).toEqual(times(4, () => ['pinned']));
    expect((await client.pods(namespace)).map(({ spec }) => spec.priority)).toEqual(times(4, () => 100_000_000));

    await apply(operands(namespace, {}));
    expect(await nodesOfAll(ofKind(pinned, 'Deployment'))).toEqual(times(4, () => ['blue']));
  });
});

describe('the console (Bugzilla 1975379)', () => {
  async function install(topology) {
    const objects = rendered(
      (chart) =>
        new Console(chart, 'console', {
          cluster: { ...OPENSHIFT, topology },
          host: 'console.example.com',
          namespace: freshName(),
        }),
    );
    await apply(objects);
    return ofKind(objects, 'Deployment');
  }

  test('soft replicas share the one schedulable master, and ours do not', async () => {
    await cluster.addInventory(masters(3).map((master, index) => edited(master, 'spec.unschedulable', index > 0)));
    const affinity = {
      podAntiAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term('soft') }],
      },
    };
    const soft = await applyIn(freshName(), [
      deployment('soft', 2, {
        nodeSelector: roles('master'),
        tolerations: [{ key: MASTER_TAINT.key, operator: 'Exists' }],
        affinity,
      }),
    ]);
    expect(await nodesOfAll(soft)).toEqual([['m0', 'm0']]);
    expect(await nodesOfAll(await install('HighlyAvailable'))).toEqual([
      ['m0', null],
      ['m0', null],
    ]);
  });

  test.each([
    ['two masters', 'DualReplica', masters(2)],
    [
      'three masters in three zones',
      'HighlyAvailable',
      masters(3).map((master, index) => ({
        ...master,
        metadata: { ...master.metadata, labels: { ...master.metadata.labels, [ZONE]: `z${index}` } },
      })),
    ],
    ['three masters in one zone', 'HighlyAvailable', masters(3, { [ZONE]: 'nova' })],
  ])('on %s, ours stay apart, roll and allow an eviction', async (_, topology, nodes) => {
    await cluster.addInventory([...nodes, node('w0', roles('worker'))]);
    for (const each of await install(topology)) {
      const expectApart = async () =>
        expect([...new Set(await cluster.nodesOf(each))]).toEqual([
          expect.stringMatching(/^m/),
          expect.stringMatching(/^m/),
        ]);
      await expectApart();
      expect(await cluster.roll(each)).toBe('completes');
      await expectApart();

      const { name, namespace } = each.metadata;
      await until(
        'the budget',
        async () =>
          (await client.get(object('policy/v1', 'PodDisruptionBudget', name, {}, { namespace }))).status
            .disruptionsAllowed === 1,
      );
      const [{ metadata }] = await client.pods(namespace, each.spec.selector.matchLabels);
      const eviction = await client.send(
        'POST',
        `/api/v1/namespaces/${namespace}/pods/${metadata.name}/eviction`,
        object('policy/v1', 'Eviction', metadata.name, {}, { namespace }),
      );
      expect(eviction.status).toBe(201);
    }
  });
});

describe('the autoscaler (Bugzilla 1854907)', () => {
  test('false, true and unset reach the live Deployment and resource as written', async () => {
    for (const value of [false, true, undefined]) {
      const options = {
        skipNodesWithLocalStorage: value,
        balanceSimilarNodeGroups: value,
        ignoreDaemonsetsUtilization: value,
      };
      const objects = rendered((chart) => {
        new ClusterAutoscaler(chart, 'own', {
          cluster: KUBERNETES,
          options: { ...options, cloudProvider: 'clusterapi' },
        });
        new ClusterAutoscaler(chart, 'openshift', { cluster: OPENSHIFT, options });
      });
      await apply(objects);
      const [live, { spec }] = await Promise.all(
        ['Deployment', 'ClusterAutoscaler'].map((kind) => client.get(ofKind(objects, kind)[0])),
      );
      const flags = ['balance-similar-node-groups', 'ignore-daemonsets-utilization', 'skip-nodes-with-local-storage'];
      expect(podOf(live).containers[0].args.filter((arg) => flags.some((flag) => arg.includes(flag)))).toEqual(
        value === undefined ? [] : flags.map((flag) => `--${flag}=${value}`),
      );
      expect(Object.keys(options).map((field) => spec[field])).toEqual([value, value, value]);
    }
  });
});
