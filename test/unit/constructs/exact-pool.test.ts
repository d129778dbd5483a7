import { ApiObject } from 'cdk8s';
import {
  check,
  confineToPool,
  ExactPoolDaemonSet,
  exactPoolSelector,
  place,
  ResourceTopologyExporter,
  rolePool,
} from 'cdk8s-fleet';
import { DaemonSet } from 'cdk8s-plus-28';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  daemonSet,
  KUBERNETES,
  MASTER_TAINT,
  node,
  OPENSHIFT,
  ofKind,
  POD,
  podOf,
  poolObject,
  rendered,
  requiring,
  role,
  roles,
  times,
} from '../../support/objects';

const POOLS = ['master', 'worker', 'worker-cnf'].map((name) => rolePool(name));
const cluster = { ...OPENSHIFT, pools: POOLS };
const NODES = [
  node('master', roles('master', 'worker'), { taints: [MASTER_TAINT] }),
  node('worker', roles('worker')),
  node('cnf', { ...roles('worker', 'worker-cnf'), fast: 'yes' }),
  node('cnf-only', roles('worker-cnf')),
];
const reached = (objects, nodes = NODES) => place([...nodes, ...objects]).workloads.map((each) => each.nodes);
const exporter = (props, group = {}) =>
  rendered(
    (chart) =>
      new ResourceTopologyExporter(chart, 'rte', {
        cluster,
        nodeGroups: [{ poolName: 'worker', topologyManagerPolicy: 'none', ...group }],
        ...props,
      }),
  );

describe('exactPoolSelector', () => {
  test('reads as one short term for role pools, whatever their order', () => {
    const not = (key, value = '') => ({ key, operator: 'NotIn', values: [value] });
    const matchExpressions = [
      { key: role('worker'), operator: 'In', values: [''] },
      not('kubernetes.io/os', 'windows'),
      not(role('master')),
      not(role('worker-cnf')),
    ];
    expect(exactPoolSelector('worker', POOLS.toReversed())).toEqual({ nodeSelectorTerms: [{ matchExpressions }] });
  });

  test('leaves out a pool that cannot overlap', () => {
    const pools = ['a', 'b'].map((name) => ({ name, nodeSelector: { matchLabels: { kind: name, [name]: '' } } }));
    expect(JSON.stringify(exactPoolSelector('a', pools))).not.toContain('"b"');
  });

  test('refuses what it cannot express, and says why', () => {
    const wide = times(9, (index) => ({
      name: `p${index}`,
      nodeSelector: { matchLabels: { [`a${index}`]: '', [`b${index}`]: '' } },
    }));
    expect(() => exactPoolSelector('worker', [rolePool('worker'), ...wide])).toThrow('more than 256');
    expect(() => exactPoolSelector('infra', POOLS)).toThrow('There is no pool "infra"');
    expect(() => exactPoolSelector('worker', [...POOLS, rolePool('worker')])).toThrow('two pools');
    expect(() => exactPoolSelector('twin', [rolePool('master'), { ...rolePool('master'), name: 'twin' }])).toThrow(
      'is empty',
    );
  });
});

test('a master DaemonSet gets onto tainted masters, and declared taints are tolerated', () => {
  const taints = [{ key: 'cnf', value: 'only', effect: 'NoExecute' }];
  const pools = [rolePool('master'), rolePool('worker-cnf', { taints })];
  const objects = rendered((chart) => {
    for (const { name } of pools)
      new ExactPoolDaemonSet(chart, name, {
        cluster: { ...OPENSHIFT, pools },
        pool: name,
        name,
        namespace: 'demo',
        pod: POD,
      });
  });
  expect(reached(objects, [NODES[0], node('cnf', roles('worker-cnf'), { taints })])).toEqual([['master'], ['cnf']]);
});

describe('confineToPool', () => {
  const confined = (pod, pool = 'worker-cnf') =>
    rendered((chart) => confineToPool(new ApiObject(chart, 'x', daemonSet('x', pod)), { cluster, pool }));

  test("keeps a DaemonSet's own alternatives", () => {
    const own = requiring({
      nodeSelectorTerms: [
        { matchExpressions: [{ key: 'fast', operator: 'Exists' }] },
        { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['worker'] }] },
      ],
    });
    expect(reached(confined(own))).toEqual([['cnf']]);
  });

  test('refuses a contradiction', () => {
    expect(() => confined({ nodeSelector: roles('master') })).toThrow(/test\/x: .*contradicts/);
  });

  test('works on a cdk8s-plus DaemonSet that is still being built', () => {
    const objects = rendered((chart) => {
      const plus = new DaemonSet(chart, 'plus');
      confineToPool(plus, { cluster, pool: 'worker' });
      plus.addContainer({ image: 'example.com/late:1' });
    });
    expect(reached(objects)).toEqual([['worker']]);
  });
});

