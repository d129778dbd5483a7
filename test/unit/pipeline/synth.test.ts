import { cpSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { until } from '../../harness/until';
import { deployment, edited, nodes, object, times } from '../../support/objects';
import { CHECKOUT, testProject } from '../../support/project';

const settings = (value = '1', name = 'settings') => object('v1', 'ConfigMap', name, { data: { value } });
const service = object('v1', 'Service', 'web', { spec: { ports: [{ port: 80 }] } });
const large = (value) =>
  Object.fromEntries(
    times(60, (index) => [`env-${index}`, { a: [settings(value), deployment('web', 2)], b: [service] }]),
  );

async function synthesized(
  fleet = { one: { a: [settings()], b: [service] }, two: { a: [settings()] } },
  options = undefined,
) {
  const project = testProject().withFleet(fleet, options);
  await project.synth();
  return project;
}

/** The run fails, says why without a stack, and leaves dist as it was. */
async function expectRefusal(project, pattern, code = 1, ...args) {
  const before = project.dist();
  const { code: actual, output } = await project.run('synth', ...args);
  expect([actual, output]).toEqual([code, expect.stringMatching(pattern)]);
  expect(output).not.toMatch(/^\s+at /m);
  expect(project.dist()).toEqual(before);
}

test('the examples render to the committed dist, also from an installed package and with CRLF', async () => {
  const project = testProject().withExamples();
  cpSync(`${CHECKOUT}/dist`, project.path('dist'), { recursive: true });
  project.write(
    'dist/dev/console/manifests.yaml',
    project.read('dist/dev/console/manifests.yaml').replaceAll('\n', '\r\n'),
  );
  expect(await project.run('synth', '--check')).toMatchObject({
    code: 0,
    stdout: '5 environments, no findings. dist is up to date.\n',
  });
});

describe('what is written', () => {
  test('--check reports what is stale, and writes nothing', async () => {
    const project = (await synthesized()).withFleet({ one: { a: [settings('2')], c: [service] } });
    await expectRefusal(project, /stale +dist\/one\/a.*\nextra +dist\/one\/b.*\nmissing +dist\/one\/c/, 1, '--check');
  });

  test('a part of the fleet leaves the rest alone', async () => {
    const project = (await synthesized()).withFleet({ one: { a: [settings('2')] }, other: { a: [settings()] } });
    const before = project.dist();
    await project.synth('on*');
    expect(Object.keys(before).filter((path) => project.dist()[path] !== before[path])).toEqual([
      '_argocd/apps/one.yaml',
      'one/a/manifests.yaml',
      'one/b/manifests.yaml',
    ]);
    await expectRefusal(project, /No environment matches "prod". There are: one, other/, 2, 'prod');
  });

  test("stale files go, users' files stay, and unchanged ones are not touched", async () => {
    const project = (await synthesized()).write('dist/README.md', 'mine').write('dist/two/a/notes.txt', 'mine');
    utimesSync(project.path('dist/one/a/manifests.yaml'), 1, 1);
    await project.withFleet({ one: { a: [settings()] } }).synth();
    expect(Object.keys(project.dist())).toEqual([
      'README.md',
      '_argocd/apps/one.yaml',
      '_argocd/root.yaml',
      'one/a/manifests.yaml',
      'two/a/notes.txt',
    ]);
    expect([project.has('dist/one/b'), statSync(project.path('dist/one/a/manifests.yaml')).mtimeMs]).toEqual([
      false,
      1000,
    ]);
  });

  test('an edit by hand is undone', async () => {
    const project = await synthesized();
    const before = project.dist();
    await project.replace('dist/one/a/manifests.yaml', '"1"', '"2"').synth();
    expect(project.dist()).toEqual(before);
  });

  test("a user's file in a generated file's place is not overwritten", async () => {
    await expectRefusal((await synthesized()).write('dist/one/a/manifests.yaml', 'mine: true'), /lacks the header/);
  });

  test('no link is followed, to write or to delete', async () => {
    const project = await synthesized();
    cpSync(project.path('dist/two'), project.path('outside'), { recursive: true });
    symlinkSync(project.path('outside'), project.path('dist/three'));
    await project.synth();
    await expectRefusal(project.withFleet({ three: { a: [settings('2')] } }), /dist\/three is a symbolic link/);
    expect(project.objects('outside/a/manifests.yaml')).toEqual([settings()]);
  });

  test('threads, and what dist held before, change neither dist nor the findings', async () => {
    const project = testProject().withFleet(large('1'));
    const run = async (threads) => [
      (await project.synth('--threads', threads)).stdout.replace(/^(?:added|\.\.\.|\d+ environments|After).*\n/gm, ''),
      project.dist(),
    ];
    const cold = await run('1');
    expect(cold[0]).toContain('in 60 environments');
    expect(await run('3')).toEqual(cold);
    project.remove('dist');
    expect(await run('3')).toEqual(cold);
  });

  test('workers do take part, and their failures are reported', async () => {
    const project = testProject().write(
      'environments/index.ts',
      `import { existsSync, writeFileSync } from 'node:fs';
      import { isMainThread } from 'node:worker_threads';
      import { defineFleet } from 'cdk8s-fleet';
      function meet() {
        if (isMainThread) while (!existsSync('met'));
        else { writeFileSync('met', ''); throw new Error('from a worker'); }
      }
      export default defineFleet({ repoUrl: 'a', environments: ['a', 'b'].map((name) => ({ name, cluster: { platform: 'kubernetes', kubernetesVersion: '1.31', server: 'https://' + name }, components: { meet } })) });`,
    );
    await expectRefusal(project, /environments\/index.ts:6.*\n +from a worker/, 1, '--threads', '2');
  });

  test('two runs at once do not mix', async () => {
    const project = testProject().withFleet(large('1'));
    project.replace(
      'environments/index.ts',
      "readFileSync(__dirname + '/data.json', 'utf8')",
      "readFileSync(__dirname + '/data.json', 'utf8').replaceAll('\"1\"', '\"' + process.pid + '\"')",
    );
    expect((await Promise.all(times(3, () => project.run('synth')))).map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(
      new Set(times(60, (index) => project.objects(`dist/env-${index}/a/manifests.yaml`)[0].data.value)).size,
    ).toBe(1);
  });

  test('after a kill every manifest is whole, and the next run repairs the tree', async () => {
    const [project, reference] = await Promise.all([synthesized(large('1')), synthesized(large('2'))]);
    const before = project.dist();
    const { child, done } = project.withFleet(large('2')).start('synth');
    await until('the lock', () => project.has('.dist.lock') || child.exitCode !== null);
    child.kill('SIGKILL');
    await done;
    // What a kill in the middle of a write leaves.
    project
      .write('dist/env-1/a/manifests.yaml.cdk8s-fleet-tmp', '# Gener')
      .write('dist/gone/a/manifests.yaml.cdk8s-fleet-tmp', '');
    for (const [path, text] of Object.entries(before))
      expect([text, reference.read(`dist/${path}`)]).toContain(project.read(`dist/${path}`));
    await project.synth();
    expect(project.dist()).toEqual(reference.dist());
    expect(readdirSync(project.root)).not.toContain('.dist.lock');
  });
});

describe('what is refused', () => {
  test('a type error, which cdk8s-plus would swallow', async () => {
    const project = (await synthesized()).write(
      'environments/bad.ts',
      "import type { k8s } from 'cdk8s-plus-28';\nexport const pod: k8s.PodSpec = { containers: [], hostPID: true };",
    );
    await expectRefusal(
      project
        .write('environments/index.ts', `import './bad';\n${project.read('environments/index.ts')}`)
        .replace('environments/data.json', '"1"', '"2"'),
      /environments\/bad.ts:2:\d+: error.*hostPID/,
    );
  });

  test("a construct's complaint, at the user's line", async () => {
    await expectRefusal(
      testProject().withExamples().replace('environments/production.ts', "pools: ['worker-cnf']", "pools: ['cnf']"),
      /environments\/production.ts:\d+, in production\n +cpu-reclaimer\/reclaimer\/agent: There is no pool "cnf"/,
    );
  });

  test.each([
    ['an environment name', { Prod: { a: [] } }, /Environment "Prod": name is "Prod"/],
    ['a component name', { one: { '../up': [] } }, /component's name is "\.\.\/up"/],
    ['an object name', { one: { a: [settings('1', 'My_Map')] } }, /invalid-object.*\n.*dist\/one\/a\/manifests.yaml:5/],
    ['one object twice', { one: { a: [settings()], b: [settings('2')] } }, /duplicate-object/],
    [
      'a Secret with data',
      { one: { a: [object('v1', 'Secret', 'a', { stringData: { password: 'x' } })] } },
      /error plaintext-secret/,
    ],
    ['the skip marker', { one: { a: [settings('+argocd:skip-file-rendering')] } }, /argocd-skips/],
    [
      'more than 10 MB',
      { one: { a: times(11, (index) => settings('x'.repeat(1e6), `part-${index}`)) } },
      /more than 10 MB/,
    ],
    ['two Applications of one name', { 'a--b': { c: [] }, a: { 'b--c': [] } }, /would both render Application a--b--c/],
  ])('%s', async (_, fleet, pattern) => expectRefusal((await synthesized()).withFleet(fleet), pattern));

  test('one object in two environments of one cluster, even when only one is rendered', async () => {
    const options = { each: { cluster: { server: 'https://same.example.com' } } };
    const project = (await synthesized({ one: { a: [settings()] }, two: { a: [service] } }, options)).withFleet(
      { one: { a: [settings()] }, two: { a: [settings()] } },
      options,
    );
    for (const args of [[], ['two']]) await expectRefusal(project, /rendered twice for one cluster/, 1, ...args);
  });

  test('a file that would take an Application over', async () => {
    await expectRefusal(
      (await synthesized()).write('dist/one/a/kustomization.yaml', 'resources: []'),
      /pass over the generated manifests/,
    );
  });

  test('credentials in the repository URL, without repeating them', async () => {
    const { code, output } = await testProject()
      .withFleet({ one: {} }, { repoUrl: 'https://bot:hunter2@git.example.com/a.git' })
      .run('synth');
    expect([code, output.includes('holds credentials'), output.includes('hunter2')]).toEqual([1, true, false]);
  });

  test('a pod with no node, until it is waived', async () => {
    const fleet = { one: { a: [deployment('web', 1, { nodeSelector: { gpu: 'yes' } })] } };
    const project = testProject()
      .write('nodes.json', nodes(2))
      .withFleet(fleet, { each: { inventory: 'nodes.json' } });
    await expectRefusal(project, /unschedulable Deployment\/demo\/web/);
    await project
      .withFleet(fleet, {
        each: {
          inventory: 'nodes.json',
          waivers: [{ rule: 'unschedulable', object: 'Deployment/demo/web', reason: 'scales from zero' }],
        },
      })
      .synth();
    await expectRefusal(
      project.withFleet(fleet, { each: { inventory: 'gone.yaml' } }),
      /Inventory gone.yaml cannot be read/,
      2,
    );
  });

  test('a folder with no fleet', () => expectRefusal(testProject(), /no environments\/index.ts here/, 2));
});

test('a project keeps what Argo CD has yet to prune, until it is told to drop it', async () => {
  const project = await synthesized({
    one: { a: [settings(), edited(service, 'metadata.namespace', 'old')], b: [deployment('web', 1)] },
  });
  const allowed = () => {
    const { destinations, namespaceResourceWhitelist } = project.objects('dist/_argocd/apps/one.yaml')[0].spec;
    return [...destinations.map(({ namespace }) => namespace), ...namespaceResourceWhitelist.map(({ kind }) => kind)];
  };
  await project.withFleet({ one: { a: [settings()] } }).synth();
  await project.synth('--check');
  expect(allowed()).toEqual(['demo', 'old', 'ConfigMap', 'Service']);
  await project.synth('--drop-retired');
  expect(allowed()).toEqual(['demo', 'ConfigMap']);
});
