import { render } from 'cdk8s-fleet';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { syncLoop } from '../../../src/checks/rules/sync-loop';
import { withoutText } from '../../../src/model/object-file';
import { Analysis } from '../../../src/pipeline/analyse';
import { looseRelease } from '../../../src/release/release';
import {
  account,
  annotated,
  autoscaler,
  claim,
  configMap,
  finder,
  helmHook,
  inWave,
  mounting,
  one,
  storageClass,
} from '../../support/admission-objects';
import { environment, fileOf, holding, OPTIONS, WAVE } from '../../support/fleets';
import { container, deployment, edited, job, object } from '../../support/objects';
import { HANG_CASES, IGNORED, LOOP_CASES } from '../../support/sync-cases';

const hangs = finder('sync-hangs');
const loops = finder('sync-loop');
const late = storageClass('late', 'WaitForFirstConsumer');
const user = deployment('web', 1, mounting('data'));

describe('sync-hangs', () => {
  test.each(Object.entries(HANG_CASES))('finds %s, and not its look-alike', (name, objectsOf) => {
    expect(hangs(objectsOf(false, name))).toEqual(one(/^error: The first sync never ends/));
    expect(hangs(objectsOf(true, name))).toEqual([]);
  });

  const migrate = job('migrate', { serviceAccountName: 'migrator' });

  test("orders hooks by phase, then by weight, and Argo CD's words outrank Helm's", () => {
    const weighing = (weight, target) => annotated(helmHook('pre-install', target), { 'helm.sh/hook-weight': weight });
    expect(hangs([weighing('-5', migrate), weighing('0', account('migrator'))])).toEqual(one(/PreSync wave -5/));
    expect(hangs([weighing('0', migrate), weighing('-5', account('migrator'))])).toEqual([]);
    expect(hangs([helmHook('post-install', migrate), inWave(9, account('migrator'))])).toEqual([]);
    expect(
      hangs([annotated(weighing('0', migrate), { 'argocd.argoproj.io/hook': 'Sync' }), account('migrator')]),
    ).toEqual([]);
    expect(hangs([helmHook('pre-delete', migrate), inWave(1, account('migrator'))])).toEqual([]);
  });

  test('follows a Secret to what makes it', () => {
    const hook = helmHook('pre-install', job('migrate', container({ envFrom: [{ secretRef: { name: 'db' } }] })));
    const source = object('external-secrets.io/v1', 'ExternalSecret', 'vault', { spec: { target: { name: 'db' } } });
    expect(hangs([hook, source])).toEqual(one(/^error.*ExternalSecret\/demo\/vault/));
    expect(hangs([hook])).toEqual([]);
  });

  test('lets pass what Argo CD does not wait for, and what is optional', () => {
    const cronJob = object('batch/v1', 'CronJob', 'tick', {
      spec: { schedule: '@daily', jobTemplate: { spec: migrate.spec } },
    });
    const idle = deployment('idle', 0, { serviceAccountName: 'migrator' });
    const relaxed = deployment('web', 1, container({ envFrom: [{ configMapRef: { name: 'extra', optional: true } }] }));
    expect(hangs([cronJob, idle, relaxed, inWave(1, account('migrator')), inWave(1, configMap('extra'))])).toEqual([]);
  });

  test('holds only within one Application', () => {
    const [hook, needed] = [helmHook('pre-install', migrate), account('migrator')];
    const rulesOf = (components) =>
      render({ repoUrl: 'https://git.example.com/a.git', environments: [environment('one', components)] }).findings.map(
        ({ rule }) => rule,
      );
    expect(rulesOf({ a: holding(hook, needed) })).toContain('sync-hangs');
    expect(rulesOf({ a: holding(hook), b: holding(needed) })).not.toContain('sync-hangs');
  });

  test("goes by a claim's class, and says when it is not known", () => {
    const byDefault = annotated(late, { 'storageclass.kubernetes.io/is-default-class': 'true' });
    expect(hangs([byDefault, claim('data'), inWave(1, user)])).toEqual(one(/^error/));
    expect(hangs([storageClass('now'), claim('data', 'now'), inWave(1, user)])).toEqual([]);
    expect(hangs([claim('data', 'other'), inWave(1, user)])).toEqual(one(/^unknown/));
    expect(hangs([late, edited(claim('data', 'late'), 'spec.volumeName', 'disk'), inWave(1, user)])).toEqual([]);
    expect(hangs([late, claim('data', 'late')])).toEqual([]);
    expect(hangs([late, claim('data', 'late'), inWave(1, configMap('next'))])).toEqual(one(/^warning/));
  });
});

