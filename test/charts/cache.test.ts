import { chmodSync, cpSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { minimalCrd } from '../harness/crds';
import { CACHE, cacheText, damageCache } from '../support/cache';
import { chartProject, configMap, writeChart, writeImports } from '../support/charts';
import { edited, object } from '../support/objects';
import { expectRefusal, testProject } from '../support/project';

afterEach(() => vi.unstubAllEnvs());

const largeCrd = (word) =>
  edited(
    minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Namespaced']),
    'spec.versions.0.schema.openAPIV3Schema.description',
    `${word} `.repeat(9000),
  );

/** Gives the runs of `helm template` that a synth makes. */
function counting(project) {
  chmodSync(project.write('helm.sh', '#!/bin/sh\necho "$1" >> calls\nexec helm "$@"\n').path('helm.sh'), 0o755);
  vi.stubEnv('FLEET_HELM', project.path('helm.sh'));
  return async () => {
    await project.write('calls', '').synth();
    return project.read('calls').split('template').length - 1;
  };
}

test('a warm cache prints and writes what none does, over random edits', { timeout: 300_000 }, async () => {
  const project = testProject();
  const parts = ['template', 'defaults', 'file', 'subchart', 'crd', 'values', 'version', 'namespace', 'base', 'patch'];
  const write = ({ template, defaults, file, subchart, crd, values, version, namespace, base, patch }) => {
    const data = {
      template: `t${template}`,
      values: '{{ .Values.a }} {{ .Values.b }} {{ .Files.Get "file.txt" }}',
      cluster: '{{ .Capabilities.KubeVersion.Minor }} {{ .Release.Namespace }}',
    };
    const files = { 'file.txt': `f${file}`, 'crds/widgets.yaml': stringify(largeCrd(`c${crd}`)) };
    writeChart(project, 'app', { a: configMap('a', data) }, { values: { a: defaults, b: 0 }, files });
    writeChart(project, 'sub', { b: configMap('b', { a: `s${subchart}` }) }, { folder: 'charts/app/charts/sub' });
    project
      .write('values.yaml', { b: values })
      .write('base/map.yaml', configMap('c', { a: `b${base}` }))
      .write('base/kustomization.yaml', { resources: ['map.yaml'] })
      .write('overlay/kustomization.yaml', { resources: ['../base'] });
    writeImports(
      project,
      `app: helm({ chart: 'charts/app', namespace: 'n${namespace}', values: 'values.yaml',
        patches: [{ target: { kind: 'ConfigMap' }, patch: [JsonPatch.add('/data/patch', 'p${patch}')] }] }),
      base: kustomize({ path: 'overlay', namespace: 'shop' })`,
      { clusters: { one: { kubernetesVersion: `1.3${version}` }, two: {} } },
    );
  };
  const outcomeWith = async (cache) => {
    vi.stubEnv('FLEET_CACHE', cache);
    project.remove('dist');
    if (project.has('before')) cpSync(project.path('before'), project.path('dist'), { recursive: true });
    return [(await project.synth()).stdout, project.dist()];
  };
  // Each part changes once, and then some change back.
  const [order, again] = fc.sample(fc.shuffledSubarray(parts, { minLength: parts.length }), { seed: 17, numRuns: 2 });
  const state = Object.fromEntries(parts.map((part) => [part, 0]));
  let last;
  for (const [step, part] of ['none', ...order, ...again.slice(0, 4)].entries()) {
    state[part] ^= 1;
    write(state);
    if (step === 6 || step === 13) damageCache(project, step);
    const [warm, cold] = [await outcomeWith(''), await outcomeWith('off')];
    expect(warm).toEqual(cold);
    expect(warm[1]).not.toEqual(last);
    last = warm[1];
    cpSync(project.path('dist'), project.path('before'), { recursive: true });
  }
});

test('Helm runs once for each input, and again only for a changed one or under another version', async () => {
  const project = chartProject(
    { a: configMap('a', { version: '{{ .Capabilities.KubeVersion.Minor }}' }) },
    { clusters: { one: {}, two: {}, three: { kubernetesVersion: '1.30' } } },
  );
  const runs = counting(project);
  expect([await runs(), await runs()]).toEqual([2, 0]);
  project.replace('environments/index.ts', '1.30', '1.29');
  expect(await runs()).toBe(1);
  project.replace('helm.sh', 'exec helm', `exec ${process.env.FLEET_TEST_OTHER_HELM}`);
  expect(await runs()).toBe(2);
  project.remove(CACHE);
  expect(await runs()).toBe(2);
});

test.each([
  ['is waived', "waivers: [{ rule: 'plaintext-secret', reason: 'a demo' }]"],
  ['is filtered away', "filter: ({ kind }) => kind !== 'Secret'"],
])('nothing of a chart is kept if it has a Secret that %s', async (_, options) => {
  const secret = object('v1', 'Secret', 'auth', { stringData: { password: '{{ .Values.password }}' } }, {});
  const project = chartProject(
    { secret, a: configMap('a', { url: 'db://admin:{{ .Values.password }}@db' }) },
    { options: `values: { password: 'hunter2' }, ${options}` },
  );
  await project.synth();
  expect(cacheText(project)).not.toBe('');
  expect(cacheText(project)).not.toContain('hunter2');
});

test('a chart that uses chance is refused each time, and only if that part of it runs', async () => {
  const value = '{{ if .Values.on }}{{ randAlpha 9 }}{{ end }}';
  const project = chartProject({ a: configMap('a', { value }) }, { options: 'values: { on: false }' });
  const runs = counting(project);
  expect([await runs(), await runs()]).toEqual([1, 0]);
  project.replace('environments/index.ts', 'on: false', 'on: true');
  await expectRefusal(project, /unstable-output/);
  await expectRefusal(project, /unstable-output/);
});

test('so is one that is handed chance through its values', () =>
  expectRefusal(
    chartProject(
      { a: configMap('a', { value: '{{ tpl .Values.text . }}' }) },
      { options: "values: { text: '{{ randAlpha 9 }}' }" },
    ),
    /unstable-output/,
  ));
