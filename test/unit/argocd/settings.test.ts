import { render } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { minimalCrd } from '../../harness/crds';
import { environment, holding } from '../../support/fleets';
import { object } from '../../support/objects';

const settings = holding(object('v1', 'ConfigMap', 'a', {}, {}));

function rendered(fleet, own = undefined, component = undefined, source = settings) {
  const environments = [environment('one', { a: { source, argocd: component } }, { argocd: own })];
  const { files, findings } = render({ repoUrl: 'https://git.example.com/a.git', argocd: fleet, environments });
  const [project, application] = files.get('_argocd/apps/one.yaml').objects;
  return { project, application, root: files.get('_argocd/root.yaml').objects[1], findings };
}

test('the nearest setting wins, field by field, and lists of all levels apply', () => {
  const ignored = (kind) => ({ group: 'apps', kind, jsonPointers: ['/spec/replicas'] });
  const { application, root } = rendered(
    {
      revision: 'main',
      syncPolicy: { prune: false },
      syncOptions: ['PruneLast=true', 'Validate=false'],
      labels: { a: 'fleet', b: 'fleet' },
      retry: { limit: 3 },
      ignoreDifferences: [ignored('Deployment')],
    },
    {
      revision: 'v1',
      syncPolicy: { automated: false, selfHeal: false },
      labels: { b: 'one' },
      annotations: { c: 'one' },
      retry: { backoff: { factor: 3 } },
    },
    {
      syncPolicy: { automated: true, selfHeal: undefined },
      syncOptions: ['PruneLast=false'],
      ignoreDifferences: [ignored('StatefulSet')],
    },
  );
  expect([application.metadata.labels, application.metadata.annotations]).toEqual([
    { a: 'fleet', b: 'one' },
    { c: 'one' },
  ]);
  expect(application.spec).toMatchObject({
    source: { targetRevision: 'v1' },
    ignoreDifferences: [ignored('Deployment'), ignored('StatefulSet')],
    syncPolicy: {
      automated: { prune: false, selfHeal: false },
      retry: { limit: 3, backoff: { factor: 3, maxDuration: '30s' } },
      syncOptions: ['RespectIgnoreDifferences=true', 'PruneLast=false', 'Validate=false'],
    },
  });
  expect([root.spec.source.targetRevision, root.spec.syncPolicy.automated.prune, root.spec.ignoreDifferences]).toEqual([
    'main',
    true,
    undefined,
  ]);
});

test('a project gets windows, roles and a destination by name', () => {
  const window = { kind: 'deny', schedule: '0 22 * * *', duration: '8h' };
  const role = (verb) => ({
    name: 'oncall',
    policies: [`p, proj:<project>:oncall, applications, ${verb}, <project>/*, allow`],
  });
  const { project, application } = rendered(
    { project: { syncWindows: [window], roles: [role('get')] } },
    { destination: { name: 'east' }, project: { roles: [role('sync')] } },
  );
  expect([application.spec.destination, project.spec.destinations]).toEqual([
    { name: 'east', namespace: 'default' },
    [{ name: 'east', namespace: 'default' }],
  ]);
  expect([project.spec.syncWindows, project.spec.roles]).toEqual([
    [{ ...window, applications: ['*'] }],
    [{ name: 'oncall', policies: ['p, proj:fleet-one:oncall, applications, sync, fleet-one/*, allow'] }],
  ]);
});

test.each([
  [{ syncOptions: ['PruneLst=true'] }, 'syncOptions[0] is "PruneLst=true"'],
  [{ syncOptions: ['ServerSideApply=true'] }, 'set syncPolicy.serverSideApply'],
  [{ ignoreDifferences: [{ kind: 'Service' }] }, 'ignores nothing'],
  [{ ignoreDifferences: [{ kind: 'Deployment', jsonPointers: ['/spec/replicas'] }] }, "without its kind's group"],
  [{ retry: { limit: -1 } }, 'before Argo CD 3.2'],
  [{ project: { syncWindows: [{ kind: 'deny', schedule: 'nightly', duration: '1h' }] } }, 'five cron fields'],
  [{ namespace: 'gitops' }, 'argocd.namespace is not a known setting'],
])("an environment's %j is refused", (own, message) => expect(() => rendered(undefined, own)).toThrow(message));

describe('customize', () => {
  test('reaches every Application and project, the outermost first', () => {
    const mark =
      (level) =>
      (each, { component = 'none' }) =>
        (each.metadata.labels = { seen: `${each.metadata.labels?.seen ?? component}.${level}` });
    const { project, application, root } = rendered(
      { customize: mark('fleet') },
      { customize: mark('one') },
      { customize: (each) => ({ ...each, spec: { ...each.spec, revisionHistoryLimit: 3 } }) },
    );
    expect([root, project, application].map(({ metadata }) => metadata.labels.seen)).toEqual([
      'none.fleet',
      'none.fleet.one',
      'a.fleet.one',
    ]);
    expect(application.spec.revisionHistoryLimit).toBe(3);
  });

  test.each([
    [(each) => (each.spec.syncPolicie = {}), 'invalid-object'],
    [(each) => (each.metadata.labels = { 'not a key': 'a' }), 'invalid-object'],
    [(each) => (each.metadata.annotations = { channel: `team-${undefined}` }), 'unset-value'],
    [(each) => (each.metadata.annotations = { a: '+argocd:skip-file-rendering' }), 'argocd-skips'],
    [(each) => (each.metadata.annotations = { a: String(Math.random()) }), 'unstable-output'],
  ])('result %# is checked', (customize, rule) => {
    expect(rendered(undefined, undefined, { customize }).findings).toMatchObject([
      { rule, severity: 'error', file: 'dist/_argocd/apps/one.yaml' },
    ]);
  });

  test('also on the root, and it cannot change what an Application is found by', () => {
    expect(rendered({ customize: (each) => (each.spec.nonsense = 1) }).findings.map(({ file }) => file)).toContain(
      'dist/_argocd/root.yaml',
    );
    expect(() => rendered(undefined, undefined, { customize: (each) => (each.metadata.name = 'fleet-root') })).toThrow(
      'it changes metadata.name',
    );
  });
});

test.each([
  ['its own namespace', [object('v1', 'Namespace', 'demo', {}, {}), object('v1', 'ConfigMap', 'a')], false],
  [
    'its own CRD',
    [minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Cluster']), object('example.com/v1', 'Widget', 'a', {}, {})],
    false,
  ],
  ["another's namespace", [object('v1', 'ConfigMap', 'a')], true],
  ["another's CRD", [object('example.com/v1', 'Widget', 'a', {}, {})], true],
])('a component with %s outlasts a slow neighbour only if it needs one', (_, objects, waits) => {
  const retryOn = (version) =>
    rendered({ version }, undefined, undefined, holding(...objects)).application.spec.syncPolicy.retry;
  // After the first three, every retry waits 30 s.
  expect([(retryOn('2.12').limit - 3) / 2 > 35, retryOn('3.2').limit === -1]).toEqual([waits, waits]);
});
