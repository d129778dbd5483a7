import { ApiObject, JsonPatch, Lazy } from 'cdk8s';
import { render } from 'cdk8s-fleet';
import { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readYaml } from '../../src/yaml/read';
import { writeYaml } from '../../src/yaml/write';
import { writeYamlCached } from '../../src/yaml/write-cached';
import { minimalCrd } from '../harness/crds';
import { awkwardStrings } from '../support/awkward-strings';
import { KUBERNETES, object, rendered, times, workload } from '../support/objects';

const WAVE = 'argocd.argoproj.io/sync-wave';
const OPTIONS = 'argocd.argoproj.io/sync-options';

const environment = (name, components, rest = {}) => ({
  name,
  cluster: { ...KUBERNETES, server: `https://${name}.example.com` },
  components,
  ...rest,
});
const filesOf = (environments, argocd = undefined) =>
  render({ repoUrl: 'https://git.example.com/a.git', environments, argocd }).files;
const fileOf = (component, rest = {}) =>
  filesOf([environment('one', { a: component }, rest)]).get('one/a/manifests.yaml');
const holding =
  (...objects) =>
  (chart) =>
    objects.map((each, index) => new ApiObject(chart, `o${index}`, each));
const map = (scope, name, annotations = undefined) =>
  new ApiObject(scope, name, object('v1', 'ConfigMap', name, {}, { annotations }));

test('every string survives Go, YAML 1.1 and YAML 1.2, as a key and as a value', () => {
  const spec = Object.fromEntries(awkwardStrings(3000, 1).map((text) => [text, text]));
  const { text } = fileOf(holding(object('example.com/v1', 'Widget', 'a', { spec })));
  const readings = [
    readYaml(text, (error) => expect.fail(error.message))[0].value,
    parse(text, { version: '1.1' }),
    parse(text),
  ];
  for (const { spec: read } of readings) expect(new Map(Object.entries(read))).toEqual(new Map(Object.entries(spec)));
});

