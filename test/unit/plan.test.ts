import { plan } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { KINDS_WITH_IMMUTABLE_FIELDS } from '../../src/plan/immutable';
import { container, daemonSet, deployment, edited, job, node, object, requesting, times } from '../support/objects';
import { testProject } from '../support/project';
import { UPDATE_CASES } from '../support/update-cases';

const lines = ({ changes }) => changes.map(({ category, object: name, summary }) => `${category} ${name}: ${summary}`);
const summaries = (before, after) =>
  plan([before], [after])
    .changes.filter(({ category }) => category !== 'finding')
    .map(({ category, summary }) => `${category} ${summary.replace('spec.template.spec.', '')}`);
const running = (fields) => deployment('web', 1, container(fields));
const settings = (data, name = 'settings') => object('v1', 'ConfigMap', name, { data });

describe('immutable fields', () => {
  test.each(UPDATE_CASES)('$before.kind', ({ before, updates }) => {
    const verdicts = updates.map(({ path, after }) => [
      path,
      plan([before], [after]).changes.some(({ category }) => category === 'immutable'),
    ]);
    expect(verdicts).toEqual(updates.map(({ path, isRefused }) => [path, isRefused]));
  });

  test('every kind with a verdict has cases, which the real server is also given', () => {
    expect(new Set(UPDATE_CASES.map(({ before }) => before.kind))).toEqual(
      new Set(KINDS_WITH_IMMUTABLE_FIELDS.map((kind) => kind.split('/')[1])),
    );
  });

  test('a hook is recreated instead', () => {
    const hook = (image) =>
      edited(job('once', container({ image })), 'metadata.annotations', { 'argocd.argoproj.io/hook': 'PreSync' });
    expect(summaries(hook('a'), hook('b'))).toEqual(['restart containers[main].image: a → b']);
  });
});

describe('fields', () => {
  test('lists are matched by their keys, and flags by their names', () => {
    const env = (...names) => names.map((name) => ({ name, value: name }));
    expect(
      summaries(
        running({ env: env('A', 'B'), args: ['--v', '2', '--a'] }),
        running({ env: env('NEW', 'A', 'B'), args: ['--skip-nodes-with-local-storage=false', '--v=4', '--a'] }),
      ),
    ).toEqual([
      'restart containers[main].env[NEW]: unset → {"name":"NEW","value":"NEW"}',
      'restart containers[main].args --v: 2 → 4',
      'restart containers[main].args --skip-nodes-with-local-storage: unset → false',
    ]);
    expect(summaries(running({ env: env('A', 'B') }), running({ env: env('B', 'A') }))).toEqual([
      'restart containers[main].env: the order or the spelling changes',
    ]);
  });

  test('only a real change to the pod template restarts', () => {
    expect(summaries(deployment('web', 1), deployment('web', 2))).toEqual(['update spec.replicas: 1 → 2']);
    expect(
      summaries(
        deployment('web', 1, requesting('1000m')),
        deployment('web', 1, { ...requesting(1), dnsPolicy: 'ClusterFirst', tolerations: [] }),
      ).join(),
    ).not.toContain('restart');
    const onDelete = (image) => daemonSet('agent', container({ image }), { updateStrategy: { type: 'OnDelete' } });
    expect(summaries(onDelete('a'), onDelete('b'))).toEqual(['update containers[main].image: a → b']);
  });

  test("a checksum's values are left out, so that environments share the change", () => {
    const hashed = (hash) =>
      edited(deployment('web', 1), 'spec.template.metadata.annotations', { 'checksum/config': hash });
    expect(summaries(hashed('0123abcd'), hashed('4567abcd'))).toEqual([
      'restart spec.template.metadata.annotations.checksum/config changes',
    ]);
  });

  test('a long text shows its changed lines', () => {
    expect(summaries(settings({ a: 'one\ntwo\nthree\n' }), settings({ a: 'one\n2\nthree\n' }))).toEqual([
      'update data.a:\n-two\n+2',
    ]);
  });

  test('secret values never appear', () => {
    const secret = (value) =>
      object(
        'v1',
        'Secret',
        'a',
        { data: { a: btoa(value) }, stringData: { b: value } },
        { annotations: { copy: value } },
      );
    const template = (...objects) => object('template.openshift.io/v1', 'Template', 'a', { objects });
    const result = plan([secret('old-value'), template()], [secret('new-value'), template(secret('new-value'))]);
    expect(lines(result)).toContain('update Secret/a: data.b: (hidden) → (hidden)');
    expect(JSON.stringify(result)).not.toMatch(new RegExp(`-value|${btoa('new-value')}|${btoa('old-value')}`));
  });

  test('nodes and findings that come and go', () => {
    const on = (gpu) => [
      daemonSet('agent', { nodeSelector: { gpu } }),
      deployment('web', 1, { nodeSelector: { gpu: gpu === 'a' ? 'a' : 'none' } }),
    ];
    expect(lines(plan(on('a'), on('b'), [node('n-a', { gpu: 'a' }), node('n-b', { gpu: 'b' })])).slice(2)).toEqual([
      'nodes DaemonSet/demo/agent: loses n-a',
      'nodes DaemonSet/demo/agent: gains n-b',
      'nodes Deployment/demo/web: loses n-a',
      expect.stringMatching(/^finding Deployment\/demo\/web: new error unschedulable/),
    ]);
  });
});

