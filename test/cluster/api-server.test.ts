import { check, plan } from 'cdk8s-fleet';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readYaml } from '../../src/yaml/read';
import { Cluster } from '../harness/cluster';
import { minimalCrd } from '../harness/crds';
import { until } from '../harness/until';
import { awkwardStrings } from '../support/awkward-strings';
import { budget, deployment, edited, node, object } from '../support/objects';
import { testProject } from '../support/project';
import { STRATEGY_CASES } from '../support/strategy-cases';
import { UPDATE_CASES } from '../support/update-cases';
import { ACCEPTED, REFUSED } from '../support/validity-cases';

let cluster;
let client;
beforeAll(async () => {
  cluster = await Cluster.start();
  client = cluster.client;
  await cluster.addNamespace('demo');
  await client.create(minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Namespaced']));
  await until('the CRD', () => client.list('example.com/v1', 'Widget'));
});
afterAll(() => cluster.stop());

const throughKubectl = async (yaml) =>
  JSON.parse(await client.kubectl(['create', '--dry-run=server', '-o', 'json', '-f', '-'], yaml));

describe("Go's YAML reader", () => {
  test('gets every string from dist unchanged, as a value and as a key', async () => {
    const strings = awkwardStrings(6000, 1);
    const spec = {
      values: strings,
      keys: Object.fromEntries(strings.map((text, index) => [text, index])),
      nested: strings.map((text) => ({ text: [text] })),
    };
    const project = testProject().withFleet({ a: { b: [object('example.com/v1', 'Widget', 'strings', { spec })] } });
    await project.synth();
    expect(JSON.stringify((await throughKubectl(project.read('dist/a/b/manifests.yaml'))).spec, sorted)).toBe(
      JSON.stringify(spec, sorted),
    );
  });

  test('reads plain scalars as check does', async () => {
    const scalars = awkwardStrings(6000, 2).filter(
      (text) => /^[\w.+-]*\w[\w.+:-]*(?<!:)$/.test(text) && !/inf|nan/i.test(text) && text.length < 99,
    );
    const entries = scalars.map((text) => `  "${text}": ${text}\n`).join('');
    const yaml = `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: scalars, namespace: demo}\nspec:\n${entries}`;
    const [{ value }] = readYaml(yaml, (error) => expect.fail(error.message));
    expect(JSON.stringify(value.spec, sorted, 1)).toBe(JSON.stringify((await throughKubectl(yaml)).spec, sorted, 1));
  });

  function sorted(_, value) {
    return value && typeof value === 'object' && !Array.isArray(value)
      ? Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1))
      : value;
  }
});

describe('the cases of invalid-object', () => {
  test.each(Object.entries(REFUSED))('refuses %s', (_, each) =>
    expect(client.create(each, '&dryRun=All')).rejects.toThrow(/: (?:400|422) |the server has no/),
  );
  test.each(Object.entries(ACCEPTED))('accepts %s', (_, each) =>
    expect(client.create(each, '&dryRun=All')).resolves.toMatchObject({ kind: each.kind }),
  );
});

test('all that the server itself holds is valid to check', async () => {
  const kinds = (await client.kubectl(['api-resources', '--verbs=list', '-o', 'name'])).trim().split('\n');
  const dump = await client.kubectl(['get', kinds.join(), '--all-namespaces', '--show-managed-fields', '-o', 'yaml']);
  const { findings, objects } = await testProject().write('dump.yaml', dump).json('check', 'dump.yaml');
  expect(objects).toBeGreaterThan(200);
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
});

test.each([{}, { maxUnavailable: '1%' }, { maxUnavailable: 0 }, { minAvailable: '66%' }, { minAvailable: '67%' }])(
  'drain-blocked agrees with the controller on a budget of %o',
  async (spec) => {
    const name = `budget-${Object.entries(spec).join().replace(/\W/g, '').toLowerCase()}x`;
    const objects = [node(name), deployment(name, 3), budget(name, name, spec)];
    await cluster.addInventory(objects);
    await client.createAll(objects.slice(1));
    await cluster.settled('demo');
    const { disruptionsAllowed } = await until('the budget', async () => {
      const { status } = await client.get(objects[2]);
      return status.currentHealthy === 3 && status;
    });
    expect(check(objects).some(({ rule }) => rule === 'drain-blocked')).toBe(disruptionsAllowed === 0);
  },
);

describe('the verdicts of plan', () => {
  test.each(UPDATE_CASES.map((each, index) => ({ ...each, index })))(
    '$before.kind $index',
    async ({ before, updates, index }) => {
      const named = (each) =>
        JSON.stringify(
          each.kind === 'CustomResourceDefinition' ? each : edited(each, 'metadata.name', `subject-${index}`),
        );
      const stored = JSON.parse(await client.kubectl(['apply', '-o', 'json', '-f', '-'], named(before)));
      // What the server has filled in is no change.
      const { changes } = plan([stored], [JSON.parse(named(before))]);
      expect(changes.filter(({ category }) => category !== 'finding')).toEqual([]);
      if (before.kind === 'CustomResourceDefinition')
        await client.kubectl(['wait', '--for=condition=Established', '-f', '-'], named(before));
      const verdicts = {};
      for (const [position, { path, after }] of updates.entries()) {
        const error = await client.kubectl(['apply', '--dry-run=server', '-f', '-'], named(after)).then(
          () => undefined,
          ({ message }) => message,
        );
        verdicts[`${position} ${path}`] =
          error === undefined
            ? 'allowed'
            : /immutable|forbidden|may not change|cannot change|must be less than or equal to previous|can only be modified in tandem/i.test(
                  error,
                )
              ? 'refused'
              : error;
      }
      expect(verdicts).toEqual(
        Object.fromEntries(
          updates.map(({ path, isRefused }, position) => [`${position} ${path}`, isRefused ? 'refused' : 'allowed']),
        ),
      );
    },
  );
});

describe.each([true, false])('a change of strategy, with server-side apply %s', (isServerSide) => {
  test.each(STRATEGY_CASES.map((pair, index) => [index, pair]))(
    'plan and the server agree on case %i',
    async (index, pair) => {
      const metadata = {
        name: `strategy-${isServerSide}-${index}`,
        namespace: 'demo',
        annotations: { 'argocd.argoproj.io/sync-options': `ServerSideApply=${isServerSide}` },
      };
      const [before, after] = pair.map((each) => ({ ...each, metadata }));
      const apply = (each) =>
        client.kubectl(['apply', `--server-side=${isServerSide}`, '-f', '-'], JSON.stringify(each));
      await apply(before);
      const error = await apply(after).then(
        () => '',
        ({ message }) => message,
      );
      const isRefused = plan([before], [after]).changes.some(({ category }) => category === 'immutable');
      expect(error).toMatch(isRefused ? /rollingUpdate: (?:Forbidden|Invalid)/ : /^$/);
    },
  );
});
