import { describe, expect, test } from 'vitest';
import { deployment, edited, object } from '../../support/objects';
import { expectRefusal, TestProject, testProject } from '../../support/project';
import { StagedFleet, stagedFleet, web } from '../../support/stages';

/** The new image is committed in the first stage. */
async function withNewImage() {
  const fleet = await stagedFleet();
  fleet.shared.web = [web(2)];
  return { fleet, project: fleet.project, said: await fleet.push() };
}

async function expectNoPromotion(project, pattern, code, ...args) {
  const before = project.dist();
  const { code: actual, output } = await project.run('promote', ...args);
  expect([actual, output]).toEqual([code, expect.stringMatching(pattern)]);
  expect(project.dist()).toEqual(before);
}

test('one edit reaches the stages one at a time, and a revert takes the last one back', async () => {
  const { fleet, project, said } = await withNewImage();
  expect(said).toContain(
    'Waiting for promote production:\n  web (east, west)\n    example.com/web:1 → example.com/web:2',
  );
  expect(fleet.tags()).toEqual({ dev: 2, edge: 1, east: 1, west: 1 });
  await expectNoPromotion(project, /canary: edge, web\nRun promote canary and commit first/, 1, 'production');
  await fleet.promote('canary');
  expect(fleet.tags()).toEqual({ dev: 2, edge: 2, east: 1, west: 1 });
  await fleet.promote('production');
  expect(fleet.tags()).toEqual({ dev: 2, edge: 2, east: 2, west: 2 });
  project.git('revert', '--no-edit', 'HEAD');
  await project.synth('--check');
  await project.synth();
  expect(fleet.tags()).toEqual({ dev: 2, edge: 2, east: 1, west: 1 });
});

test('a stage before it must be committed, and --force goes ahead', async () => {
  const fleet = await stagedFleet();
  fleet.shared.web = [web(2)];
  await fleet.save().synth();
  await expectNoPromotion(fleet.project, /test: dev, web\nRun synth and commit first/, 1, 'canary');
  await fleet.promote('production', '--force');
  await fleet.project.synth('--check');
  expect(fleet.tags()).toEqual({ dev: 2, edge: 1, east: 2, west: 2 });
});

test('chosen components and environments go, though others wait in the stages before', async () => {
  const fleet = await stagedFleet();
  const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'reader', {}, {});
  const service = object('v1', 'Service', 'api', { spec: { ports: [{ port: 80 }] } });
  fleet.shared = { web: [web(2), role], api: [web(2, 'api'), service] };
  await fleet.push();
  await fleet.promote('canary', '-c', 'web');
  await expectNoPromotion(fleet.project, /canary: edge, api/, 1, 'production', '-c', 'api');
  await fleet.promote('production', '-c', 'web', '-e', 'ea*');
  expect([fleet.tags(), fleet.tags('api')]).toEqual([
    { dev: 2, edge: 2, east: 2, west: 1 },
    { dev: 2, edge: 1, east: 1, west: 1 },
  ]);
  const applications = fleet.project.read('dist/_argocd/apps/east.yaml');
  expect([applications.includes('kind: ClusterRole'), applications.includes('kind: Service')]).toEqual([true, false]);
  await fleet.project.synth('--check');
});

test('a mistake that only production would meet stops the first synth', async () => {
  const fleet = await stagedFleet();
  fleet.shared.web = [web(2)];
  fleet.own.west = { web: [edited(deployment('web', 1), 'spec.selector.matchLabels.app', 'other')] };
  await expectRefusal(fleet.save(), /west/);
});

test('a shallow clone promotes', async () => {
  const { project } = await withNewImage();
  const folder = testProject();
  folder.git('clone', '-q', '--depth', '1', `file://${project.root}`, 'clone');
  const clone = new StagedFleet(new TestProject(folder.path('clone')));
  await clone.project.synth('--check');
  await clone.promote('canary');
  expect(clone.tags()).toEqual({ dev: 2, edge: 2, east: 1, west: 1 });
});

test.each([
  [['prod'], /no stage "prod". There are: test, canary, production/],
  [['canary', '-c', 'wbe'], /"wbe".*api, web/],
  [['canary', '-e', 'east'], /east/],
])('promote %j is a usage error', async (args, pattern) => {
  await expectNoPromotion((await stagedFleet()).project, pattern, 2, ...args);
});

