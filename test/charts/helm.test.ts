import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync } from 'node:fs';
import { helm, render } from 'cdk8s-fleet';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { minimalCrd } from '../harness/crds';
import { chartProject, configMap, writeChart, writeImports } from '../support/charts';
import { environment, OPTIONS } from '../support/fleets';
import { edited, job, object, podOf, workload } from '../support/objects';
import { CHECKOUT, expectRefusal, parseYaml, testProject } from '../support/project';

const widgets = minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Namespaced']);
const has = (api) => `{{ .Capabilities.APIVersions.Has "${api}" }}`;
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();

async function objectsOf(project, path = 'one/app') {
  await project.synth();
  return project.objects(`dist/${path}/manifests.yaml`);
}

function withVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

test('the example renders to its committed dist', async () => {
  const project = testProject();
  cpSync(`${CHECKOUT}/examples/charts`, project.root, { recursive: true });
  project.remove('environments/tsconfig.json');
  expect((await project.synth('--check')).stdout).toContain('dist is up to date');
});

describe('a chart sees the declared cluster', () => {
  test('its version and its platform', async () => {
    const data = {
      version: '{{ .Capabilities.KubeVersion.Version }}',
      scc: has('security.openshift.io/v1'),
      route: has('route.openshift.io/v1/Route'),
      policy: has('admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy'),
      extra: has('cert-manager.io/v1'),
    };
    const clusters = {
      one: { kubernetesVersion: '1.29', apiVersions: ['cert-manager.io/v1/Issuer'] },
      two: { platform: 'openshift', kubernetesVersion: '1.31.4' },
    };
    const project = chartProject({ facts: configMap('facts', data) }, { clusters });
    expect([(await objectsOf(project))[0].data, (await objectsOf(project, 'two/app'))[0].data]).toEqual([
      { version: 'v1.29.0', scc: 'false', route: 'false', policy: 'false', extra: 'true' },
      { version: 'v1.31.4', scc: 'true', route: 'true', policy: 'true', extra: 'false' },
    ]);
  });

  test("its environment's CRDs, from charts and constructs alike, and no other environment's", async () => {
    const project = writeChart(testProject(), 'app', {
      a: configMap('a', { widget: has('example.com/v1/Widget'), gadget: has('other.example.com/v1') }),
    });
    writeChart(project, 'operator', {
      crd: `{{- if .Values.on }}\n${stringify(widgets)}{{- end }}`,
      b: configMap('b'),
    });
    const gadgets = JSON.stringify(minimalCrd(['other.example.com/v1', 'Gadget', 'gadgets', 'Cluster']));
    writeImports(
      project,
      `app: helm({ chart: 'charts/app', namespace: 'shop' }), own: (chart) => new ApiObject(chart, 'crd', ${gadgets}),
      operator: helm({ chart: 'charts/operator', namespace: 'shop', values: (_, { name }) => ({ on: name !== 'e6' }) })`,
      { clusters: Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((index) => [`e${index}`, {}])) },
    );
    await project.synth();
    expect(
      [1, 5, 6, 7].map((index) => Object.values(project.objects(`dist/e${index}/app/manifests.yaml`)[0].data).join()),
    ).toEqual(['true,true', 'true,true', 'false,true', 'true,true']);
  });

  test('and nothing of this machine', async () => {
    const project = chartProject({
      a: configMap('a', {
        namespace: '{{ .Release.Namespace }}',
        release: '{{ .Release.Name }}',
        found: '{{ lookup "v1" "Namespace" "" "default" }}',
      }),
    });
    project.write('kubeconfig', 'not: [a kubeconfig');
    withVariables({
      KUBECONFIG: project.path('kubeconfig'),
      HELM_NAMESPACE: 'leak',
      HELM_DEBUG: 'true',
      HELM_DRIVER: 'sql',
    });
    expect((await objectsOf(project))[0].data).toEqual({ namespace: 'shop', release: 'app', found: 'map[]' });
  });
});

