import { ApiObject, JsonPatch } from 'cdk8s';
import { allowEmpty, manifests, render } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { configMap } from '../../support/charts';
import { environment, holding } from '../../support/fleets';
import { edited, job } from '../../support/objects';
import { testProject } from '../../support/project';

function imported(options, files = {}) {
  const project = testProject()
    .write(
      'yaml/a.yaml',
      `\ufeff# first\r\n---\r\n${stringify(configMap('a', { key: 'one' })).replaceAll('\n', '\r\n')}---\r\n`,
    )
    .write('yaml/deep/b.json', { apiVersion: 'v1', kind: 'List', items: [configMap('b')] })
    .write('yaml/README.md', 'not a manifest');
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  const environments = ['one', 'two'].map((name) =>
    environment(name, { app: manifests({ path: 'yaml', ...options }) }, { namespace: 'fallback' }),
  );
  const rendered = render({ repoUrl: 'a', environments }, { root: project.root });
  return ['one', 'two'].map((name) => rendered.files.get(`${name}/app/manifests.yaml`).objects);
}
const namesOf = ([objects]) => objects.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);

test("a folder is read however its files were saved, into the given namespace or the environment's", () => {
  expect([imported({}), imported({ namespace: 'shop', path: ['yaml/a.yaml'] })].map(namesOf)).toEqual([
    ['fallback/a', 'fallback/b'],
    ['shop/a'],
  ]);
});

test('a patch changes only its own environment', () => {
  const patches = [
    { target: { kind: 'ConfigMap', name: 'a*' }, patch: (map, _, { name }) => (map.data.key += `-${name}`) },
    { target: { name: 'a' }, patch: [JsonPatch.add('/data/more', 'x')] },
  ];
  expect(imported({ patches }).map(([{ data }]) => data)).toEqual([
    { key: 'one-one', more: 'x' },
    { key: 'one-two', more: 'x' },
  ]);
});

test('constructs can join, change and depend on the objects', () => {
  const build = (chart) => {
    const a = chart.node.findChild('ConfigMap-a');
    a.metadata.addLabel('team', 'x');
    a.addJsonPatch(JsonPatch.replace('/data/key', 'two'));
    new ApiObject(chart, 'c', configMap('c')).addDependency(a);
  };
  const result = imported({ namespace: 'shop', build });
  expect(namesOf(result)).toEqual(['shop/a', 'shop/b', 'shop/c']);
  expect(result[1]).toMatchObject([
    { metadata: { labels: { team: 'x' } }, data: { key: 'two' } },
    {},
    { metadata: { annotations: { 'argocd.argoproj.io/sync-wave': '1' } } },
  ]);
});

test.each([
  [
    { patches: [{ target: { kind: 'ConfigMap', name: 'c' }, patch: [] }] },
    {},
    /app: The patch for .* matches no object. There are: ConfigMap\/fallback\/a/,
  ],
  [
    { patches: [{ target: { name: 'a' }, patch: [JsonPatch.add('/spec/a/b', 1)] }] },
    {},
    /A patch failed on ConfigMap\/fallback\/a/,
  ],
  [{ filter: () => false }, {}, /app renders nothing/],
  [{ path: 'gone' }, {}, /app: gone: It cannot be read/],
  [{ path: 'https://example.com/a.yaml' }, {}, /must be a path in the project/],
  [{}, { 'yaml/bad.yaml': 'kind: Pod\na: [' }, /yaml\/bad.yaml:\d+: It cannot be read/],
  [{}, { 'yaml/kustomization.yaml': 'resources: []' }, /Use kustomize\(\)/],
])('case %# is refused', (options, files, pattern) => expect(() => imported(options, files)).toThrow(pattern));

test('the marker lets an import be empty', () => {
  expect(imported({ filter: () => false, build: allowEmpty })).toEqual([[], []]);
});

test("a chart's uninstall hook is dropped from constructs too, but one in Argo CD's words is the user's own", () => {
  const hooked = (name, annotations) => edited(job(name), 'metadata.annotations', annotations);
  const app = holding(
    hooked('a', { 'helm.sh/hook': 'post-delete' }),
    hooked('b', { 'argocd.argoproj.io/hook': 'PostDelete' }),
  );
  expect(
    namesOf([
      render({ repoUrl: 'a', environments: [environment('one', { app })] }).files.get('one/app/manifests.yaml').objects,
    ]),
  ).toEqual(['demo/b']);
});