test('the writer gives the same text with a cold cache, a warm one and none', () => {
  const text = fc.constantFrom(...awkwardStrings(200, 3), 'blank-7f3a9c');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const property = fc.property(fc.array(fc.record({ spec: value }, { noNullPrototype: true })), (objects) => {
    expect([writeYamlCached(objects), writeYamlCached(objects)]).toEqual(times(2, () => objects.map(writeYaml)));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('objects come out as stock cdk8s renders them', () => {
  const build = (chart) => {
    const lazy = Lazy.any({ produce: () => ({ b: [{ name: 'a', value: 'b' }], a: null }) });
    new ApiObject(
      chart,
      'lazy',
      object('example.com/v1', 'Widget', 'a', { spec: { lazy, env: { name: 'a', value: 1 }, gone: undefined } }),
    ).addJsonPatch(JsonPatch.add('/spec/z', 1));
    new k8s.KubePriorityClass(chart, 'value', { metadata: { name: 'a' }, value: 1, description: 'b' });
    new k8s.KubeService(chart, 'union', {
      metadata: { name: 'a' },
      spec: { ports: [{ port: 80, targetPort: k8s.IntOrString.fromString('http') }] },
    });
  };
  expect(JSON.stringify(fileOf(build).objects)).toBe(JSON.stringify(rendered(build)));
});

test('keys that cdk8s chokes on pass through its typed classes too', () => {
  const data = JSON.parse('{"constructor":"a","__proto__":"b"}');
  expect(fileOf((chart) => new k8s.KubeConfigMap(chart, 'a', { data })).text).toContain(
    '  __proto__: b\n  constructor: a\n',
  );
});

test.each([
  [Number.NaN, 'spec.size is NaN'],
  [[1 / 0], 'spec.size[0] is Infinity'],
  ['\ud800', 'half of a Unicode character'],
])('%s is refused', (size, message) =>
  expect(() => fileOf(holding(object('example.com/v1', 'Widget', 'a', { spec: { size } })))).toThrow(message),
);

test('an async component is refused', () => {
  expect(() => fileOf(async () => {})).toThrow('async function');
});

test('cluster-scoped objects lose the namespace of their chart', () => {
  const kinds = [
    ['v1', 'Namespace'],
    ['security.openshift.io/v1', 'SecurityContextConstraints'],
    ['example.com/v1', 'Widget'],
    ['example.com/v1', 'Declared'],
    ['example.com/v1', 'Other'],
    ['v1', 'ConfigMap'],
  ];
  const objects = [
    ...kinds.map(([apiVersion, kind]) => object(apiVersion, kind, 'a', {}, {})),
    minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Cluster']),
  ];
  const { objects: written } = fileOf(holding(...objects), {
    namespace: 'shop',
    clusterScopedKinds: ['example.com/Declared'],
  });
  expect(written.filter(({ metadata }) => metadata.namespace).map(({ kind }) => kind)).toEqual(['Other', 'ConfigMap']);
});

describe('sync waves', () => {
  test('follow dependencies, through constructs and past waves set by hand', () => {
    const { objects } = fileOf((chart) => {
      const group = new Construct(chart, 'group');
      const [first, second] = [map(chart, 'first', { [WAVE]: '5' }), map(group, 'second')];
      map(group, 'third').addDependency(second);
      group.node.addDependency(first);
      map(chart, 'last').addDependency(group);
      map(chart, 'free');
    });
    expect(Object.fromEntries(objects.map(({ metadata }) => [metadata.name, metadata.annotations?.[WAVE]]))).toEqual({
      first: '5',
      second: '6',
      third: '7',
      last: '8',
      free: undefined,
    });
  });

  test('cannot form a circle, or cross components', () => {
    const circle = (chart) => {
      const [a, b] = [map(chart, 'a'), map(chart, 'b')];
      a.addDependency(b);
      b.addDependency(a);
    };
    expect(() => fileOf(circle)).toThrow('a/a -> a/b -> a/a');
    const shared = [];
    expect(() =>
      filesOf([
        environment('one', {
          a: (chart) => shared.push(map(chart, 'a')),
          b: (chart) => map(chart, 'b').addDependency(...shared),
        }),
      ]),
    ).toThrow('put both in one component');
  });
});

test('what holds data is kept from deletion, unless it says otherwise, and a large object is applied server-side', () => {
  const objects = [
    object('v1', 'PersistentVolumeClaim', 'a'),
    workload('StatefulSet', 'a', {}, { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } }),
    object('v1', 'Namespace', 'a', {}, { annotations: { [OPTIONS]: 'Prune=confirm' } }),
    object('v1', 'ConfigMap', 'large', { data: { a: '<'.repeat(50_000) } }),
    object('v1', 'ConfigMap', 'small'),
  ];
  expect(fileOf(holding(...objects)).objects.map(({ metadata }) => metadata.annotations?.[OPTIONS])).toEqual([
    'Prune=false,Delete=false',
    'Prune=false,Delete=false',
    'Prune=confirm,Delete=false',
    'ServerSideApply=true',
    undefined,
  ]);
});

describe("Argo CD's objects", () => {
  test('follow the settings, and have no finalizer', () => {
    const argocd = {
      namespace: 'openshift-gitops',
      revision: 'v1',
      distPath: 'fleet/dist/',
      syncPolicy: { automated: false, serverSideApply: true },
    };
    const [, { metadata, spec }] = filesOf(
      [environment('one', { a: holding(object('v1', 'ConfigMap', 'a')) })],
      argocd,
    ).get('_argocd/apps/one.yaml').objects;
    expect([metadata.namespace, metadata.finalizers, spec.source.path, spec.source.targetRevision]).toEqual([
      'openshift-gitops',
      undefined,
      'fleet/dist/one/a',
      'v1',
    ]);
    expect([spec.syncPolicy.automated, spec.syncPolicy.syncOptions]).toEqual([undefined, ['ServerSideApply=true']]);
  });

  test.each([
    [undefined, { limit: 10 }],
    ['3.1.9', { limit: 10 }],
    ['3.2', { limit: 20, refresh: true }],
    ['v3.10.0', { limit: 20, refresh: true }],
  ])('Argo CD %s retries with %o', (version, retry) => {
    const files = filesOf([environment('one', { a: holding(object('v1', 'ConfigMap', 'a')) })], { version });
    expect(files.get('_argocd/apps/one.yaml').objects[1].spec.syncPolicy.retry).toEqual({
      ...retry,
      backoff: { maxDuration: '30s' },
    });
  });

  test.each(['2.9', 'latest', 3.2])('version %s is refused', (version) =>
    expect(() => filesOf([environment('one', {})], { version })).toThrow('"2.12" or later'),
  );

  test('server-side apply never uses the server-side diff, and spares what would then stay OutOfSync', () => {
    const components = {
      a: holding(workload('StatefulSet', 'a'), object('example.com/v1', 'Widget', 'a')),
      b: holding(
        object('v1', 'ConfigMap', 'b'),
        object('example.com/v1', 'Widget', 'b', { spec: { ports: [{}] } }),
        workload('StatefulSet', 'b', {}, { volumeClaimTemplates: [{}] }),
      ),
    };
    const files = filesOf([environment('one', components)], { syncPolicy: { serverSideApply: true } });
    const [, ...applications] = files.get('_argocd/apps/one.yaml').objects;
    const [a, b] = ['a', 'b'].map((name) => files.get(`one/${name}/manifests.yaml`).objects);
    expect(
      applications.map(({ metadata, spec }) => [
        Object.values(metadata.annotations),
        spec.syncPolicy.syncOptions.includes('ServerSideApply=true'),
      ]),
    ).toEqual([
      [['ServerSideDiff=false'], true],
      [['ServerSideDiff=false'], false],
    ]);
    expect(a.map(({ metadata }) => metadata.annotations)).toEqual([undefined, undefined]);
    expect(b.map(({ metadata }) => metadata.annotations[OPTIONS])).toEqual([
      'ServerSideApply=true',
      'ServerSideApply=false',
      'ServerSideApply=false',
    ]);
  });

  test.each([
    [workload('Deployment', 'a'), ['Pod', 'Deployment', 'ReplicaSet']],
    [object('batch/v1', 'CronJob', 'a'), ['Pod', 'CronJob', 'Job']],
    [object('monitoring.coreos.com/v1', 'Prometheus', 'a'), expect.arrayContaining(['Pod', 'StatefulSet'])],
    [object('v1', 'ConfigMap', 'a'), ['ConfigMap']],
    [object('v1', 'ConfigMap', 'a', {}, { annotations: { 'argocd.argoproj.io/hook': 'Skip' } }), undefined],
  ])('a project allows the way down to the pods of object %#', (each, kinds) => {
    const [{ spec }] = filesOf([environment('one', { a: holding(each) })]).get('_argocd/apps/one.yaml').objects;
    expect(spec.namespaceResourceWhitelist?.map(({ kind }) => kind)).toEqual(kinds);
  });

  test('a project with no namespaced kind allows none', () => {
    const [{ spec }] = filesOf([environment('one', { a: holding(object('v1', 'Namespace', 'a')) })]).get(
      '_argocd/apps/one.yaml',
    ).objects;
    expect(spec).toMatchObject({
      clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }],
      namespaceResourceBlacklist: [{ group: '*', kind: '*' }],
    });
  });

  test('long names are cut to 63 characters, and stay distinct', () => {
    const name = 'e'.repeat(63);
    const names = filesOf([environment(name, { a() {}, b() {} })])
      .get(`_argocd/apps/${name}.yaml`)
      .objects.map(({ metadata }) => metadata.name);
    expect([new Set(names).size, names.map(({ length }) => length)]).toEqual([3, [63, 63, 63]]);
  });

  test('a large fleet is spread over shards', () => {
    const paths = [...filesOf(times(2001, (index) => environment(`e${index}`, { a() {} }))).keys()];
    expect(new Set(paths.flatMap((path) => /^_argocd\/shards\/\d+/.exec(path) ?? [])).size).toBe(64);
  });
});