test("the objects are Helm's own, each in its namespace, and the Application creates that", async () => {
  const templates = {
    a: 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  annotations:\ndata: {z: "on", a: "0644"}',
    b: object('v1', 'ServiceAccount', 'b', {}, { namespace: 'elsewhere' }),
    c: object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'c', { rules: [] }, { namespace: 'shop' }),
    d: object('unknown.example.com/v1', 'Thing', 'd', { spec: { empty: {}, none: null } }, {}),
  };
  const project = chartProject(templates);
  const ours = await objectsOf(project);
  const bare = (objects) => objects.map((each) => edited(each, 'metadata.namespace', undefined));
  expect(bare(ours)).toEqual(
    bare(parseYaml(execFileSync('helm', ['template', 'app', project.path('charts/app')], { encoding: 'utf8' }))),
  );
  expect(Object.fromEntries(ours.map(({ metadata }) => [metadata.name, metadata.namespace]))).toEqual({
    a: 'shop',
    b: 'elsewhere',
    c: undefined,
    d: 'shop',
  });
  const [{ spec: allowed }, { spec }] = project.objects('dist/_argocd/apps/one.yaml');
  expect([
    spec.destination.namespace,
    spec.syncPolicy.syncOptions[0],
    allowed.clusterResourceWhitelist.map(({ kind }) => kind),
  ]).toEqual(['shop', 'CreateNamespace=true', ['Namespace', 'ClusterRole', 'Thing']]);
});

test('crds/ is included, and a bulky CRD gets a file that is the same in every cluster, and that plan reads', async () => {
  const bulky = edited(widgets, 'spec.versions.0.schema.openAPIV3Schema.description', 'x'.repeat(300_000));
  const project = chartProject(
    { a: configMap('a') },
    { chart: { files: { 'crds/widgets.yaml': stringify(bulky) } }, clusters: { one: {}, two: {} } },
  );
  await project.synth();
  const [one, two] = ['one', 'two'].map((name) => project.read(`dist/${name}/app/crd-widgets.example.com.yaml`));
  expect([one === two, parseYaml(one)[0].metadata.annotations[OPTIONS]]).toEqual([
    true,
    'Prune=false,Delete=false,ServerSideApply=true',
  ]);
  project.commit();
  expect([(await project.run('plan')).stdout, (await project.json('check', 'dist')).objects]).toEqual([
    'No changes.\n',
    10,
  ]);
  project.remove('charts/app/crds');
  expect((await project.run('plan')).stdout).toContain('CustomResourceDefinition/widgets.example.com');
  await project.synth();
  expect(Object.keys(project.dist()).filter((path) => path.includes('crd-'))).toEqual([]);
});

describe('values', () => {
  const echo = {
    a: 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  all: {{ toJson .Values | quote }}',
  };

  test('are merged in order from files, objects and functions, as Helm merges them', async () => {
    const options =
      "values: (cluster, { name }) => ['a, b.yaml', { map: { b: name, gone: null }, list: [cluster.platform], word: 'no', unset: undefined }]";
    const project = chartProject(echo, { options, chart: { values: { map: { gone: 1, kept: 1 }, unset: 'default' } } });
    project.write('a, b.yaml', '\ufeff# mine\r\nmap: {a: on, b: file}\r\nlist: [1, 2]\r\n');
    expect(JSON.parse((await objectsOf(project))[0].data.all)).toEqual({
      map: { a: true, b: 'one', kept: 1 },
      list: ['kubernetes'],
      word: 'no',
      unset: 'default',
    });
  });

  test.each([
    ["values: 'gone.yaml'", /app: gone.yaml cannot be read: there is no such file/, 2],
    ["values: { size: Number('x') }", /index.ts:4.*app: values.size is NaN/s, 1],
    ['values: (async () => ({})) as any', /values is a Promise/, 1],
    ["values: { url: 'https://' + process.env.UNSET }", /unset-value ConfigMap\/shop\/a/, 1],
    ['...{ vaules: {} }', /vaules is not a known setting/, 1],
  ])('%s is refused', (options, pattern, code) => expectRefusal(chartProject(echo, { options }), pattern, code));

  test("are held to the chart's schema", async () => {
    const schema = { type: 'object', additionalProperties: false, properties: { replicas: { type: 'integer' } } };
    await expectRefusal(
      chartProject(echo, { options: 'values: { replcas: 1 }', chart: { files: { 'values.schema.json': schema } } }),
      /app: helm failed.*replcas/s,
    );
  });

  test('but not to one on the network', async () => {
    const schema = { properties: { a: { $ref: 'http://127.0.0.1:1/a.json' } } };
    expect(
      (
        await chartProject(echo, {
          options: 'values: { a: 1 }',
          chart: { files: { 'values.schema.json': schema } },
        }).synth()
      ).stdout,
    ).toContain('refers to a URL');
  });

  test('a slip draws a warning, and a key that the chart does take draws none', async () => {
    const values =
      'controller:\n  replicaCount: 1\n  podLabels: {app: a}\n  securityContext: {runAsUser: 1}\n  image: {tag: a}\n  # images: []\n  port: 1\n';
    const uses =
      '{{ .Values.controller.replicaCount }}{{ .Values.controller.ports }}{{ with .Values.controller }}{{ .images }}{{ end }}';
    const given = {
      replicaCount: 2,
      controller: {
        replicas: 2,
        imgae: {},
        images: [],
        ports: [],
        podLabels: { apps: 'b' },
        securityContext: { runAsGroup: 1 },
        other: 1,
      },
      db: { enabled: true, pasword: 'a' },
      global: { regstry: 'a' },
    };
    const project = chartProject(
      { a: configMap('a', { uses }) },
      {
        options: `values: ${JSON.stringify(given)}`,
        chart: { values, dependencies: [{ name: 'store', alias: 'db', version: '1.0.0' }] },
      },
    );
    writeChart(project, 'store', {}, { folder: 'store', values: { password: '', global: { registry: '' } } });
    execFileSync('helm', ['package', 'store', '-d', 'charts/app/charts'], { cwd: project.root });
    expect((await project.json('check')).findings.map(({ object: name, remedy }) => `${name} ${remedy}`)).toEqual([
      'values/controller.imgae Did you mean controller.image?',
      'values/controller.replicas Did you mean controller.replicaCount?',
      'values/db.pasword Did you mean db.password?',
      'values/global.regstry Did you mean global.registry?',
      'values/replicaCount Did you mean controller.replicaCount?',
    ]);
  });
});

