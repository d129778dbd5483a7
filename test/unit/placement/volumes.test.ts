import { check, place } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import {
  avoiding,
  claim,
  claiming,
  deployment,
  HOSTNAME,
  joining,
  LOCAL,
  mounting,
  node,
  object,
  requesting,
  rolling,
  statefulSet,
  storageClass,
  term,
  times,
  volume,
  ZONAL,
  ZONE,
} from '../../support/objects';

const NODES = times(4, (index) => node(`n${index}`, { [ZONE]: `z${index % 2}` }));
const DEFAULT = { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } };
const RECREATE = { strategy: { type: 'Recreate' } };
const first = (...objects) => place([...NODES, ...objects.flat()]).workloads[0];
const found = (...objects) =>
  check(objects.flat())
    .filter(({ rule }) => ['unschedulable', 'rollout-deadlock'].includes(rule))
    .map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
const app = (replicas = 1, pod = {}, spec = RECREATE) =>
  deployment('app', replicas, { ...mounting('data'), ...pod }, spec);
const bound = (name, place) => [claim(name, { volumeName: name }), volume(name, place)];

describe('a volume that exists', () => {
  test.each([
    ['its node affinity', bound('data', [ZONE, 'z1']), ['n1', 'n3']],
    [
      'a claimRef',
      [claim('data'), volume('v', [HOSTNAME, 'n2'], { claimRef: { namespace: 'demo', name: 'data' } })],
      ['n2'],
    ],
    [
      'being the only one that suits',
      [
        claim('data', { storageClassName: '' }),
        volume('v', [HOSTNAME, 'n0']),
        volume('small', [], { capacity: { storage: '1Mi' } }),
      ],
      ['n0'],
    ],
    [
      'a zone label',
      [claim('data', { volumeName: 'v' }), { ...volume('v'), metadata: { name: 'v', labels: { [ZONE]: 'z0' } } }],
      ['n0', 'n2'],
    ],
  ])('ties the pod by %s', (_, storage, nodes) => {
    expect(first(app(), storage)).toMatchObject({ nodes, scheduled: 1, rollout: 'completes' });
  });

  test("ties each of a StatefulSet's pods to its own", () => {
    const database = (policy) =>
      statefulSet('db', 3, { nodeSelector: { [ZONE]: 'z0' } }, { ...claiming('fast'), podManagementPolicy: policy });
    const storage = [
      storageClass('fast', ZONAL),
      ...bound('data-db-0', [ZONE, 'z0']),
      ...bound('data-db-1', [ZONE, 'z1']),
    ];
    expect(['Parallel', 'OrderedReady'].map((policy) => first(database(policy), storage).scheduled)).toEqual([2, 1]);
  });

  test('two pods that avoid each other cannot both follow their volumes to one node', () => {
    const storage = ['data-db-0', 'data-db-1'].flatMap((name) => bound(name, [HOSTNAME, 'n0']));
    expect(first(statefulSet('db', 2, avoiding(term('db')), claiming('local')), storage).scheduled).toBe(1);
  });
});

