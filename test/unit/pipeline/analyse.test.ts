import { check, render, synth } from 'cdk8s-fleet';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { environment, holding } from '../../support/fleets';
import {
  budget,
  container,
  daemonSet,
  deployment,
  KUBERNETES,
  node,
  nodes,
  object,
  requesting,
} from '../../support/objects';
import { testProject } from '../../support/project';

const repoUrl = 'https://git.example.com/fleet.git';
const shared = { cluster: { ...KUBERNETES, server: 'https://same.example.com' } };
const marked = (name) => object('v1', 'ConfigMap', name, { data: { a: '+argocd:skip-file-rendering' } });
const findingsOf = (environments, fleet = {}, root = undefined) =>
  render({ repoUrl, environments, ...fleet }, { root }).findings;
const rulesOf = (findings) => findings.map(({ rule }) => rule);

test('every command and the library find the same, on one thread and on several', { timeout: 600_000 }, async () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const anyObject = fc.oneof(
    fc
      .tuple(name, fc.integer({ min: 1, max: 3 }), fc.constantFrom('1', '5'))
      .map(([app, replicas, cpu]) => deployment(app, replicas, requesting(cpu))),
    name.map((app) => daemonSet(app, container({ image: 'web:undefined' }))),
    name.map((app) => budget(app, app, { maxUnavailable: 0 })),
    name.map(marked),
    name.map((each) => object('v1', 'Secret', each, { stringData: { a: 'b' } })),
    name.map((each) => object('v1', 'ConfigMap', each, { dta: {} })),
  );
  const waivers = fc.subarray([
    { rule: 'replicas-can-share-node', reason: 'small' },
    { rule: 'argocd-skips', object: 'dist/*/x/*', reason: 'meant' },
    { rule: 'cpu-leak', object: 'Deployment/demo/a', reason: 'stale' },
  ]);
  const anyEnvironment = fc.record({
    components: fc.dictionary(fc.constantFrom('x', 'x-y', 'z'), fc.array(anyObject, { minLength: 1, maxLength: 3 }), {
      minKeys: 1,
    }),
    cluster: fc.constantFrom('https://a', 'https://A:443/', 'https://b', 'https://c').map((server) => ({ server })),
    inventory: fc.constantFrom('nodes.json', 'nodes.json', undefined),
    waivers,
  });
  const fleets = fc.sample(
    fc.tuple(
      fc.array(anyEnvironment, { minLength: 2, maxLength: 4 }),
      waivers.map((all) => all.map((each) => ({ ...each, reason: 'fleet-wide' }))),
    ),
    {
      seed: 1,
      numRuns: 8,
      unbiased: true,
    },
  );
  const seen = new Set();
  for (const [list, ofFleet] of JSON.parse(JSON.stringify(fleets))) {
    const named = list.map(({ components, ...settings }, index) => ({ name: `e${9 - index}`, components, settings }));
    const byName = (pick) => Object.fromEntries(named.map((each) => [each.name, pick(each)]));
    const project = testProject().write('nodes.json', nodes(2));
    project
      .withFleet(
        byName(({ components }) => components),
        { by: byName(({ settings }) => settings), waivers: ofFleet },
      )
      .commit();
    const environments = named.map(({ name: each, components, settings }) => ({
      ...environment(
        each,
        Object.fromEntries(Object.entries(components).map(([key, objects]) => [key, holding(...objects)])),
        settings,
      ),
      cluster: { ...KUBERNETES, ...settings.cluster },
    }));
    const fleet = { repoUrl, environments, waivers: ofFleet };
    const { files, findings } = render(fleet, { root: project.root });
    const plain = JSON.parse(JSON.stringify(findings));
    for (const { rule } of findings) seen.add(rule);
    expect((await synth(fleet, { root: project.root, check: true })).findings).toEqual(findings);

    const inPlan = findings.flatMap(({ severity, rule, message, environments: names = [] }) =>
      (names.length > 0 ? names : ['']).map((each) => `${each} new ${severity} ${rule}: ${message}`),
    );
    const { stdout: text } = await project.run('check');
    for (const threads of ['1', '3']) {
      const [checked, synthesized, planned] = await Promise.all([
        project.json('check', '--threads', threads),
        project.run('synth', '--check', '--threads', threads),
        project.json('plan', '--threads', threads),
      ]);
      expect(checked.findings).toEqual(plain);
      expect(synthesized.stdout).toContain(text.replace(/^\d+ objects?, .*\n$/m, ''));
      const told = planned.changes
        .filter(({ category }) => category === 'finding')
        .flatMap(({ summary, environments: names }) =>
          (names.length > 0 ? names : ['']).map((each) => `${each} ${summary.replaceAll('<environment>', each)}`),
        );
      expect(new Set(told)).toEqual(new Set(inPlan));
    }
    for (const [path, file] of files) project.write(`dist/${path}`, file.text);
    expect((await project.json('check', 'dist')).findings).toEqual(plain);
  }
  expect([...seen]).toEqual(
    expect.arrayContaining(['duplicate-object', 'argocd-skips', 'unschedulable', 'unused-waiver', 'no-inventory']),
  );
});

