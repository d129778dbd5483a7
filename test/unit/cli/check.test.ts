import { readFileSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { deployment, nodes, object, roles, times } from '../../support/objects';
import { CHECKOUT, parseYaml, testProject } from '../../support/project';

const SOFT = readFileSync(`${CHECKOUT}/test/fixtures/reports/console-soft.yaml`, 'utf8');
const MISSPELT = readFileSync(`${CHECKOUT}/test/fixtures/reports/field-misspelt.yaml`, 'utf8');
const list = (items) => ({ apiVersion: 'v1', items, kind: 'List' });
const asKubectl = (value) => stringify(value, { indentSeq: false, aliasDuplicateObjects: false });

describe('check', () => {
  test('a file gives the same findings however it was saved', async () => {
    const objects = parseYaml(SOFT);
    const forms = [
      SOFT,
      `\ufeff${SOFT.replaceAll('\n', '\r\n')}`,
      `%YAML 1.1\n---\n# nothing\n---\n${SOFT.replaceAll('\n---\n', '\n...\n--- # next\n\n---\n')}---`,
      asKubectl(list(objects)),
      JSON.stringify(list(objects)),
      JSON.stringify(objects, undefined, '\t'),
      objects.map((each) => JSON.stringify(each, undefined, 2)).join('\n'),
      objects.map((each) => JSON.stringify(each)).join('\r\n'),
      `${JSON.stringify({ apiVersion: 'v1', kind: 'NodeList', items: objects.slice(0, -1).map(({ apiVersion, kind, ...rest }) => rest) })}\n---\n${stringify(objects.at(-1))}`,
    ];
    const project = testProject();
    for (const form of forms) {
      const { findings, objects: count } = JSON.parse(
        (await project.pipe(form, 'check', '-', '--format', 'json')).stdout,
      );
      expect([count, findings], form.slice(0, 80)).toMatchObject([
        6,
        [{ rule: 'replicas-can-share-node', object: 'Deployment/demo/console', node: 'm0', file: '<stdin>' }],
      ]);
    }
  });

  test("a finding has its field's line, also inside a List", async () => {
    const objects = [...nodes(2), ...parseYaml(MISSPELT)];
    const project = testProject()
      .write('a.yaml', MISSPELT)
      .write('b.yaml', asKubectl(list(objects)))
      .write('c.json', JSON.stringify(list(objects), undefined, 2));
    for (const name of ['a.yaml', 'b.yaml', 'c.json']) {
      const [{ file, line }] = (await project.json('check', name)).findings;
      expect(project.read(file).split('\n')[line - 1]).toMatch(/toleration"?:/);
    }
  });

  test('YAML is read as Kubernetes reads it', async () => {
    const text =
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  <<: {name: a}\ndata: {mode: 0644, flag: on, date: 2001-01-01, time: 12:30}\n';
    const { findings } = await testProject().write('a.yaml', text).json('check', 'a.yaml');
    expect(findings.map(({ message }) => message.split(',')[0])).toEqual(['data.flag is true', 'data.mode is 420']);
  });

  test('an unreadable file hides no other, and files that are not manifests are counted', async () => {
    const project = testProject()
      .write('in/bad.yaml', 'kind: Pod\nmetadata:\n  name: [\n')
      .write('in/deep/good.yml', MISSPELT);
    project
      .write('in/README.md', '')
      .write('in/values.yaml', 'replicas: 1')
      .write('in/tsconfig.json', '{ /* a */ ,')
      .write('in/kustomization.yaml', 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization');
    const { code, stdout } = await project.run('check', 'in', 'in/deep', 'gone.yaml', '--format', 'json');
    const { findings, passedOver } = JSON.parse(stdout);
    expect([code, passedOver]).toEqual([2, 4]);
    expect(findings.map(({ rule, file, line }) => [rule, file, line]).slice(0, 3)).toEqual([
      ['unreadable', 'gone.yaml', undefined],
      ['unreadable', 'in/bad.yaml', 4],
      ['invalid-object', 'in/deep/good.yml', 14],
    ]);
  });

  test.each([
    [
      'an alias bomb',
      `kind: Pod\na0: &a0 [x, x]\n${times(40, (index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]\n`).join('')}`,
      'aliases expand',
    ],
    ['an alias to itself', 'kind: Pod\na: &a [*a]', 'nesting'],
    ['deep YAML', `kind: Pod\na: ${'['.repeat(5000)}${']'.repeat(5000)}`, 'nesting'],
    ['deep JSON', `{"kind":${'['.repeat(50_000)}${']'.repeat(50_000)}}`, 'nesting'],
    ['UTF-16', Buffer.from(`\ufeff${SOFT}`, 'utf16le'), 'not UTF-8'],
    ['a Helm template', 'kind: Pod\nmetadata:\n{{- if .Values.a }}\n  name: a\n', 'template'],
    ['nothing', '', 'no Kubernetes objects in standard input'],
  ])('%s is refused', async (_, input, reason) => {
    expect(await testProject().pipe(input, 'check', '-')).toMatchObject({
      code: 2,
      output: expect.stringContaining(reason),
    });
  });

  test('a file past the size limit is refused unread', async () => {
    const project = testProject().write('huge.yaml', '');
    truncateSync(project.path('huge.yaml'), 2 ** 30);
    expect(await project.run('check', 'huge.yaml')).toMatchObject({
      code: 2,
      output: expect.stringContaining('400 MiB'),
    });
  });

  test('dist is a cluster for each environment, and a Secret is an error only in what we render', async () => {
    const project = testProject().write('secret.json', object('v1', 'Secret', 'a', { stringData: { a: 'b' } }));
    expect((await project.json('check', `${CHECKOUT}/dist`)).findings.map(({ rule }) => rule)).toEqual([
      'no-inventory',
    ]);
    expect(await project.run('check', 'secret.json')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('warning plaintext-secret'),
    });
  });

  test("anyone's YAML can be held to an inventory, an environment and waivers", async () => {
    const project = testProject()
      .withExamples()
      .write('app.json', deployment('web', 1, { nodeSelector: roles('worker-cnf') }));
    project
      .write('waivers.yaml', '- {rule: unschedulable, object: Deployment/demo/web, reason: soon}')
      .write('bad.yaml', '- {rule: unschedulable, object: a}');
    const codeOf = async (...args) => (await project.run('check', 'app.json', ...args)).code;
    const dev = ['--inventory', 'environments/inventory/dev.yaml'];
    expect(
      await Promise.all([
        codeOf(...dev),
        codeOf('-e', 'production'),
        codeOf(...dev, '--waivers', 'waivers.yaml'),
        codeOf('--waivers', 'bad.yaml'),
        codeOf('--format', 'xml'),
      ]),
    ).toEqual([1, 0, 0, 2, 2]);
  });

  test('SARIF has the rule, the level and the place', async () => {
    const { stdout } = await testProject()
      .write('my app.yaml', MISSPELT)
      .run('check', 'my app.yaml', '--format', 'sarif');
    expect(JSON.parse(stdout).runs[0].results[0]).toMatchObject({
      ruleId: 'invalid-object',
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri: 'my%20app.yaml' }, region: { startLine: 14 } } }],
    });
  });

  test('escape codes in a name do not reach the terminal', async () => {
    expect(
      (
        await testProject()
          .write('a.json', object('v1', 'ConfigMap', '\u001b[2J'))
          .run('check', 'a.json')
      ).stdout,
    ).toContain('\\u001b[2J');
  });
});

test('where says why not', async () => {
  const { stdout } = await testProject().withExamples().run('where', 'staging');
  expect(stdout).toContain(
    'topology-exporter-worker: 2 of 2 pods placed, rollout completes\n    yes  worker-0, worker-1\n    no   master-0, master-1, master-2: node affinity rules out node-role.kubernetes.io/master=',
  );
});