describe('a volume that is yet to be made', () => {
  const limited = { allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ['z1'] }] }] };

  test('follows allowedTopologies, of the newest default class if the claim names none', () => {
    const classes = [
      storageClass('old', ZONAL, {}, { ...DEFAULT, creationTimestamp: '2020-01-01T00:00:00Z' }),
      storageClass('new', ZONAL, limited, { ...DEFAULT, creationTimestamp: '2024-01-01T00:00:00Z' }),
    ];
    expect(first(app(), claim('data'), classes)).toMatchObject({ nodes: ['n1', 'n3'], scheduled: 1 });
  });

  test.each([
    [ZONAL, 2],
    [LOCAL, 1],
    ['efs.csi.aws.com', 4],
  ])('of %s keeps the pods that share it to %i nodes', (provisioner, scheduled) => {
    expect(
      first(app(4, avoiding(term('app'))), claim('data'), storageClass('a', provisioner, {}, DEFAULT)).scheduled,
    ).toBe(scheduled);
  });

  test('may be made in a zone that the pod cannot reach, if it does not wait for the pod', () => {
    const storage = [claim('data'), storageClass('a', ZONAL, { volumeBindingMode: 'Immediate' }, DEFAULT)];
    expect(first(app(), storage).scheduled).toBe(1);
    expect(check([...NODES, app(1, { nodeSelector: { [ZONE]: 'z1' } }), ...storage])).toMatchObject([
      { rule: 'unschedulable', remedy: expect.stringContaining('WaitForFirstConsumer') },
    ]);
  });

  test('of a provisioner that is not known is told by an annotation, or by a volume that it has made', () => {
    const scheduled = (metadata, ...rest) =>
      first(
        app(4, avoiding(term('app'))),
        claim('data', { storageClassName: 'a' }),
        storageClass('a', 'disk.example.com', {}, metadata),
        rest,
      ).scheduled;
    const made = volume('other', [ZONE, 'z0'], {
      storageClassName: 'a',
      claimRef: { namespace: 'other', name: 'other' },
    });
    expect([
      scheduled({}),
      scheduled({ annotations: { 'cdk8s-fleet/volume-topology': 'node' } }),
      scheduled({}, made),
    ]).toEqual([null, 1, 2]);
  });

  test.each([
    [[], 'PersistentVolumeClaim data is not in the input'],
    [[claim('data')], 'needs the default StorageClass'],
    [[claim('data', { storageClassName: 'fast' })], 'StorageClass fast is not in the input'],
    [
      [claim('data', { storageClassName: 'a' }), storageClass('a', 'kubernetes.io/no-provisioner')],
      'needs a free PersistentVolume',
    ],
  ])('is unknown where evidence is missing (%#)', (storage, reason) => {
    expect(found(NODES, app(), storage)).toEqual([
      expect.stringMatching(new RegExp(`^unknown unschedulable.*${reason}`)),
    ]);
  });

  test("an ephemeral one is held to its class's limits", () => {
    const volumes = [
      { name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claim('x', { storageClassName: 'a' }).spec } } },
    ];
    expect(first(deployment('app', 2, { volumes }), storageClass('a', ZONAL, limited))).toMatchObject({
      nodes: ['n1', 'n3'],
      scheduled: 2,
      rollout: 'completes',
    });
  });

  test('a surge pod must fit on the node of a local volume', () => {
    const storage = [claim('data'), storageClass('a', LOCAL, {}, DEFAULT)];
    expect([3, 5].map((cpu) => first(app(1, requesting(cpu), {}), storage).rollout)).toEqual([
      'completes',
      'deadlocks',
    ]);
  });
});

describe('access modes', () => {
  const storage = (mode, provisioner = ZONAL) => [
    claim('data', { accessModes: [mode] }),
    storageClass('a', provisioner, {}, DEFAULT),
  ];

  test('ReadWriteOncePod lets one pod run, and no surge pod', () => {
    expect(found(NODES, app(2), storage('ReadWriteOncePod'))).toEqual([
      expect.stringMatching(/^error.*Only 1 of its 2 pods.*ReadWriteOncePod/),
    ]);
    for (const nodes of [NODES, []])
      expect(found(nodes, app(1, {}, {}), storage('ReadWriteOncePod'))).toEqual([
        expect.stringMatching(/^error rollout-deadlock.*ReadWriteOncePod/),
      ]);
    expect(found(NODES, app(), storage('ReadWriteOncePod'))).toEqual([]);
  });

  test('a surge pod of a ReadWriteOnce disk can meet Multi-Attach, which is no proof of a rollout', () => {
    for (const nodes of [NODES, []])
      expect(found(nodes, app(1, {}, {}), storage('ReadWriteOnce'))).toEqual([
        expect.stringMatching(/^warning rollout-deadlock.*Multi-Attach/),
      ]);
    expect(first(app(1, {}, {}), storage('ReadWriteOnce')).rollout).toBe('unknown');
  });

  test.each([
    ['it stops the old pod first', app(1, {}, rolling(0, 1)), storage('ReadWriteOnce')],
    ['the pods stay together', app(1, joining(term('app')), {}), storage('ReadWriteOnce')],
    ['it reaches one node', app(1, { nodeSelector: { [HOSTNAME]: 'n0' } }, {}), storage('ReadWriteOnce')],
    ['the volume is a file share', app(1, {}, {}), storage('ReadWriteOnce', 'nfs.csi.k8s.io')],
    [
      'its driver attaches nothing',
      app(1, {}, {}),
      [
        ...storage('ReadWriteOnce'),
        object('storage.k8s.io/v1', 'CSIDriver', ZONAL, { spec: { attachRequired: false } }, {}),
      ],
    ],
    ['many nodes may mount it', app(2, {}, {}), storage('ReadWriteMany', 'files.example.com')],
  ])('there is no such warning if %s', (_, workload, objects) => {
    expect(found(NODES, workload, objects)).toEqual([]);
  });

  test('nor may two pods that stay share one', () => {
    for (const workloads of [[app(2)], [app(), deployment('other', 1, mounting('data'), RECREATE)]])
      expect(found(NODES, workloads, storage('ReadWriteOnce'))).toEqual([
        expect.stringMatching(/^warning unschedulable.*Multi-Attach/),
      ]);
  });
});
