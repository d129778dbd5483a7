import { describe, expect, test } from 'vitest';
import { until } from '../../harness/until';
import { times } from '../../support/objects';
import { expectRefusal, testProject } from '../../support/project';

/** A project whose dist is in order, and whose component is then replaced. */
async function changedTo(source, options = undefined) {
  const project = testProject().withComponent('(chart) => map(chart)', { names: options?.names });
  await project.synth();
  return project.withComponent(source, options);
}

describe('a component that loses objects is refused', () => {
  const manifest = "{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'b' } }";
  test.each([
    ['(chart) => { if (!process.env.UNSET) return; map(chart); }', /app renders nothing.*allowEmpty/],
    [`() => (${manifest})`, /app returns a Secret that is not in its chart/],
    [`(chart) => [map(chart), ${manifest}]`, /app returns a Secret/],
    ['() => (chart: Chart) => map(chart)', /app returns a function/],
    ['function* (chart) { yield map(chart); }', /app is a generator/],
    [
      "(chart) => { map(chart); ['b'].forEach(async (name) => { await null; map(chart, name); }); }",
      /after it has returned/,
    ],
    ["(chart) => { map(chart); setTimeout(() => map(chart, 'b'), 300); }", /after it has returned/],
    [
      "(chart) => { map(chart); require('node:fs').readFile('.gitignore', () => map(chart, 'b')); }",
      /after it has returned/,
    ],
    [
      "(chart) => { const a = map(chart); require('node:child_process').exec('sleep 0.2', () => a.metadata.addLabel('a', 'b')); }",
      /after it has returned/,
    ],
    [
      "(chart) => { map(chart); void (async () => { await new Promise((go) => setTimeout(go, 300)); throw new Error('too late'); })(); }",
      /too late/,
    ],
    ['() => process.exit(0)', /process.exit was called/],
    ['(chart) => { map(chart); setTimeout(() => process.exit(0), 50); }', /process.exit was called/],
    ['() => { throw { code: 7 }; }', /\{"code":7\}/],
  ])('%s', async (source, pattern) => {
    const output = await expectRefusal(await changedTo(source), pattern);
    expect(output).toContain('environments/index.ts:4');
  });

  test('also by --check, and on a worker', async () => {
    const names = times(30, (index) => `e${index}`);
    await expectRefusal(await changedTo('() => process.exit(0)'), /process.exit/, 1, '--check');
    const late =
      "(chart) => { map(chart); for (const end = Date.now() + 40; Date.now() < end; ); if (!require('node:worker_threads').isMainThread) setTimeout(() => map(chart, 'b'), 50); }";
    await expectRefusal(await changedTo(late, { names }), /after it has returned/, 1, '--threads', '2');
  });

  test('but the marker empties it, and only that switches the guard off', async () => {
    const guardOf = (project) => project.objects('dist/_argocd/apps/one.yaml')[1].spec.syncPolicy.automated.allowEmpty;
    const project = await changedTo('(chart) => { allowEmpty(chart); map(chart); }');
    await project.synth();
    expect(guardOf(project)).toBeUndefined();
    await project.withComponent('allowEmpty').synth();
    expect([guardOf(project), project.objects('dist/one/app/manifests.yaml')]).toEqual([true, []]);
  });
});

describe("an error points at the user's line", () => {
  test('also with another inventory', async () => {
    const project = testProject()
      .withComponent("() => { throw new Error('no'); }")
      .write('nodes.yaml', 'apiVersion: v1\nkind: Node\nmetadata: {name: a}');
    expect((await project.json('check', '-i', 'nodes.yaml')).findings).toMatchObject([
      { file: 'environments/index.ts', line: 4, component: 'app' },
    ]);
  });

  test('also when cdk8s-plus throws after the component has returned', async () => {
    const project = testProject().withComponent(
      "(chart) => {\nmap(chart);\nnew Deployment(chart, 'web');\nmap(chart, 'b'); }",
      {
        prelude: "import { Deployment } from 'cdk8s-plus-28';",
      },
    );
    await expectRefusal(project, /environments\/index.ts:6,.*at least 1 container/s);
  });

  test.each([
    'JSON.parse(\'{"password": hunter2}\')',
    "JSON.parse('hunter2')",
    `require(${JSON.stringify(require.resolve('yaml'))}.slice(0)).parse('a: b\\npassword: hunter2: x')`,
    `require(${JSON.stringify(require.resolve('yaml'))}.slice(0)).parse('password: *hunter2')`,
    `require(${JSON.stringify(require.resolve('js-yaml'))}.slice(0)).load('a: b\\npassword: hunter2: x')`,
  ])('and does not echo what parser %# was reading', async (call) => {
    expect(await expectRefusal(testProject().withComponent(`() => { ${call}; }`), /index.ts:4/)).not.toContain(
      'hunter',
    );
  });
});

