import { expect, test } from 'vitest';
import { edited } from '../../support/objects';
import { expectRefusal } from '../../support/project';
import { STAGES, StagedFleet, stagedFleet, web } from '../../support/stages';

const ALL = { dev: 1, edge: 1, east: 1, west: 1 };
const on = (name) => ({ cluster: { server: `https://${name}.example.com` } });

test('a new environment is written at once, and a new component waits', async () => {
  const fleet = await stagedFleet();
  fleet.stageOf.north = 'production';
  fleet.shared.cache = [web(1, 'cache')];
  expect(await fleet.push()).toContain('cache, to be added (east, west)');
  expect(fleet.tags('cache')).toEqual({ dev: 1, north: 1 });
});

test('a removed component and a removed environment wait their turn', async () => {
  const fleet = await stagedFleet();
  delete fleet.shared.api;
  delete fleet.stageOf.west;
  expect(await fleet.push()).toContain('web, to be removed (west)');
  await fleet.project.synth('--check');
  await fleet.promote('canary');
  expect([fleet.tags(), fleet.tags('api')]).toEqual([ALL, { east: 1, west: 1 }]);
  await fleet.promote('production');
  expect(Object.keys(fleet.project.dist()).filter((path) => /west|api/.test(path))).toEqual([]);
});

test('a renamed environment changes in one commit, when its stage is promoted', async () => {
  const fleet = await stagedFleet();
  fleet.stageOf = { dev: 'test', edge: 'canary', east: 'production', pacific: 'production' };
  fleet.by.pacific = on('west');
  await fleet.push();
  expect(fleet.tags()).toEqual(ALL);
  const half = await fleet.project.run('promote', 'production', '-e', 'pacific');
  expect([half.code, half.output]).toEqual([1, expect.stringContaining('duplicate')]);
  await fleet.promote('production');
  expect(fleet.tags()).toEqual({ dev: 1, edge: 1, east: 1, pacific: 1 });
});

test('half of a renamed component is not promoted', async () => {
  const fleet = await stagedFleet();
  fleet.shared = { site: fleet.shared.web, api: fleet.shared.api };
  await fleet.push();
  const half = await fleet.project.run('promote', 'canary', '-c', 'site');
  expect([half.code, half.output]).toEqual([1, expect.stringContaining('Promote both sides together')]);
  await fleet.promote('canary', '-c', 'site', '-c', 'web');
  expect([fleet.tags('site'), fleet.tags()]).toEqual([
    { dev: 1, edge: 1 },
    { east: 1, west: 1 },
  ]);
});

test('an object that moves to an earlier stage on the same server is not in both at once', async () => {
  const fleet = await stagedFleet((each) => {
    each.by.dev = on('east');
    each.own.dev = { tools: [web(1, 'tools')] };
  });
  fleet.own = { dev: { ...fleet.own.dev, api: fleet.shared.api }, east: { web: fleet.shared.web } };
  await expectRefusal(fleet.save(), /duplicate.*only while the rest waits/s);
});

test('an environment follows the stage that it moves to', async () => {
  const fleet = await stagedFleet();
  Object.assign(fleet.stageOf, { dev: 'production', west: 'test' });
  fleet.shared.web = [web(2)];
  await fleet.push();
  expect(fleet.tags()).toEqual({ ...ALL, west: 2 });
  await fleet.project.synth('--check');
});

test('a fleet takes up stages without a change to any cluster, and gives them up', async () => {
  const fleet = await stagedFleet((each) => {
    each.settings = {};
    each.stageOf = { dev: undefined, edge: undefined, east: undefined, west: undefined };
  });
  const before = fleet.project.dist();
  const staged = new StagedFleet(fleet.project);
  staged.shared.web = [web(2)];
  await staged.push();
  expect(fleet.tags()).toEqual({ ...ALL, dev: 2 });
  await staged.promote('canary');
  await fleet.push();
  expect(fleet.project.dist()).toEqual(before);
});

test('Applications that wait follow the root to shards and to a new repository', async () => {
  const fleet = await stagedFleet();
  fleet.shared.web = [web(2)];
  Object.assign(fleet.settings, { repoUrl: 'https://git.example.com/moved.git', argocd: { shards: 2 } });
  await fleet.push();
  await fleet.project.synth('--check');
  const east = Object.entries(fleet.project.dist()).filter(([path]) => path.endsWith('east.yaml'));
  expect(east).toEqual([[expect.stringContaining('_argocd/shards/'), expect.not.stringContaining('fleet.git')]]);
  expect(fleet.tags()).toEqual({ ...ALL, dev: 2 });
});

test('a project keeps the grants that a promotion needs for pruning', async () => {
  const fleet = await stagedFleet();
  fleet.shared.api = [edited(web(1, 'api'), 'metadata.namespace', 'other')];
  fleet.shared.web = [edited(web(1), 'metadata.namespace', 'other')];
  await fleet.push();
  await fleet.push('--drop-retired');
  const namespaces = () =>
    fleet.project.objects('dist/_argocd/apps/edge.yaml')[0].spec.destinations.map(({ namespace }) => namespace);
  expect(namespaces()).toEqual(['demo']);
  await fleet.promote('canary');
  expect(namespaces()).toEqual(['demo', 'other']);
  await fleet.promote('canary', '--drop-retired');
  expect(namespaces()).toEqual(['other']);
});

test.each([
  ['no stage', { stages: STAGES }, undefined, /dev.*stage/s],
  ['an unknown stage', { stages: STAGES }, 'prod', /"prod".*test, canary, production/s],
  ['a stage without stages', {}, 'test', /stages/],
  ['a stage twice', { stages: [...STAGES, 'test'] }, 'test', /"test"/],
])('%s is refused', async (_, settings, stage, pattern) => {
  const fleet = new StagedFleet();
  Object.assign(fleet, { settings, stageOf: { ...fleet.stageOf, dev: stage } });
  await expectRefusal(fleet.save(), pattern);
});