describe('addDependency', () => {
  /** Each pair is the positions of a dependent and its dependency. */
  const withDependencies = (objects, pairs) =>
    fileOf((chart) => {
      const constructs = holding(...objects)(chart);
      for (const [from, to] of pairs) constructs[from].addDependency(constructs[to]);
    }).objects;
  const wavesIn = (objects) => objects.map(({ metadata }) => Number(metadata.annotations?.[WAVE] ?? 0));
  const objects = [claim('data', 'late'), user, configMap('settings'), configMap('after')];

  test.each([
    ['on the claim', [[1, 0]], [0, 0, 0, 0]],
    ['on something else', [[1, 2]], [1, 1, 0, 0]],
    [
      'on both, with a follower of the claim',
      [
        [1, 0],
        [1, 2],
        [3, 0],
      ],
      [1, 1, 0, 2],
    ],
  ])('%s puts a claim in the wave of its first user', (_, pairs, waves) => {
    expect(wavesIn(withDependencies(objects, pairs))).toEqual(waves);
  });

  test('renders waves that keep the order and do not hang, wherever only users depend on claims', () => {
    const all = [
      claim('data', 'late'),
      claim('logs', 'late'),
      ...['a', 'b'].map((name) => configMap(name)),
      ...['data', 'logs', 'data'].map((name, index) => deployment(`w${index}`, 1, mounting(name))),
    ];
    const edges = [
      [3, 2],
      [4, 0],
      [5, 1],
      [6, 0],
      [4, 2],
      [4, 3],
      [5, 3],
      [5, 4],
      [6, 5],
      [6, 2],
      [0, 2],
      [1, 3],
    ];
    fc.assert(
      fc.property(fc.subarray(edges), (pairs) => {
        const rendered = withDependencies(all, pairs);
        const waves = wavesIn(rendered);
        expect(hangs([late, rendered])).toEqual([]);
        for (const [from, to] of pairs) expect(waves[from]).toBeGreaterThanOrEqual(waves[to] + (to < 2 ? 0 : 1));
      }),
      { seed: 1 },
    );
  });

  test('leaves an order that cannot work to the rule', () => {
    expect(
      hangs([
        late,
        withDependencies(objects, [
          [2, 0],
          [1, 2],
        ]),
      ]),
    ).toEqual(one(/^error/));
  });
});

describe('sync-loop', () => {
  const application = (spec) => object('argoproj.io/v1alpha1', 'Application', 'app', { spec });
  const healing = { syncPolicy: { automated: { selfHeal: true } } };
  function syncedBy(spec, objects) {
    const analysis = new Analysis({ releases: [looseRelease([withoutText(objects)])] });
    const findings = analysis.builtInFindings([
      { ...syncLoop, check: (context) => syncLoop.check({ ...context, applicationOf: () => application(spec) }) },
    ]);
    return findings.filter(({ rule }) => rule === 'sync-loop').map(({ severity }) => severity);
  }

  describe.each(Object.entries(LOOP_CASES))('%s', (name, objectsOf) => {
    const objects = objectsOf(false, name);
    test('is an error under self-heal, and a warning otherwise', () => {
      expect([syncedBy(healing, objects), syncedBy({}, objects)]).toEqual([['error'], ['warning']]);
      expect(loops(objects)).toEqual(one(/^warning/));
      expect(loops(objectsOf(true, name))).toEqual([]);
    });
    test('is cleared by ignoreDifferences, also of an Application among the objects', () => {
      expect(syncedBy({ ...healing, ignoreDifferences: IGNORED }, objects)).toEqual([]);
      expect(loops([objects, application({ destination: { namespace: 'demo' }, ignoreDifferences: IGNORED })])).toEqual(
        [],
      );
    });
  });

  test.each([
    [{ jqPathExpressions: ['.spec.replicas'] }, []],
    [{ managedFieldsManagers: ['kube-controller-manager'] }, []],
    [{ jsonPointers: ['/spec/replicas'], name: 'other' }, ['error']],
    [{ jsonPointers: ['/spec/replicas'], group: undefined }, ['error']],
    [{ jsonPointers: ['/spec/rep'], jqPathExpressions: ['.spec.template'] }, ['error']],
  ])('ignoring %j leaves %j', (entry, severities) => {
    const ignoreDifferences = [{ group: 'apps', kind: 'Deployment', ...entry }];
    expect(syncedBy({ ...healing, ignoreDifferences }, LOOP_CASES.replicas(false))).toEqual(severities);
  });

  test("knows KEDA's autoscaler, and one that cannot move", () => {
    const scaled = object('keda.sh/v1alpha1', 'ScaledObject', 'queue', { spec: { scaleTargetRef: { name: 'web' } } });
    expect(loops([deployment('web', 2), scaled])).toEqual(one(/ScaledObject/));
    expect(loops([deployment('web', 2), autoscaler('web', 2, 2)])).toEqual([]);
  });

  test('a repeated variable is nothing in a hook, and an error under server-side apply', () => {
    const [twice] = LOOP_CASES.variable(false);
    expect(loops([helmHook('pre-install', twice)])).toEqual([]);
    expect(loops([annotated(twice, { [OPTIONS]: 'ServerSideApply=true' })])).toEqual(one(/^error.*Server-side/));
  });
});