describe('output that differs from run to run', () => {
  const names = ['one', 'two'];
  test.each([
    ['new Date().toISOString().slice(0, 10)', ''],
    ['String(Math.random())', ''],
    ['stamp', 'const stamp = String(new Date().getFullYear());'],
    ['id', "const id = require('node:crypto').randomUUID();"],
    ['String(port++)', 'let port = 30000;'],
  ])('%s is refused, with its field', async (value, prelude) => {
    const project = await changedTo(`(chart) => map(chart, 'a', { steady: 'a', built: ${value} })`, { prelude, names });
    await expectRefusal(project, /unstable-output ConfigMap\/a\n.*\n +data.built differs/);
  });

  test('is found in one environment among many', async () => {
    const source = "(chart, _, { name }) => map(chart, 'a', name === 'e40' ? { at: String(Date.now()) } : {})";
    await expectRefusal(
      await changedTo(source, { names: times(60, (index) => `e${index}`) }),
      /in e40\n +data.at differs/,
    );
  });

  test('a counter that gives the same each time, and a fixed date, are fine', async () => {
    const project = testProject().withComponent(
      "(chart) => map(chart, 'a', { port: String(port++), at: new Date(0).toISOString() })",
      { prelude: 'let port = 1;' },
    );
    expect((await project.synth()).stdout).toContain('no findings');
  });
});

describe("a component's side effects", () => {
  test('its logs corrupt no format', async () => {
    const project = await changedTo("(chart) => { console.log('NOISE'); process.stdout.write('NOISE'); map(chart); }", {
      prelude: "console.info('NOISE');",
    });
    project.commit();
    for (const [command, format] of [
      ['check', 'json'],
      ['check', 'sarif'],
      ['where', 'html'],
      ['plan', 'markdown'],
    ]) {
      const { code, stdout, stderr } = await project.run(command, '--format', format);
      expect([code, stdout.length > 0, stdout.includes('NOISE'), stderr.includes('NOISE')]).toEqual([
        0,
        true,
        false,
        true,
      ]);
    }
  });

  test('a leftover timer does not hold the command', async () => {
    const project = await changedTo('(chart) => { map(chart); setTimeout(() => {}, 600_000); }', {
      prelude: 'setInterval(() => {}, 100);',
    });
    expect((await project.synth()).stdout).toContain('left a timer running');
  });

  test('SIGTERM stops a loop', async () => {
    const project = testProject().withComponent("() => { require('node:fs').writeFileSync('looping', ''); for (;;); }");
    const { child, done } = project.start('synth');
    await until('the loop', () => project.has('looping'));
    child.kill('SIGTERM');
    await done;
    expect(child.signalCode).toBe('SIGTERM');
  });

  test('a slow one keeps the lock', async () => {
    const project = testProject().withComponent(
      "(chart) => { if (!fs.existsSync('slow')) { fs.writeFileSync('slow', ''); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 8000); } map(chart); }",
      { prelude: "import fs from 'node:fs';" },
    );
    const slow = project.run('synth');
    await until('the slow component', () => project.has('slow'));
    const [first, second] = await Promise.all([slow, project.run('synth')]);
    expect([first.stdout, second.stdout]).toEqual([
      expect.stringContaining('3 added'),
      expect.stringContaining('up to date'),
    ]);
  });
});
