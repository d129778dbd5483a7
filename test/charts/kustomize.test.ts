import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { configMap, writeImports } from '../support/charts';
import { edited } from '../support/objects';
import { expectRefusal, parseYaml, testProject } from '../support/project';

function withBase(base = {}, options = '') {
  const project = testProject()
    .write('base/map.yaml', stringify(configMap('a', { url: 'https://example.com' })))
    .write('base/kustomization.yaml', stringify({ resources: ['map.yaml'], ...base }))
    .write(
      'overlay/kustomization.yaml',
      stringify({
        resources: ['../base'],
        namePrefix: 'x-',
        configMapGenerator: [{ name: 'b', literals: ['url=https://example.com'] }],
      }),
    );
  return writeImports(project, `app: kustomize({ path: 'overlay', namespace: 'shop', ${options} })`);
}

test("the objects are Kustomize's own, in the namespace", async () => {
  const project = withBase();
  await project.synth();
  const theirs = parseYaml(execFileSync('kustomize', ['build', project.path('overlay')], { encoding: 'utf8' }));
  expect(project.objects('dist/one/app/manifests.yaml')).toEqual(
    theirs.map((each) => edited(each, 'metadata.namespace', 'shop')),
  );
});

test('they can be filtered and patched', async () => {
  const project = withBase(
    {},
    "filter: ({ metadata }) => metadata?.name === 'x-a', patches: [{ target: {}, patch: (map) => { map.data = {}; } }]",
  );
  await project.synth();
  expect(project.objects('dist/one/app/manifests.yaml')).toEqual([
    edited(configMap('x-a'), 'metadata.namespace', 'shop'),
  ]);
});

test.each([
  { resources: ['https://bot:hunter2@127.0.0.1:1/a.git//base?ref=v1'] },
  { components: ['git@127.0.0.1:a/b.git'] },
  { bases: ['ssh://git@127.0.0.1:1/a'] },
  { patches: [{ path: 'http://127.0.0.1:1/patch.yaml' }] },
  { configMapGenerator: [{ name: 'c', files: ['key=http://127.0.0.1:1/a'] }] },
])('the remote in %j is refused', async (base) => {
  expect(
    await expectRefusal(withBase(base), /app: base\/kustomization.yaml names .*never uses the network/),
  ).not.toContain('hunter2');
});

test("Kustomize's errors name the component, and a folder must be a kustomization", async () => {
  await expectRefusal(withBase({ resources: ['gone.yaml'] }), /index.ts:4.*app: kustomize failed.*gone.yaml/s);
  await expectRefusal(
    writeImports(testProject(), "app: kustomize({ path: 'nowhere' })"),
    /app: There is no kustomization.yaml in nowhere/,
    2,
  );
});
