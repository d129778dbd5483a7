import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { container, deployment, edited, object, times } from '../../support/objects';
import { testProject } from '../../support/project';

const lines = ({ changes }) => changes.map(({ category, object: name, summary }) => `${category} ${name}: ${summary}`);
const running = (fields) => deployment('web', 1, container(fields));
const settings = (data, name = 'settings') => object('v1', 'ConfigMap', name, { data });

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

  test('an object that changes environment is still compared', async () => {
    const changed = edited(running({ image: 'b' }), 'spec.selector.matchLabels.tier', 'b');
    const on = (one, two) => ({ by: { one: { cluster: { server: one } }, two: { cluster: { server: two } } } });
    const folded = (await committed({ one: { x: [a] }, two: { x: [running({})] } }, oneCluster)).withFleet(
      { one: { x: [a, changed] } },
      oneCluster,
    );
    const fleet = { one: { x: [running({})] }, two: { x: [changed] } };
    const swapped = (await committed({ ...fleet, two: { x: [b] } }, on('https://a', 'https://b'))).withFleet(
      fleet,
      on('https://b', 'https://a'),
    );
    for (const project of [folded, swapped]) {
      const { code, stdout } = await project.run('plan');
      expect([code, stdout]).toEqual([
        1,
        expect.stringMatching(/spec.selector.*adopted, and changed.*image: \S+ → b/s),
      ]);
    }
  });

  test('with pruning off, a move is no race', async () => {
    const options = { argocd: { syncPolicy: { prune: false } } };
    const project = await committed({ one: { x: [a, b], y: [c] } }, options);
    expect(await planned(project.withFleet({ one: { x: [a], y: [b, c] } }, options))).toEqual([
      'move ConfigMap/demo/b: moves from x to y: it is adopted intact',
    ]);
  });

  test("it follows each Application's own settings", async () => {
    const by = {
      manual: { argocd: { syncPolicy: { automated: false } } },
      unpruned: {
        argocd: {
          syncPolicy: { prune: false },
          ignoreDifferences: [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] }],
        },
      },
      pinned: { argocd: { revision: 'v1' } },
    };
    const fleet = (...objects) => Object.fromEntries(Object.keys(by).map((name) => [name, { x: objects }]));
    const project = (await committed(fleet(a, deployment('web', 0)), { by })).withFleet(fleet(deployment('web', 1)), {
      by,
    });
    expect(await planned(project)).toEqual([
      'delete ConfigMap/demo/a: deleted (waits for a person to sync)',
      'delete ConfigMap/demo/a: deleted (waits until v1 has it)',
      expect.stringMatching(/^orphan ConfigMap\/demo\/a: .*waits for a person to prune it/),
      'update Deployment/demo/web: spec.replicas: 0 → 1 (waits for a person to sync)',
      'update Deployment/demo/web: spec.replicas: 0 → 1 (waits until v1 has it)',
      'update Deployment/demo/web: spec.replicas: 0 → 1 (not applied: it is in ignoreDifferences)',
    ]);
  });

  test('with a finalizer, a removed component is deleted', async () => {
    const project = testProject().withFleet({ one: { x: [a], y: [b] } });
    const finalize =
      "argocd: { customize: (each) => { each.metadata.finalizers = ['resources-finalizer.argocd.argoproj.io']; } }, ...settings,";
    await project.replace('environments/index.ts', '...settings,', finalize).synth();
    project.commit();
    expect(await planned(project.withFleet({ one: { x: [a] } }))).toEqual(['delete ConfigMap/demo/b: deleted']);
  });

  test('two copies of dist give the same plan as the fleet', async () => {
    const options = { ...oneCluster, argocd: { syncPolicy: { serverSideApply: true } } };
    const project = await committed({ one: { x: [a, running({})] }, two: { x: [b] } }, options);
    cpSync(project.path('dist'), project.path('old'), { recursive: true });
    await project
      .withFleet(
        { one: { x: [a] }, two: { x: [deployment('web', 1, {}, { strategy: { type: 'Recreate' } })] } },
        options,
      )
      .synth();
    const ofFleet = await planned(project);
    expect(ofFleet.map((line) => line.split(' ')[0])).toEqual(['immutable', 'delete', 'move']);
    expect(await planned(project, 'old', 'dist')).toEqual(ofFleet);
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
