import { place } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import {
  avoiding,
  claim,
  container,
  daemonSet,
  deployment,
  HOSTNAME,
  joining,
  LOCAL,
  mounting,
  node,
  nodes,
  requesting,
  rolling,
  storageClass,
  term,
} from '../../support/objects';

const CRITICAL = { priorityClassName: 'system-cluster-critical' };
const placed = (objects, wanted) => place(objects).workloads.find(({ name }) => name === wanted);

test('a workload with a host port does not stand for a like one without', () => {
  const withPort = container({ resources: { requests: { cpu: '4' } }, ports: [{ containerPort: 80, hostPort: 80 }] });
  const workloads = [deployment('port', 2, withPort), deployment('plain', 2, requesting(4))];
  for (const each of [workloads, workloads.toReversed()])
    expect(placed([...nodes(1), ...each], 'plain').scheduled).toBe(null);
});

test('a pod cannot preempt the pod that it must join, nor any beside it', () => {
  const web = deployment('web', 1, { ...requesting(5), ...joining(term('cache')), ...CRITICAL });
  const large = node('large', {}, { allocatable: { cpu: '16' } });
  expect(placed([...nodes(1), large, deployment('cache', 1, requesting(5)), web], 'web').scheduled).toBe(null);
  expect(
    placed([...nodes(1), deployment('cache', 1), deployment('batch', 1, requesting(5)), web], 'web').scheduled,
  ).toBe(null);
});

test("a surge pod may preempt a DaemonSet's, so the rollout does not deadlock", () => {
  const apart = avoiding(term('web', HOSTNAME, { matchLabelKeys: ['pod-template-hash'] }));
  const objects = [
    ...nodes(2),
    daemonSet('agent', requesting(6)),
    deployment('rival', 2, avoiding(term('web'))),
    deployment('web', 2, { ...requesting(2), ...apart, ...CRITICAL }, rolling(1, 0)),
  ];
  expect(placed(objects, 'web')).toMatchObject({ scheduled: 2, rollout: 'completes' });
});

test('a DaemonSet that waits for another pod can strand a pod on its volume', () => {
  const objects = [
    ...nodes(2, { tier: 'app' }),
    node('other'),
    storageClass('local', LOCAL),
    claim('data', { storageClassName: 'local' }),
    deployment('app', 1, { ...CRITICAL, nodeSelector: { tier: 'app' } }),
    daemonSet('helper', { ...requesting(5), ...joining(term('app')), ...CRITICAL, nodeSelector: { tier: 'app' } }),
    deployment('db', 1, { ...requesting(5), ...mounting('data') }, { strategy: { type: 'Recreate' } }),
  ];
  expect(placed(objects, 'db').scheduled).toBe(null);
});