describe('against Git', () => {
  const namespace = object('v1', 'Namespace', 'demo', {}, {});
  const [a, b, c] = ['a', 'b', 'c'].map((name) => settings({}, name));
  const oneCluster = { each: { cluster: { server: 'https://same.example.com' } } };

  async function committed(fleet, options = undefined, project = testProject()) {
    await project.withFleet(fleet, options).synth();
    project.commit();
    return project;
  }
  const planned = async (project, ...args) =>
    lines(await project.json('plan', ...args)).filter((line) => !/ App(?:lication|Project)\//.test(line));

  test('adding a pool reads as the worker exporter leaving its nodes', async () => {
    const project = testProject().withExamples();
    await project.synth();
    project.commit();
    project.replace(
      'environments/staging.ts',
      "openShift('staging')",
      "{ ...openShift('staging'), pools: ['master', 'worker', 'worker-cnf'].map((name) => rolePool(name)) }",
    );
    const { code, stdout } = await project
      .replace('environments/staging.ts', 'import type { Environment }', 'import { type Environment, rolePool }')
      .run('plan');
    expect([code, stdout]).toEqual([0, expect.stringContaining('topology-exporter-worker\n      loses worker-1\n')]);
    expect(stdout.split('\n').length).toBeLessThan(15);
    expect(project.git('status', '--short')).toBe('M environments/staging.ts');
  });

  test('tells deletion from abandonment, and a race from an adoption', async () => {
    const project = await committed({
      one: { kept: [namespace, a, b], gone: [c], renamed: [deployment('web', 1)] },
      two: { x: [a] },
    });
    expect(
      await planned(project.withFleet({ one: { kept: [], taker: [b], 'new-name': [deployment('web', 1)] } })),
    ).toEqual([
      'delete ConfigMap/demo/a: deleted',
      expect.stringMatching(/^orphan ConfigMap\/demo\/a: .*environment is gone/),
      expect.stringMatching(/^orphan ConfigMap\/demo\/c: .*component gone is gone/),
      expect.stringMatching(/^orphan Namespace\/demo: .*Prune=false/),
      expect.stringMatching(/^move ConfigMap\/demo\/b: moves from kept to taker: a race/),
      'move Deployment/demo/web: moves from renamed to new-name: it is adopted intact',
    ]);
  });

  test('follows objects between environments of one cluster, and to another server', async () => {
    const project = await committed({ one: { x: [a, b] }, old: { x: [c] } }, oneCluster);
    expect(await planned(project.withFleet({ one: { x: [a] }, renamed: { x: [c, b] } }, oneCluster))).toEqual([
      expect.stringMatching(/^move ConfigMap\/demo\/b: .*a race/),
      expect.stringContaining('renamed from old'),
    ]);
    expect((await planned(project.withFleet({ one: { x: [a] } }), '-e', 'one'))[0]).toMatch(
      /^orphan ConfigMap\/demo\/a: .*another server/,
    );
  });

  test('a changed selector exits 1', async () => {
    const project = await committed({ one: { x: [deployment('web', 1)] } });
    expect(
      await project.withFleet({ one: { x: [edited(deployment('api', 1), 'metadata.name', 'web')] } }).run('plan'),
    ).toMatchObject({ code: 1, stdout: expect.stringContaining('Refused as immutable') });
  });

  test.each([
    [true, 1],
    [false, 0],
  ])('RollingUpdate to Recreate, with server-side apply %s, exits %i', async (serverSideApply, code) => {
    const options = { argocd: { syncPolicy: { serverSideApply } } };
    const project = await committed({ one: { x: [deployment('web', 1)] } }, options);
    project.withFleet({ one: { x: [deployment('web', 1, {}, { strategy: { type: 'Recreate' } })] } }, options);
    expect(await project.run('plan')).toMatchObject({ code, stdout: expect.stringContaining('unset → Recreate') });
  });

  test('one change in many environments is shown once, even where names differ by environment', async () => {
    const fleet = (image) =>
      Object.fromEntries(
        times(120, (index) => [
          `e${index}`,
          { x: [edited(running({ image }), 'metadata.namespace', `shop-e${index}`)] },
        ]),
      );
    const { changes } = await (await committed(fleet('a'))).withFleet(fleet('b')).json('plan', '--threads', '2');
    expect(changes).toMatchObject([{ object: 'Deployment/shop-<environment>/web', environments: { length: 120 } }]);
  });

  test('a first commit, a missing ref, a shallow clone, a subfolder and no repository', async () => {
    const repository = testProject();
    const project = testProject(repository.path('fleet')).withFleet({ one: { x: [a] } });
    expect(await project.run('plan')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not in a Git repository'),
    });
    repository.git('init', '-q');
    expect(await planned(project)).toEqual(['create ConfigMap/demo/a: created']);
    await project.synth();
    repository.commit();
    repository.commit();
    expect((await project.run('plan', '--base', 'HEAD~1')).stdout).toBe('No changes.\n');
    for (const ref of ['nope', '--output=x'])
      expect(await project.run('plan', `--base=${ref}`)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('Git knows no commit'),
      });
    repository.git('clone', '-q', '--depth=1', `file://${repository.root}`, 'shallow');
    const shallow = testProject(repository.path('shallow/fleet'));
    expect([(await shallow.run('plan')).stdout, (await shallow.run('plan', '--base', 'HEAD~1')).stderr]).toEqual([
      'No changes.\n',
      expect.stringContaining('shallow clone'),
    ]);
  });
});

describe('Markdown, for two folders', () => {
  const markdownOf = async (before, after) =>
    (
      await testProject()
        .write('old/all.json', before)
        .write('new/all.json', after)
        .run('plan', 'old', 'new', '--format', 'markdown')
    ).stdout;

  test('markup stays inside its fence', async () => {
    const markdown = await markdownOf([settings({ a: 'x\n' })], [settings({ a: '````\n<img src=x> @team [a](b)\n' })]);
    expect(markdown.replace(/^(`{5})text\n.*?\n\1$/gms, '')).not.toMatch(/img|@team|`/);
    expect(markdown).toContain('<img src=x>');
  });

  test('it fits a comment, keeps the dangerous part, and says what it left out', async () => {
    const many = (value) => times(3000, (index) => settings({ a: value }, `map-${index}`));
    const markdown = await markdownOf([...many('ä'), settings({}, 'zz-deleted')], many('ö'));
    expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
    expect(markdown).toMatch(/zz-deleted.*Left out to fit GitHub's size limit:\*\* \d+ under "Changed"/s);
  });
});