test('two environments on one server cannot overfill its node together', async () => {
  const project = testProject().write('nodes.json', nodes(1));
  const fleet = {
    one: { x: [deployment('a', 1, requesting(5), { strategy: { type: 'Recreate' } })] },
    two: { x: [daemonSet('b', requesting(5))] },
  };
  await project.withFleet(fleet, { each: { inventory: 'nodes.json' } }).synth();
  project.withFleet(fleet, { each: { inventory: 'nodes.json', ...shared } });
  for (const args of [['synth'], ['check', '-e', 'one']])
    expect(await project.run(...args)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('error unschedulable'),
    });
  expect((await project.json('where', 'two')).clusters).toMatchObject([
    { environment: 'two', workloads: [{ name: 'b', scheduled: null }] },
  ]);
});

test('render gives the root too', () => {
  expect([...render({ repoUrl, environments: [environment('one', {})] }).files.keys()]).toContain('_argocd/root.yaml');
});

describe('waivers', () => {
  const two = (waivers = undefined) => ({ a: { source: holding(marked('a')), waivers }, b: holding(marked('b')) });
  const filesOf = (findings) => findings.map(({ file }) => file);
  const waiver = { rule: 'argocd-skips', reason: 'meant' };

  test('each marked file is a finding, which a fleet, an environment or a component can waive', () => {
    expect(filesOf(findingsOf([environment('one', two())]))).toEqual([
      'dist/one/a/manifests.yaml',
      'dist/one/b/manifests.yaml',
    ]);
    expect(filesOf(findingsOf([environment('one', two([waiver]))]))).toEqual(['dist/one/b/manifests.yaml']);
    expect(findingsOf([environment('one', two(), { waivers: [waiver] }), environment('two', two())])).toMatchObject([
      { environments: ['two'] },
      { environments: ['two'] },
    ]);
    expect(findingsOf([environment('one', two())], { waivers: [waiver] })).toEqual([]);
  });

  test("a fleet's is unused only if no environment needs it", () => {
    const clean = environment('clean', { a: holding(object('v1', 'ConfigMap', 'a')) });
    expect(findingsOf([clean, environment('one', two())], { waivers: [waiver] })).toEqual([]);
    expect(rulesOf(findingsOf([clean], { waivers: [waiver] }))).toEqual(['unused-waiver']);
    expect(
      render(
        { repoUrl, environments: [clean, environment('one', two())], waivers: [waiver] },
        { environments: ['clean'] },
      ).findings,
    ).toEqual([]);
  });

  test('the library takes one without an object, and refuses one without a reason', () => {
    expect(check([deployment('a', 1)], { waivers: [{ rule: 'no-inventory', reason: 'no nodes yet' }] })).toEqual([]);
    expect(() => check([], { waivers: [{ rule: 'no-inventory' }] })).toThrow('waivers[0].reason is required');
    expect(() => check([], { cluster: { platform: 'eks' } })).toThrow('cluster.platform is "eks"');
  });
});

describe("a user's rule", () => {
  test("sees its own environment's objects, placed beside its neighbour's", () => {
    const seen = [];
    const rules = [
      {
        id: 'look',
        remedy: '',
        check: ({ objects, placement }) =>
          void seen.push([objects.length, placement.outcomes.map(({ workload }) => workload.name)]) ?? [],
      },
    ];
    findingsOf(
      [
        environment('one', { x: holding(deployment('a', 1)) }, shared),
        environment('two', { x: holding(deployment('b', 1)) }, shared),
      ],
      { rules },
    );
    expect(seen).toEqual([
      [1, ['a']],
      [1, ['b']],
    ]);
  });

  test('cannot change placement', () => {
    const rules = [
      { id: 'meddle', remedy: '', check: ({ placement }) => void placement.outcomes[0].nodes.pop() ?? [] },
    ];
    expect(() => check([node('a'), deployment('a', 1)], { rules })).toThrow('Rule meddle failed');
  });
});

test("a component learns its environment's name, and has its own sync policy", () => {
  const source = (chart, _, { name }) => holding(object('v1', 'ConfigMap', name))(chart);
  const components = { a: { source, argocd: { syncPolicy: { prune: false } } } };
  const { files } = render({
    repoUrl,
    argocd: { syncPolicy: { selfHeal: false } },
    environments: [environment('one', components)],
  });
  expect(files.get('one/a/manifests.yaml').objects[0].metadata.name).toBe('one');
  expect(files.get('_argocd/apps/one.yaml').objects[1].spec.syncPolicy.automated).toEqual({
    prune: false,
    selfHeal: false,
  });
});
