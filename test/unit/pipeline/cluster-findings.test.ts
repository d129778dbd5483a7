import { synth } from 'cdk8s-fleet';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { CACHE, cacheText, damageCache, entriesOf } from '../../support/cache';
import { environment, holding } from '../../support/fleets';
import { budget, deployment, nodes, object, requesting, times } from '../../support/objects';
import { expectRefusal, testProject } from '../../support/project';

const repoUrl = 'https://git.example.com/fleet.git';

afterEach(() => vi.unstubAllEnvs());

/** All that can decide an environment's findings, each with a few values. The first is where it starts. */
const CHOICES = {
  replicas: [2, 1, 5],
  cpu: ['1', '3', '50'],
  extra: [
    [],
    [budget('web', 'web', { maxUnavailable: 0 })],
    [object('v1', 'ConfigMap', 'typo', { dta: {} })],
    [object('example.com/v1', 'Widget', 'widget')],
    [object('batch/v1beta1', 'CronJob', 'old')],
    [object('v1', 'ConfigMap', 'large', { data: { a: `${'x '.repeat(10_000)}web:undefined` } })],
    [object('v1', 'ConfigMap', 'large', { data: { a: `${'x '.repeat(10_000)}web:v12345678` } })],
  ],
  nodeCount: [3, 1, 2],
  hasInventory: [true, false],
  kubernetesVersion: ['1.31', '1.28', '1.34'],
  platform: ['kubernetes', 'openshift'],
  server: [undefined, 'https://shared.example.com'],
  survives: [undefined, ['node'], ['upgrade']],
  clusterScopedKinds: [undefined, ['Widget.example.com']],
  waivers: [undefined, [{ rule: 'replicas-can-share-node', reason: 'small' }]],
  argocd: [undefined, { serverSideApply: true }, { labels: { team: 'undefined' } }],
  rules: [undefined, [{ id: 'own', remedy: '-', check: () => [{ severity: 'warning', message: 'Mine.' }] }]],
};

function environmentOf(project, name, choices) {
  const { replicas, cpu, extra, nodeCount, hasInventory, kubernetesVersion, platform, server, ...settings } = choices;
  project.write(`${name}.json`, nodes(nodeCount));
  return environment(
    name,
    { app: holding(deployment('web', replicas, requesting(cpu), {}), ...extra) },
    {
      ...settings,
      inventory: hasInventory ? `${name}.json` : undefined,
      cluster: { platform, kubernetesVersion, server: server ?? `https://${name}.example.com` },
    },
  );
}

test('a warm cache gives the report and the dist that none gives, over random edits', {
  timeout: 300_000,
}, async () => {
  const anyEdit = fc.record({
    index: fc.nat(1),
    change: fc.constantFrom(...Object.entries(CHOICES).flatMap(([key, all]) => all.map((value) => ({ [key]: value })))),
    accident: fc.constantFrom('damage', 'deletion', 'hand edit', ...times(9, () => undefined)),
  });
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(anyEdit, { minLength: 10, maxLength: 10 }), async (edits) => {
      const [warm, cold] = [testProject(), testProject()];
      const state = times(2, () => Object.fromEntries(Object.entries(CHOICES).map(([key, [first]]) => [key, first])));
      const outcomeOf = async (project, cache) => {
        vi.stubEnv('FLEET_CACHE', cache);
        const environments = state.map((choices, index) => environmentOf(project, `e${index}`, choices));
        const report = await synth({ repoUrl, environments }, { root: project.root }).catch(String);
        for (const { rule } of report.findings ?? []) seen.add(rule);
        return [report, project.dist()];
      };
      for (const [step, { index, change, accident }] of [{ index: 0 }, ...edits].entries()) {
        Object.assign(state[index], change);
        if (accident === 'damage') damageCache(warm, step);
        if (accident === 'deletion') warm.remove(CACHE);
        if (accident === 'hand edit')
          for (const each of [warm, cold])
            each.replace(`dist/e${index}/app/manifests.yaml`, 'replicas: ', 'replicas: 1');
        expect(await outcomeOf(warm, '')).toEqual(await outcomeOf(cold, 'off'));
      }
      expect(cold.has(CACHE)).toBe(false);
    }),
    { seed: 17, numRuns: 20 },
  );
  expect([...seen]).toEqual(
    expect.arrayContaining(['unschedulable', 'not-survived', 'duplicate-object', 'unset-value', 'no-inventory', 'own']),
  );
});

test("an edit adds one entry, while components and users' rules still run for every environment", async () => {
  const project = testProject();
  const [component, check] = [vi.fn(holding(deployment('web', 1))), vi.fn(() => [])];
  const run = (replicas) => {
    const environments = [
      environment('a', { app: component }),
      environment('b', { app: holding(deployment('web', replicas)) }),
    ];
    return synth({ repoUrl, environments, rules: [{ id: 'own', remedy: '-', check }] }, { root: project.root });
  };
  await run(1);
  const [entries, calls] = [entriesOf(project).length, component.mock.calls.length];
  await run(2);
  expect([entries, entriesOf(project).length]).toEqual([1, 2]);
  expect([component.mock.calls.length, check.mock.calls.length]).toEqual([2 * calls, 4]);
});

test('a hand edit to dist is stale, however warm the cache', async () => {
  const project = testProject().withFleet({ one: { app: [deployment('web', 2)] } });
  await project.synth();
  project.replace('dist/one/app/manifests.yaml', 'replicas: 2', 'replicas: 3');
  await expectRefusal(project, /one\/app\/manifests.yaml/, 1, '--check');
});

test("no Secret's value reaches the cache, not even through a finding about it", async () => {
  const secrets = [
    object('v1', 'Secret', 'plain', { stringData: { a: 'hunter2' } }),
    object('v1', 'Secret', 'unencoded', { data: { a: 'hunter2!' } }),
    object('v1', 'Secret', 'mistyped', { stringData: 'hunter2' }),
    object('v1', 'Secret', 'unset', { stringData: { a: 'hunter2:undefined' } }),
    object('v1', 'Secret', 'pull', {
      type: 'kubernetes.io/dockerconfigjson',
      stringData: { '.dockerconfigjson': 'hunter2' },
    }),
  ];
  const project = testProject().withFleet({ one: { app: secrets } });
  await expectRefusal(project, /plaintext-secret/);
  expect(cacheText(project)).toContain('plaintext-secret');
  expect(cacheText(project)).not.toContain('hunter2');
});

test('FLEET_CACHE names a folder, which Git ignores and which cannot be in dist', async () => {
  const project = testProject().withFleet({ one: { app: [deployment('web', 2)] } });
  vi.stubEnv('FLEET_CACHE', 'elsewhere');
  await project.synth();
  project.commit();
  expect([project.has('elsewhere'), project.has(CACHE), project.git('ls-files', 'elsewhere')]).toEqual([
    true,
    false,
    '',
  ]);
  vi.stubEnv('FLEET_CACHE', 'dist/cache');
  await expectRefusal(project, /FLEET_CACHE is dist\/cache/, 2);
});
