import { survive } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import {
  budget,
  claiming,
  deployment,
  HOSTNAME,
  node,
  nodes,
  podsOf,
  requesting,
  spreading,
  statefulSet,
  storageClass,
  term,
  ZONAL,
  ZONE,
} from '../../support/objects';

test('pods that never all ran are not said to recover, or to let a drain finish', () => {
  const objects = [
    ...['a', 'a', 'a', 'b'].map((zone, index) => node(`n${index}`, { [ZONE]: zone })),
    storageClass('zonal', ZONAL, { allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ['a'] }] }] }),
    statefulSet('db', 2, spreading(term('db', ZONE)), claiming('zonal')),
    budget('db', 'db', { maxUnavailable: 1 }),
  ];
  expect(survive(objects, { lose: ['n0'] }).workloads[0].recovers).toEqual({ min: 1, max: 1 });
  expect(survive(objects, { drain: ['n0', 'n1', 'n2'] }).drain).toBe('blocks');
});

test("a dump's pod that a pending one must preempt is not counted as kept", () => {
  const low = deployment('low', 1, requesting(5));
  const high = deployment('high', 1, {
    ...requesting(5),
    nodeSelector: { [HOSTNAME]: 'n0' },
    priorityClassName: 'system-cluster-critical',
  });
  const objects = [...nodes(4), low, ...podsOf(low, ['n0']), high];
  const { workloads } = survive(objects, { lose: ['n1'] });
  expect(workloads.find(({ name }) => name === 'low').keeps).toEqual({ min: 0, max: 1 });
});