describe('errors', () => {
  test.each([
    [
      configMap('a', { a: '{{ required "give a host" .Values.host }}' }),
      /index.ts:4.*app: helm failed.*app\/templates\/bad.yaml.*give a host/s,
    ],
    ['just: text', /app: app\/templates\/bad.yaml: It holds a document that is not a Kubernetes object/],
    ['{{- if false }}{{- end }}', /app renders nothing.*build: allowEmpty/],
    [
      'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {id: 1234567890123456789}',
      /spec.id is a whole number too large/,
    ],
  ])('template %# is refused, with the component', (bad, pattern) => expectRefusal(chartProject({ bad }), pattern));

  test('a missing chart, a broken archive and a missing Helm say what to do', async () => {
    const project = chartProject({ a: configMap('a') });
    await expectRefusal(
      writeImports(testProject(), "app: helm({ chart: 'charts/a.tgz', namespace: 'a' })"),
      /app: There is no chart at charts\/a.tgz/,
      2,
    );
    await expectRefusal(
      writeImports(testProject().write('a.tgz', '<html>'), "app: helm({ chart: 'a.tgz', namespace: 'a' })"),
      /a.tgz cannot be read as a chart/,
      2,
    );
    withVariables({ FLEET_HELM: project.path('no-helm') });
    await expectRefusal(project, /was not found. Install helm \(https:.*FLEET_HELM/, 2);
  });
});

test('test and uninstall hooks are dropped, install hooks stay, and what the chart keeps is kept', async () => {
  const hooked = (name, annotations) => edited(job(name), 'metadata.annotations', annotations);
  const project = chartProject({
    a: hooked('test', { 'helm.sh/hook': 'test' }),
    b: hooked('install', { 'helm.sh/hook': 'pre-install,pre-upgrade' }),
    c: hooked('uninstall', { 'helm.sh/hook': 'pre-delete' }),
    d: hooked('both', { 'helm.sh/hook': 'post-install, post-delete' }),
    e: hooked('argo', { 'argocd.argoproj.io/hook': 'PostDelete' }),
    f: configMap('kept', {}, { 'helm.sh/resource-policy': 'keep' }),
  });
  expect((await project.synth()).stdout).toMatch(
    /note \(one\) app: uninstall hooks are left out.*Job\/demo\/uninstall/,
  );
  const told = project
    .objects('dist/one/app/manifests.yaml')
    .map(({ metadata: { name, annotations } }) => [name, annotations['helm.sh/hook'] ?? annotations[OPTIONS]]);
  expect(Object.fromEntries(told)).toEqual({
    install: 'pre-install,pre-upgrade',
    both: 'post-install',
    kept: 'Prune=false,Delete=false',
  });
});

describe('a chart that renders differently each time', () => {
  test.each([
    '{{ randAlphaNum 12 }}',
    '{{ uuidv4 }}',
    '{{ now | date "2006" }}',
    '{{ dateInZone "2006-01-02" (now) "UTC" }}',
  ])('%s is refused, with its field', (value) =>
    expectRefusal(
      chartProject({ a: configMap('a', { steady: 'a', value }) }),
      /unstable-output ConfigMap\/shop\/a\n.*\n +data.value differs/,
    ),
  );

  test('passes once that field is patched away, and the word "now" is only a word', async () => {
    const options = "patches: [{ target: { kind: 'ConfigMap' }, patch: [JsonPatch.remove('/data/value')] }]";
    const project = chartProject(
      { a: configMap('a', { text: '{{ "right now" }}{{/* now */}}', value: '{{ now }}' }) },
      { options },
    );
    expect((await objectsOf(project))[0].data).toEqual({ text: 'right now' });
  });
});

test("a chart's Secret is refused with three ways out, each of which works", async () => {
  const secret = `{{- if not .Values.auth.existingSecret }}\n${stringify(object('v1', 'Secret', 'auth', { stringData: { password: 'hunter2' } }, {}))}{{- end }}`;
  const given = (options) =>
    chartProject({ secret, a: configMap('a') }, { options, chart: { values: { auth: { existingSecret: '' } } } });
  expect(await expectRefusal(given(''), /plaintext-secret.*auth.existingSecret.*filter.*waiver/s)).not.toContain(
    'hunter2',
  );
  const ways = [
    "values: { auth: { existingSecret: 'mine' } }",
    "filter: ({ kind }) => kind !== 'Secret'",
    "waivers: [{ rule: 'plaintext-secret', reason: 'a demo' }]",
  ];
  expect(await Promise.all(ways.map(async (way) => namesOf(await objectsOf(given(way)))))).toEqual([
    ['a'],
    ['a'],
    ['a', 'auth'],
  ]);
});

test('the patterns work on a chart', async () => {
  const templates = { a: workload('DaemonSet', 'agent'), b: workload('Deployment', 'web', {}, {}, {}) };
  const options = `build: (chart, cluster) => {
    confineToPool(chart, { cluster, pool: 'worker' });
    inheritControlPlane(chart.node.findChild('Deployment-web'), { namespace: 'shop', nodeSelector: { role: 'hosting' } }); }`;
  const [agent, web] = await objectsOf(
    chartProject(templates, { options, clusters: { one: { platform: 'openshift' } } }),
  );
  expect([agent.metadata.annotations['cdk8s-fleet/pool'], JSON.stringify(podOf(agent).affinity)]).toEqual([
    'worker',
    expect.stringContaining('node-role.kubernetes.io/master'),
  ]);
  expect(podOf(web).nodeSelector).toEqual({ role: 'hosting' });
});

test('identical inputs are rendered once; a long run shows progress in a log', async () => {
  const clusters = Object.fromEntries([...'abcdefgh'].map((name) => [name, {}]));
  const project = chartProject({ a: configMap('a') }, { clusters });
  chmodSync(
    project
      .write('counting-helm', '#!/bin/sh\necho "$1" >> calls\n[ "$1" = template ] && sleep 6\nexec helm "$@"\n')
      .path('counting-helm'),
    0o755,
  );
  withVariables({ FLEET_HELM: project.path('counting-helm') });
  expect((await project.synth()).stderr).toMatch(/^Rendered \d of 8 clusters\n/);
  expect(project.read('calls')).toBe('version\ntemplate\n');
});

test('one CRD from two charts is a duplicate', async () => {
  const project = writeChart(testProject(), 'app', { crd: widgets });
  await expectRefusal(
    writeImports(
      project,
      "a: helm({ chart: 'charts/app', namespace: 'a' }), b: helm({ chart: 'charts/app', namespace: 'b' })",
    ),
    /dist\/one\/b\/manifests.yaml:2.*the other is in dist\/one\/a/s,
  );
});

test("the library's synchronous render, and worker threads, give the same as the command", async () => {
  const project = chartProject(
    { a: configMap('a', { version: '{{ .Capabilities.KubeVersion.Minor }}' }) },
    { clusters: { one: {}, two: {}, three: {} } },
  );
  await project.synth('--threads', '3');
  const environments = [environment('one', { app: helm({ chart: 'charts/app', namespace: 'shop' }) })];
  expect(render({ repoUrl: 'a', environments }, { root: project.root }).files.get('one/app/manifests.yaml').text).toBe(
    project.read('dist/three/app/manifests.yaml'),
  );
});