describe('a hand edit to a stage that waits', () => {
  const FILE = 'dist/east/web/manifests.yaml';

  test.each([
    ['a changed file', (project) => project.replace(FILE, 'replicas: 1', 'replicas: 5')],
    ['the new image, put in early', (project) => project.replace(FILE, 'web:1', 'web:2')],
    ['a deleted file', (project) => project.remove(FILE)],
    ['a deleted dist', (project) => project.remove('dist')],
  ])('%s fails, also once it is committed', async (name, edit) => {
    const { project } = await withNewImage();
    await project.synth('--check');
    edit(project);
    await expectRefusal(project, /edited-by-hand/);
    if (name !== 'a deleted dist') project.commit();
    await expectRefusal(project, /dist\/east\/web\/manifests.yaml/, 1, '--check');
  });

  test('is undone where the source still renders what was promoted', async () => {
    const { project } = await withNewImage();
    const before = project.dist();
    project.replace('dist/east/api/manifests.yaml', 'replicas: 1', 'replicas: 5');
    project.replace('dist/_argocd/apps/east.yaml', 'prune: true', 'prune: false');
    project.write('dist/east/web/more.yaml', project.read(FILE));
    await expectRefusal(
      project,
      /stale +dist\/east\/api\/manifests.yaml\nextra +dist\/east\/web\/more.yaml/,
      1,
      '--check',
    );
    await project.synth();
    expect(project.dist()).toEqual(before);
  });

  test('CRLF from a checkout is none', async () => {
    const { project } = await withNewImage();
    for (const [path, text] of Object.entries(project.dist()))
      project.write(`dist/${path}`, text.replaceAll('\n', '\r\n'));
    await project.synth('--check');
  });
});

describe('with a dump of the Applications', () => {
  const dump = (revision, change = {}) => ({
    apiVersion: 'v1',
    kind: 'List',
    items: ['dev--web', 'dev--api'].map((name) => {
      const status = {
        sync: { status: 'Synced', revision },
        health: { status: 'Healthy' },
        ...(name === 'dev--web' && change),
      };
      return object('argoproj.io/v1alpha1', 'Application', name, { status }, { namespace: 'argocd' });
    }),
  });

  test('only Synced and Healthy at a revision with the change will do', async () => {
    const { fleet, project } = await withNewImage();
    const [earlier, changed] = ['HEAD~', 'HEAD'].map((name) => project.git('rev-parse', name));
    project.commit();
    for (const [applications, pattern] of [
      [dump(earlier), /:\n {2}dev--web is at \w+, which does not have the change\nWait/],
      [dump(changed, { health: { status: 'Progressing' } }), /dev--web is Synced and Progressing/],
      [dump(changed, { operationState: { phase: 'Failed' } }), /dev--web has a sync that is Failed/],
      [dump('1'.repeat(40)), /which this clone lacks: run `git fetch origin 1+`/],
      [dump(changed).items[1], /dev--web is not in the dump/],
    ]) {
      project.write('dump.json', applications);
      await expectNoPromotion(project, pattern, 1, 'canary', '--applications', 'dump.json');
    }
    project.write('dump.json', dump(changed));
    await fleet.promote('canary', '--applications', 'dump.json');
    expect(fleet.tags().edge).toBe(2);
  });
});

test('status and plan tell what this commit does from what waits', async () => {
  const fleet = await stagedFleet();
  fleet.shared.web = [web(2)];
  const project = fleet.save();
  const restarted = async (...args) => {
    const { changes, waiting } = await project.json('plan', ...args);
    return [
      changes.flatMap(({ environments }) => environments).sort(),
      waiting.map(({ environment }) => environment).sort(),
    ];
  };
  expect(await restarted()).toEqual([['dev'], ['east', 'edge', 'west']]);
  await fleet.push();
  expect(await restarted()).toEqual([[], ['east', 'edge', 'west']]);
  expect(await restarted('--promote', 'canary')).toEqual([['edge'], ['east', 'west']]);
  await project.run('promote', 'canary');
  expect(await restarted()).toEqual([['edge'], ['east', 'west']]);
  expect((await project.run('plan', '-f', 'markdown')).stdout).toMatch(
    /### Not in this commit\n\n```\w*\nWaiting for promote production/,
  );
  expect((await project.run('status')).stdout.trim().split('\n')).toEqual([
    'api',
    '  test        current',
    '  canary      current',
    '  production  current',
    'web',
    '  test        current',
    '  canary      current',
    '  production  waiting in east, west',
    '                example.com/web:1 → example.com/web:2',
  ]);
});

test('plan tells which objects a revert leaves running, and promoting the old source prunes them', async () => {
  const fleet = await stagedFleet();
  const { project } = fleet;
  const departures = async () =>
    (await project.json('plan', '--base', 'HEAD~', '-e', 'edge')).changes
      .filter(({ category }) => ['delete', 'orphan'].includes(category))
      .map(({ category, object }) => `${category} ${object}`);
  fleet.shared.web = [web(1), web(1, 'worker'), object('v1', 'ServiceAccount', 'worker')];
  await fleet.push();
  await fleet.promote('canary');
  project.git('revert', '--no-edit', 'HEAD');
  expect(await departures()).toEqual(['delete Deployment/demo/worker', 'orphan ServiceAccount/demo/worker']);
  await fleet.promote('canary');
  fleet.shared.web = [web(1)];
  await fleet.push();
  await fleet.promote('canary');
  expect(await departures()).toEqual(['delete Deployment/demo/worker', 'delete ServiceAccount/demo/worker']);
});
