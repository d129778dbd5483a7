import { place } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { Placement } from '../../../src/placement/placement';
import {
  avoiding,
  container,
  daemonSet,
  deployment,
  edited,
  HOSTNAME,
  job,
  joining,
  node,
  nodes,
  object,
  POD,
  requesting,
  requiring,
  rolling,
  spreading,
  term,
  times,
  workload,
  ZONE,
} from '../../support/objects';

const first = (...objects) => place(objects.flat()).workloads[0];
const counts = (...objects) => place(objects.flat()).workloads.map(({ scheduled }) => scheduled);
const zoned = (count, zones) => times(count, (index) => node(`n${index}`, { [ZONE]: `z${index % zones}` }));
const boundPod = (name, nodeName, pod = {}) =>
  object('v1', 'Pod', name, { spec: { ...POD, nodeName, ...pod } }, { namespace: 'demo', labels: { app: name } });
const hostPort = (port, rest = {}) => container({ ports: [{ containerPort: 80, hostPort: port, ...rest }] });

describe('which nodes can take the pod', () => {
  test('every operator, and matchFields', () => {
    const all = [node('a', { cores: '4' }), node('b', { cores: '64' }), node('c', { cores: 'many' }), node('d')];
    const reached = (...terms) => first(all, daemonSet('x', requiring({ nodeSelectorTerms: terms }))).nodes.join('');
    const on = (operator, ...values) => ({ matchExpressions: [{ key: 'cores', operator, values }] });
    expect(
      [on('In', '4'), on('NotIn', '4'), on('Exists'), on('DoesNotExist'), on('Gt', '8'), on('Lt', '8'), {}].map(
        (each) => reached(each),
      ),
    ).toEqual(['a', 'bcd', 'abc', 'd', 'b', 'a', '']);
    expect(reached(on('In', '4'), { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['d'] }] })).toBe(
      'ad',
    );
  });

  test('a cordon stops a Deployment, but not a DaemonSet or a bound pod', () => {
    const placed = place([
      node('a', {}, { unschedulable: true }),
      deployment('x', 1),
      daemonSet('y'),
      boundPod('z', 'a'),
    ]);
    expect(placed.workloads.map(({ nodes }) => nodes)).toEqual([[], ['a'], ['a']]);
  });

  test('an init container counts beside the sidecars before it, and a limit stands for a request', () => {
    const init = (name, cpu, restartPolicy = undefined) => ({
      name,
      image: 'x',
      restartPolicy,
      resources: { limits: { cpu } },
    });
    expect(
      first(nodes(1), deployment('x', 1, { initContainers: [init('a', 3, 'Always'), init('b', 6)] })).scheduled,
    ).toBe(0);
    expect(
      first(nodes(1), deployment('x', 1, { initContainers: [init('b', 6), init('a', 3, 'Always')] })).scheduled,
    ).toBe(1);
  });

  test('an extended resource that the node lacks is zero', () => {
    const all = [node('plain'), node('gpu', {}, { allocatable: { 'nvidia.com/gpu': '2' } })];
    expect(first(all, deployment('x', 3, container({ resources: { limits: { 'nvidia.com/gpu': 1 } } })))).toMatchObject(
      { nodes: ['gpu'], scheduled: 2 },
    );
  });

  test("a RuntimeClass, a project's selector and a LimitRange in the input apply", () => {
    const all = [node('a', { kind: 'kata' }), node('b')];
    const runtime = object(
      'node.k8s.io/v1',
      'RuntimeClass',
      'kata',
      { handler: 'kata', scheduling: { nodeSelector: { kind: 'kata' } } },
      {},
    );
    expect(first(all, runtime, deployment('x', 1, { runtimeClassName: 'kata' }))).toMatchObject({
      nodes: ['a'],
      scheduled: 1,
    });
    expect(
      first(
        all,
        object('v1', 'Namespace', 'demo', {}, { annotations: { 'openshift.io/node-selector': 'kind=kata' } }),
        daemonSet('x'),
      ).nodes,
    ).toEqual(['a']);
    expect(
      first(
        all,
        object('v1', 'LimitRange', 'x', { spec: { limits: [{ type: 'Container', default: { cpu: 5 } }] } }),
        deployment('x', 3),
      ).scheduled,
    ).toBe(2);
  });

  test('Jobs, CronJobs and StatefulSets have their own counts', () => {
    const parallel = job('a', {}, { parallelism: 5, completions: 3 });
    const cron = object('batch/v1', 'CronJob', 'b', {
      spec: { schedule: '@daily', jobTemplate: { spec: parallel.spec } },
    });
    expect(
      counts(nodes(2), parallel, cron, workload('StatefulSet', 'c', avoiding(term('c')), { replicas: 3 })),
    ).toEqual([3, 3, 2]);
  });
});

