import { allowEmpty } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { environment, filesOf, holding, OPTIONS } from '../../support/fleets';
import { object, times, workload } from '../../support/objects';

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
    const files = filesOf([environment('one', { a: holding(object('v1', 'ConfigMap', 'a', {}, {})) })], { version });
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
    const names = filesOf([environment(name, { a: allowEmpty, b: allowEmpty })])
      .get(`_argocd/apps/${name}.yaml`)
      .objects.map(({ metadata }) => metadata.name);
    expect([new Set(names).size, names.map(({ length }) => length)]).toEqual([3, [63, 63, 63]]);
  });

  test('a large fleet is spread over shards', () => {
    const paths = [...filesOf(times(2001, (index) => environment(`e${index}`, { a: allowEmpty }))).keys()];
    expect(new Set(paths.flatMap((path) => /^_argocd\/shards\/\d+/.exec(path) ?? [])).size).toBe(64);
  });
});