describe('the exporter', () => {
  const argsOf = (group) =>
    podOf(ofKind(exporter({ seLinuxType: 'rte.process' }, group), 'DaemonSet')[0]).containers[0].args;

  test('spells out the node group options', () => {
    expect(argsOf({})).toEqual(
      expect.arrayContaining([
        '--sleep-interval=10s',
        '--pods-fingerprint=true',
        '--pods-fingerprint-method=with-exclusive-resources',
      ]),
    );
    expect(argsOf({ podsFingerprinting: 'Disabled', infoRefreshMode: 'Events', infoRefreshPause: 'Enabled' })).toEqual(
      expect.arrayContaining([
        '--pods-fingerprint=false',
        '--sleep-interval=0s',
        '--notify-file=/host-run-rte/notify',
        '--no-publish=true',
      ]),
    );
  });

  test('restarts when its configuration changes', () => {
    const hashOf = (props) =>
      ofKind(exporter(props), 'DaemonSet')[0].spec.template.metadata.annotations['cdk8s-fleet/config-hash'];
    expect(hashOf({ podExcludes: [{ namespace: 'a', name: '*' }] })).not.toBe(hashOf({}));
  });

  test('has an SCC only on OpenShift, and reads the kubelet file only when it is not told the policy', () => {
    const plain = exporter({ cluster: { ...KUBERNETES, pools: POOLS } }, { topologyManagerPolicy: undefined });
    expect([plain, exporter()].map((objects) => ofKind(objects, 'SecurityContextConstraints').length)).toEqual([0, 1]);
    expect(
      [plain, exporter()].map((objects) => JSON.stringify(objects).includes('/var/lib/kubelet/config.yaml')),
    ).toEqual([true, false]);
  });

  test('follows HyperShift node pools', () => {
    const nodes = ['a', 'b'].map((name) =>
      node(name, { ...roles('worker'), 'hypershift.openshift.io/nodePool': name }),
    );
    const objects = exporter({ cluster: { ...OPENSHIFT, platform: 'hypershift' } }, { poolName: 'b' });
    expect([reached(objects, nodes), check([...nodes, ...objects])]).toEqual([[['b']], []]);
  });

  test.each([
    [{}, { topologyManagerPolicy: undefined }, 'topologyManagerPolicy is required'],
    [{}, { infoRefreshPeriod: '1d' }, 'infoRefreshPeriod is "1d"'],
    [{}, { infoRefreshMode: 'Events' }, 'set seLinuxType'],
    [{}, { infoRefreshMode: 'PeriodicAndEvents' }, 'set seLinuxType'],
    [{}, { poolName: 'infra' }, 'no pool "infra"'],
    [{ namespace: 'openshift-numaresources' }, {}, 'allowOperatorOwnedNames'],
    [{ cluster: { ...cluster, kubernetesVersion: '1.30' } }, {}, 'seLinuxType is required'],
  ])('refuses %o %o', (props, group, message) => expect(() => exporter(props, group)).toThrow(message));

  test('one on each pool node and none elsewhere, for any pools', () => {
    const key = fc.constantFrom('a', 'b', 'c', 'd');
    const values = fc.uniqueArray(fc.constantFrom('', 'x', 'y'), { minLength: 1, maxLength: 2 });
    const expression = fc.oneof(
      fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values }),
      fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
    );
    const selector = fc.record({ matchExpressions: fc.array(expression, { minLength: 1, maxLength: 3 }) });
    const pools = fc.uniqueArray(
      fc.record({ name: fc.constantFrom('master', 'worker', 'infra', 'gpu', 'arbiter'), nodeSelector: selector }),
      { minLength: 1, selector: ({ name }) => name },
    );
    const labels = fc.array(fc.dictionary(key, fc.constantFrom('', 'x', 'y', 'z')), { minLength: 8, maxLength: 12 });
    const property = fc.property(pools, labels, (declared, all) => {
      const usable = declared.filter(({ name }) => {
        try {
          return exactPoolSelector(name, declared);
        } catch {
          return false;
        }
      });
      fc.pre(usable.length > 0);
      const facts = { ...OPENSHIFT, pools: declared };
      const objects = exporter({
        cluster: facts,
        nodeGroups: usable.map(({ name }) => ({ poolName: name, topologyManagerPolicy: 'none' })),
      });
      const evidence = [...all.map((each, index) => node(`n${index}`, each)), ...declared.map(poolObject)];
      const placed = place([...evidence, ...objects]);
      for (const { name, pool } of placed.nodes) {
        const exporters = placed.workloads.filter(({ nodes }) => nodes.includes(name)).map((each) => each.name);
        // The operator gives no pool to a master that is in two custom ones.
        expect(exporters.filter((each) => pool !== null || each !== 'topology-exporter-master')).toEqual(
          pool ? [`topology-exporter-${pool}`] : [],
        );
      }
      // A pool may be empty, which is only a warning.
      const isExpected = ({ rule, message }) => rule === 'ambiguous-pool' || message.startsWith('It reaches no node');
      expect(check([...evidence, ...objects]).filter((finding) => !isExpected(finding))).toEqual([]);
      expect(check(objects, { cluster: facts }).map(({ rule }) => rule)).toEqual(['no-inventory']);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