describe('between workloads', () => {
  test('a bound pod repels, in both directions, and holds its port and its CPUs', () => {
    expect(first(nodes(2), deployment('x', 1, avoiding(term('db'))), boundPod('db', 'n0')).nodes).toEqual(['n1']);
    expect(first(nodes(2), deployment('x', 1), boundPod('db', 'n0', avoiding(term('x')))).nodes).toEqual(['n1']);
    expect(first(nodes(2), deployment('x', 1, hostPort(80)), boundPod('db', 'n0', hostPort(80))).nodes).toEqual(['n1']);
    expect(
      first(nodes(2), deployment('x', 1, hostPort(80)), boundPod('db', 'n0', hostPort(80, { protocol: 'UDP' }))).nodes,
    ).toEqual(['n0', 'n1']);
    expect(first(nodes(2), deployment('x', 1, requesting(4)), boundPod('db', 'n0', requesting(5))).nodes).toEqual([
      'n1',
    ]);
  });

  test('anti-affinity stays within its namespace unless it says otherwise', () => {
    const elsewhere = edited(boundPod('db', 'n0'), 'metadata.namespace', 'other');
    const avoider = (rest) => deployment('x', 1, avoiding(term('db', HOSTNAME, rest)));
    expect(
      [{}, { namespaces: ['other'] }, { namespaceSelector: {} }].map(
        (rest) => first(nodes(1), avoider(rest), elsewhere).scheduled,
      ),
    ).toEqual([1, 0, 0]);
    expect(
      first(nodes(1), avoider({ namespaceSelector: { matchLabels: { team: 'a' } } }), elsewhere).scheduled,
    ).toBeNull();
  });

  test('affinity follows the other workload', () => {
    const pinned = deployment('db', 1, { nodeSelector: { [HOSTNAME]: 'n1' } });
    expect(first(nodes(3), deployment('x', 2, joining(term('db'))), pinned)).toMatchObject({
      nodes: ['n1'],
      scheduled: 2,
    });
    expect(counts(nodes(3), deployment('x', 1, joining(term('y'))), deployment('y', 1, joining(term('x'))))).toEqual([
      0, 0,
    ]);
  });

  test('what depends on order is unknown, and what does not is known', () => {
    expect(counts(nodes(1), deployment('a', 1, requesting(5)), deployment('b', 1, requesting(5)))).toEqual([
      null,
      null,
    ]);
    expect(counts(nodes(2), deployment('a', 1, requesting(5)), deployment('b', 1, requesting(5)))).toEqual([1, 1]);
  });

  test('a critical DaemonSet preempts, so what it leaves is certain', () => {
    expect(
      counts(
        nodes(200),
        deployment('a', 500, requesting(3)),
        daemonSet('b', { ...requesting(3), priorityClassName: 'system-node-critical' }),
      ),
    ).toEqual([200, 200]);
  });

  test.each([
    ['a claim', { volumes: [{ name: 'a', persistentVolumeClaim: { claimName: 'a' } }] }],
    ['another scheduler', { schedulerName: 'topo-aware' }],
    ['a gate', { schedulingGates: [{ name: 'a' }] }],
    ['a RuntimeClass that is not there', { runtimeClassName: 'kata' }],
    ['affinity to a pod that is not there', joining(term('db'))],
    ['a malformed spec', { tolerations: 'all' }],
  ])('%s makes it unknown', (_, pod) => {
    expect(first(nodes(2), deployment('x', 1, pod))).toMatchObject({ scheduled: null, rollout: 'unknown' });
  });

  test('with no nodes, nothing is known', () => {
    expect(first(deployment('x', 1))).toMatchObject({ nodes: [], scheduled: null, rollout: 'unknown' });
  });
});

describe('large clusters are decided without search', () => {
  test.each([
    ['one pod a node', deployment('x', 300, avoiding(term('x')), rolling(1, 0)), 300, 'deadlocks'],
    ['a spare node', deployment('x', 299, avoiding(term('x')), rolling(1, 0)), 299, 'completes'],
    [
      'matchLabelKeys',
      deployment('x', 300, avoiding(term('x', HOSTNAME, { matchLabelKeys: ['pod-template-hash'] })), rolling(1, 0)),
      300,
      'completes',
    ],
    ['one pod a zone', deployment('x', 60, avoiding(term('x', ZONE))), 3, 'deadlocks'],
    ['zone and host spread', deployment('x', 200, spreading(term('x', ZONE), term('x'))), 200, 'completes'],
    ['too few domains', deployment('x', 60, spreading(term('x', ZONE, { minDomains: 4, maxSkew: 2 }))), 6, 'deadlocks'],
  ])('%s', (_, subject, scheduled, rollout) => {
    expect(first(zoned(300, 3), subject)).toMatchObject({ scheduled, rollout });
  });

  test('many workloads that could each fill a node, but not the cluster', () => {
    expect(
      new Set(
        counts(
          nodes(100),
          times(100, (index) => deployment(`w${index}`, 3, requesting(1))),
        ),
      ),
    ).toEqual(new Set([3]));
  });
});

test("a DaemonSet's spread sees only each pod's own node, unless it ignores node affinity", () => {
  const spread = (rest) =>
    first(zoned(4, 1), node('far', { [ZONE]: 'z9' }), daemonSet('x', spreading(term('x', ZONE, rest)))).scheduled;
  expect([{}, { nodeAffinityPolicy: 'Ignore' }, { minDomains: 3 }].map(spread)).toEqual([5, 3, null]);
});

test('a DaemonSet that surges deadlocks on its own host port', () => {
  const surging = { updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } };
  expect([hostPort(80), {}].map((pod) => first(nodes(2), daemonSet('x', pod, surging)).rollout)).toEqual([
    'deadlocks',
    'completes',
  ]);
});

test('reading the outcomes changes nothing that was read before', () => {
  const placement = new Placement([
    ...nodes(2),
    daemonSet('a', { ...requesting(7), nodeName: 'n0' }),
    deployment('b', 1, requesting(2)),
  ]);
  const eligible = () => placement.podSets[1].eligible.map(({ name }) => name);
  expect([eligible(), placement.outcomes[1].nodes.length, eligible()]).toEqual([['n1'], 1, ['n1']]);
});
