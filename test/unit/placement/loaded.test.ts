import { check, place } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { loadedCluster } from '../../support/loaded-cluster';
import { avoiding, container, daemonSet, deployment, nodes, requesting, term, times } from '../../support/objects';
import { testProject } from '../../support/project';

const about = (objects, name) =>
  check(objects).filter(({ rule, object }) => rule === 'unschedulable' && object.endsWith(`/${name}`));

test.each([
  [30, 300, 0.54],
  [20, 300, 0.68],
  [20, 300, 0.8],
  [80, 1000, 0.75],
])('on %i workers with %i workloads at a load of %d, at most 3% are undecided', (workers, workloads, load) => {
  for (const seed of [1, 2, 3]) {
    const placed = place(loadedCluster({ workers, workloads, load, seed })).workloads.filter(
      ({ kind }) => kind !== 'DaemonSet',
    );
    expect(placed.filter(({ scheduled }) => scheduled === null).length).toBeLessThanOrEqual(0.03 * placed.length);
  }
});

test.each([
  [4, 60, 0.68],
  [30, 150, 0.8],
  [100, 400, 0.8],
  [500, 1000, 0.68],
])(
  'on %i workers with %i large workloads at a load of %d, the search gives up on at most 3%',
  (workers, workloads, load) => {
    const open = check(loadedCluster({ workers, workloads, load })).filter(({ rule }) => rule === 'unschedulable');
    expect(open.length).toBeGreaterThan(0.05 * workloads);
    expect(open.filter(({ message }) => !message.includes('can crowd it out of')).length).toBeLessThan(
      0.03 * workloads,
    );
  },
);

test('on six workers, only pods that need several nodes are undecided, each with an order that shows why', () => {
  const findings = check(loadedCluster({ workers: 6, workloads: 75, load: 0.68 })).filter(
    ({ rule }) => rule === 'unschedulable',
  );
  expect(findings.map(({ object }) => object.split('/')[2]).sort()).toEqual([
    'app-0',
    'app-1',
    'app-50',
    'app-51',
    'logs',
  ]);
  for (const { message } of findings) expect(message).toContain('can crowd it out of');
});

test('pods that are heavy in CPU and in memory are spent once, and not once for each', () => {
  const both = container({ resources: { requests: { cpu: '1', memory: '4Gi' } } });
  const placed = place([...nodes(30), ...times(100, (index) => deployment(`w${index}`, 2, both))]).workloads;
  expect(new Set(placed.map(({ scheduled, rollout }) => `${scheduled} ${rollout}`))).toEqual(new Set(['2 completes']));
});

describe('where the order matters', () => {
  const fillers = times(40, (index) => deployment(`w${index}`, 2, requesting(1)));

  test('a DaemonSet is told who can crowd it out, that a plain order places it, and the cure', () => {
    const cluster = (pod) => [...nodes(20), ...fillers, daemonSet('logs', { ...requesting('500m'), ...pod })];
    expect(about(cluster({}), 'logs')).toMatchObject([
      {
        severity: 'unknown',
        message: expect.stringMatching(
          /Deployment\/demo\/w\d+.* can crowd it out of n\d+, which leaves 1 pod Pending.*places 20 of 20/,
        ),
        remedy: expect.stringContaining('system-node-critical'),
      },
    ]);
    expect(about(cluster({ priorityClassName: 'system-node-critical' }), 'logs')).toEqual([]);
  });

  test('a small case names its rival and its node', () => {
    const objects = [...nodes(2), deployment('large', 1, requesting(6)), deployment('small', 2, requesting(3))];
    expect(about(objects, 'large')[0].message).toMatch(/Deployment\/demo\/small can crowd it out of n0, n1/);
  });

  test('giving up is another message', () => {
    // The sums allow that the others fill two nodes, though no packing of them does.
    const others = times(20, (index) =>
      deployment(`w${index}`, 1, { ...requesting(index < 3 ? 4 : '150m'), ...avoiding(term(`w${(index + 1) % 3}`)) }),
    );
    const [finding] = about(
      [...nodes(5), ...others, deployment('x', 4, { ...requesting(1), ...avoiding(term('x')) })],
      'x',
    );
    expect(finding.message).toMatch(/the search gave up.*places 4 of 4/);
    expect(finding.message).not.toMatch(/depends on the order/);
  });

  test('what even a plain order leaves short is a warning', () => {
    const objects = [...nodes(20), ...times(21, (index) => deployment(`w${index}`, 1, requesting(4.5 + index / 100)))];
    expect(about(objects, 'w0')).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('places 0 of 1') },
    ]);
  });
});

test('check and where say the same of each workload', async () => {
  const project = testProject().write('all.json', {
    apiVersion: 'v1',
    kind: 'List',
    items: loadedCluster({ workers: 6, workloads: 100, load: 0.9 }),
  });
  const [{ findings }, { clusters }] = await Promise.all(
    ['check', 'where'].map((command) => project.json(command, 'all.json')),
  );
  const open = clusters[0].workloads.filter(({ scheduled }) => scheduled === null);
  expect(open.length).toBeGreaterThan(3);
  expect(
    findings
      .filter(({ rule }) => rule === 'unschedulable')
      .map(({ object, message }) => `${object} ${message}`)
      .sort(),
  ).toEqual(
    open
      .map(({ kind, name, doubt }) => `${kind}/demo/${name} It is not proved that every pod gets a node: ${doubt}.`)
      .sort(),
  );
});
