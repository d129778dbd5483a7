import { cpSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { deployment, nodes, object, times } from '../../support/objects';
import { CHECKOUT, expectRefusal, testProject } from '../../support/project';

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
    await expectRefusal(project, /from a worker\n +environments\/index.ts:6/, 1, '--threads', '2');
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

  test('a kill in the middle of a write leaves every manifest whole, and the next run repairs the tree', async () => {
    const [project, reference] = await Promise.all([synthesized(large('1')), synthesized(large('2'))]);
    const before = project.dist();
    // Dies at the given step that touches dist. If that step writes bytes, half of them reach the disk first.
    project.withFleet(large('2')).write(
      'environments/die.ts',
      `import fs from 'node:fs';
      let steps = Number(fs.readFileSync('steps', 'utf8'));
      const calls = fs as any;
      const { openSync: open, writeFileSync: write } = fs;
      const opened = new Map<unknown, string>();
      calls.openSync = (path: string, flags: string, mode?: number) => {
        const file = open(path, flags, mode);
        opened.set(file, path);
        return file;
      };
      for (const name of ['writeFileSync', 'copyFileSync', 'renameSync']) {
        const real = calls[name];
        calls[name] = (first: string, second: any, ...rest: any[]) => {
          if (!String(opened.get(first) ?? first).includes('/dist/') || --steps !== 0) return real(first, second, ...rest);
          if (name === 'writeFileSync') write(first, second.slice(0, second.length / 2));
          if (name === 'copyFileSync') write(second, fs.readFileSync(first).subarray(0, 60));
          process.kill(process.pid, 'SIGKILL');
        };
      }`,
    );
    project.write('environments/index.ts', `import './die';\n${project.read('environments/index.ts')}`);
    const newFilesAfterKillAt = async (step) => {
      // Spares the wait for a dead run's lock, which the last run below does meet.
      project.remove('.dist.lock');
      expect((await project.write('steps', `${step}`).run('synth')).code).toBe(null);
      for (const [path, text] of Object.entries(before))
        expect([text, reference.read(`dist/${path}`)]).toContain(project.read(`dist/${path}`));
      return Object.keys(before).filter((path) => project.read(`dist/${path}`) !== before[path]).length;
    };
    expect(await newFilesAfterKillAt(30)).toBe(0);
    expect(await newFilesAfterKillAt(110)).toSatisfy((count) => count > 0 && count < 60);
    await project.write('steps', '0').synth();
    expect(project.dist()).toEqual(reference.dist());
    expect(readdirSync(project.root)).not.toContain('.dist.lock');
  });

  test("what a kill leaves of a new environment's folder is never read, and never reaches dist", async () => {
    const [before, after] = [{ one: { a: [settings()] } }, { one: { a: [settings()] }, two: { a: [settings('2')] } }];
    const [project, reference] = await Promise.all([synthesized(before), synthesized(after)]);
    const cut = project.read('dist/one/a/manifests.yaml').replace('kind: ', 'kind: [');
    for (const path of ['two.cdk8s-fleet-tmp/dropped', 'three.cdk8s-fleet-tmp/a'])
      project.write(`dist/${path}/manifests.yaml`, cut);
    project.write('dist/two.cdk8s-fleet-tmp/a/manifests.yaml', '');
    expect(await project.run('check', 'dist')).toMatchObject({ code: 0 });
    await project.withFleet(after).synth();
    expect(project.dist()).toEqual(reference.dist());
    expect(readdirSync(project.path('dist')).sort()).toEqual(['_argocd', 'one', 'two']);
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

  test.each([
    'https://bot:hunter2@git.example.com/a.git',
    'https://git.example.com/a.git?private_token=hunter2',
    'ssh://bot:hunter2@git.example.com/a.git',
  ])('credentials in %s, without repeating them', async (repoUrl) => {
    expect(await expectRefusal(testProject().withFleet({ one: {} }, { repoUrl }), /holds credentials/)).not.toContain(
      'hunter2',
    );
  });

  test.each([
    [
      { each: { cluster: { server: 'https://api.undefined' } } },
      /cluster.server is "https:\/\/api.undefined": set the variable/,
    ],
    [{ each: { namespace: 'shop-undefined' } }, /namespace is "shop-undefined": set the variable/],
    [{ argocd: { revision: 'release-undefined' } }, /revision is "release-undefined": set the variable/],
    [{ each: { cluster: { kubernetesVersion: 1.3 } } }, /kubernetesVersion is 1.3, but must be a version in quotes/],
  ])('the settings %j', (options, pattern) => expectRefusal(testProject().withFleet({ one: {} }, options), pattern));

  test('a part of the fleet after a rename, which would leave two owners', async () => {
    const options = { each: { cluster: { server: 'https://same.example.com' } } };
    const project = (await synthesized({ prod: { a: [settings()] } }, options)).withFleet(
      { production: { a: [settings()] } },
      options,
    );
    await expectRefusal(project, /environment prod has the same server.*note \(prod\).*whole fleet/s, 1, 'production');
    await project.synth();
  });

  test("a part of the fleet after a change of Argo CD's namespace", async () => {
    const project = (await synthesized()).withFleet({ one: { a: [settings()] } }, { argocd: { namespace: 'gitops' } });
    await expectRefusal(project, /namespace.*Run synth on the whole fleet/, 2, 'one');
  });

  test('what a finding points into can still be seen', async () => {
    const project = (await synthesized()).withFleet({ one: { a: [settings(), settings('1', 'My_Map')] } });
    const [, file, line] = /(dist\S+):(\d+)/.exec(
      await expectRefusal(project, /cdk8s-fleet show dist\/one\/a\/manifests.yaml/),
    );
    for (const path of [file, `${file}:${line}`, 'one/a'])
      expect((await project.run('show', path)).stdout.split('\n')[line - 1]).toBe('  name: My_Map');
    expect(await project.run('show', 'one/b')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('There are: dist/one/a/'),
    });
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
