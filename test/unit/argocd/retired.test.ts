import { describe, expect, test } from 'vitest';
import { deployment, edited, object } from '../../support/objects';
import { expectRefusal, testProject } from '../../support/project';

const settings = object('v1', 'ConfigMap', 'settings');
const service = edited(
  object('v1', 'Service', 'web', { spec: { ports: [{ port: 80 }] } }),
  'metadata.namespace',
  'old',
);
const APPS = 'dist/_argocd/apps/one.yaml';

function allowed(project) {
  const { destinations, namespaceResourceWhitelist } = project.objects(APPS)[0].spec;
  return [...destinations.map(({ namespace }) => namespace), ...namespaceResourceWhitelist.map(({ kind }) => kind)];
}

/** The Service is in the committed dist, and no longer in the source. */
async function withServiceRemoved(others = {}) {
  const project = testProject().withFleet({ one: { a: [settings, service], ...others } });
  await project.synth();
  project.commit();
  return project.withFleet({ one: { a: [settings] } });
}

test('a project keeps what Argo CD has yet to prune, until it is told to drop it', async () => {
  const project = await withServiceRemoved({ b: [deployment('web', 1)] });
  await project.synth();
  await project.synth('--check');
  expect(allowed(project)).toEqual(['demo', 'old', 'ConfigMap', 'Service']);
  await project.synth('--drop-retired');
  expect(allowed(project)).toEqual(['demo', 'ConfigMap']);
});

test('an object that Argo CD now skips loses its grant at once', async () => {
  const project = await withServiceRemoved();
  await project
    .withFleet({
      one: { a: [settings, edited(service, 'metadata.annotations', { 'argocd.argoproj.io/hook': 'Skip' })] },
    })
    .synth();
  expect(allowed(project)).toEqual(['demo', 'ConfigMap']);
});

describe('a damaged dist loses no grant', () => {
  test.each(['dist', 'dist/_argocd'])('without %s, synth refuses', async (path) => {
    const project = await withServiceRemoved();
    project.remove(path);
    await expectRefusal(project, /git checkout HEAD -- dist/);
    await project.synth('--drop-retired');
  });

  test('but starts afresh when no grant is at stake', async () => {
    const project = (await withServiceRemoved()).withFleet({ one: { a: [service, settings] } });
    project.remove('dist');
    await project.synth();
    expect(allowed(project)).toContain('Service');
  });

  test.each([APPS, 'dist/one/a/manifests.yaml', 'dist/_argocd/root.yaml'])(
    'a merge conflict in %s is refused',
    async (path) => {
      const project = await withServiceRemoved();
      await expectRefusal(
        project.replace(path, 'metadata:\n', '<<<<<<< HEAD\nmetadata:\n=======\n>>>>>>> other\n'),
        /has a merge conflict/,
      );
    },
  );

  test.each([
    ['removed', (project) => project.remove('dist/one')],
    ['unreadable', (project) => project.replace('dist/one/a/manifests.yaml', 'metadata:', 'metadata: [')],
  ])('when the manifests are %s, every grant is kept', async (_, damage) => {
    const project = await withServiceRemoved();
    damage(project);
    await project.synth();
    expect(allowed(project)).toEqual(['demo', 'old', 'ConfigMap', 'Service']);
  });
});

test('a shard that loses its last environment stays, empty, until it is dropped', async () => {
  const project = testProject().withFleet(
    { one: { a: [settings] }, two: { a: [settings] } },
    { argocd: { shards: 64 } },
  );
  const mayEmpty = () =>
    project
      .objects('dist/_argocd/apps/_shards.yaml')
      .map(({ spec }) => spec.syncPolicy.automated.allowEmpty ?? false)
      .sort();
  await project.synth();
  await project.withFleet({ one: { a: [settings] } }, { argocd: { shards: 64 } }).synth();
  await project.synth('--check');
  await project.synth('one');
  expect(mayEmpty()).toEqual([false, true]);
  await project.synth('--drop-retired');
  expect([mayEmpty(), Object.keys(project.dist()).filter((path) => path.includes('/shards/')).length]).toEqual([
    [false],
    1,
  ]);
});
