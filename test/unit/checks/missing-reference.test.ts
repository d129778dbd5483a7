import { describe, expect, test } from 'vitest';
import {
  account,
  autoscaler,
  binding,
  claim,
  configMap,
  finder,
  helmHook,
  mounting,
  namespace,
  one,
  rbac,
  service,
} from '../../support/admission-objects';
import { container, deployment, edited, job, object, workload } from '../../support/objects';

const found = finder('missing-reference');
const ours = (...objects) => found([namespace(), ...objects]);
const web = (pod = {}) => deployment('web', 1, pod);
const fromMap = (name, rest = {}) => web(container({ envFrom: [{ configMapRef: { name, ...rest } }] }));
const fromKey = (key, source = 'configMapKeyRef') =>
  web(container({ env: [{ name: 'A', valueFrom: { [source]: { name: 'settings', key } } }] }));
const allowing = (verbs, resources) => rbac('Role', 'operator', { rules: [{ apiGroups: ['*'], verbs, resources }] });
const database = object('example.com/v1', 'Database', 'orders');
const ingress = (port) =>
  object('networking.k8s.io/v1', 'Ingress', 'web', {
    spec: {
      rules: [{ http: { paths: [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'web', port } } }] } }],
    },
  });
const route = (targetPort) =>
  object('route.openshift.io/v1', 'Route', 'web', {
    spec: { to: { kind: 'Service', name: 'web' }, port: { targetPort } },
  });
const backend = service('web', undefined, [{ name: 'http', port: 80, targetPort: 8080 }]);

describe.each([
  ['ServiceAccount web', web({ serviceAccountName: 'web' }), account('web')],
  ['ConfigMap settings', fromMap('settings'), configMap('settings')],
  ['PersistentVolumeClaim data', web(mounting('data')), claim('data')],
  ['Role reader', binding('Role', 'reader'), rbac('Role', 'reader', {})],
  ['Deployment web', autoscaler('web'), web()],
  ['Service web', ingress({ number: 80 }), backend],
  ['Service web', route('http'), backend],
  [
    'Service web',
    object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'web', {
      spec: { rules: [{ backendRefs: [{ name: 'web', port: 80 }] }] },
    }),
    backend,
  ],
])('a missing %s', (name, from, target) => {
  test('is an error in a namespace of the input', () => {
    expect(ours(from)).toEqual(one(new RegExp(`^error: It names ${name},`)));
    expect(ours(from, target)).toEqual([]);
  });
  test('is no finding in another', () => expect(found([from])).toEqual([]));
  test('is a warning where something of the input could make it', () => {
    expect(ours(from, database)).toEqual(one(/^warning/));
    expect(ours(from, allowing(['create'], ['*']))).toEqual(one(/^warning/));
  });
});

test('what comes from elsewhere is no finding', () => {
  const db = workload('StatefulSet', 'db', {}, { volumeClaimTemplates: [claim('data')] });
  expect(ours(web(container({ envFrom: [{ secretRef: { name: 'token' } }] })))).toEqual([]);
  expect(ours(fromMap('settings', { optional: true }))).toEqual([]);
  expect(ours(fromMap('kube-root-ca.crt'))).toEqual([]);
  expect(ours(fromMap('orders-settings'), database)).toEqual([]);
  expect(ours(web(mounting('data-db-0')), db)).toEqual([]);
  expect(ours(web({ priorityClassName: 'high' }), claim('data', 'fast'), binding('ClusterRole', 'vendor'))).toEqual([]);
  expect(ours(helmHook('test', job('probe', { serviceAccountName: 'gone' })))).toEqual([]);
});

test('an unused object of nearly that name draws a warning in any namespace', () => {
  expect(found([fromMap('setings'), configMap('settings')])).toEqual(one(/^warning.*Did you mean settings/));
  expect(found([fromMap('settings'), configMap('settings-7g2k5hd9fm')])).toEqual(one(/^warning/));
  expect(found([fromMap('my-settings'), configMap('mysettings')])).toEqual(one(/^warning/));
  expect(found([fromMap('shard2'), configMap('shard1')])).toEqual([]);
  expect(found([fromMap('orders-ro'), configMap('orders-rw')])).toEqual([]);
  expect(
    found([
      account('web'),
      binding('ClusterRole', 'view', { kind: 'ServiceAccount', name: 'web', namespace: 'default' }),
    ]),
  ).toEqual(one(/^warning.*the one in namespace demo/));
});

test('a malformed object is not also missing', () => {
  expect(ours(fromMap('settings'), configMap('settings', { a: 1 }))).toEqual([]);
  expect(ours(service('web', { app: 'web' }), deployment('web', '2'))).toEqual([]);
});

test('a key must be there, unless the cluster fills the object', () => {
  const secret = object('v1', 'Secret', 'settings', { stringData: { key: 'a' } });
  expect(found([fromKey('kye'), configMap('settings')])).toEqual(one(/^error.*key kye.*Did you mean key/));
  expect(found([fromKey('key'), configMap('settings')])).toEqual([]);
  expect(found([fromKey('ca.crt'), configMap('settings', {})])).toEqual([]);
  expect(found([fromKey('other', 'secretKeyRef'), secret])).toEqual(one(/^warning/));
});

test('a volume that nothing mounts is only a warning', () => {
  const volumes = [
    { name: 'a', configMap: { name: 'settings', items: ['x', 'z'].map((key) => ({ key, path: key })) } },
  ];
  expect(ours(web({ volumes }))).toEqual(one(/^warning/));
  expect(ours(web({ volumes, ...container({ volumeMounts: [{ name: 'a', mountPath: '/a' }] }) }))).toEqual(
    one(/^error/),
  );
});

test("an Ingress names the Service's port, and a Route the pod's", () => {
  const severityOf = (from) => found([from, backend])[0]?.split(':')[0];
  for (const sound of [ingress({ number: 80 }), ingress({ name: 'http' }), route(8080), route('8080')])
    expect(severityOf(sound)).toBeUndefined();
  expect([ingress({ number: 8080 }), ingress({ name: 'web' }), route(80)].map(severityOf)).toEqual([
    'warning',
    'error',
    'error',
  ]);
});

test('a dump of a cluster may leave out any kind', () => {
  expect(found([edited(namespace(), 'metadata.uid', 'a1'), web({ serviceAccountName: 'web' })])).toEqual([]);
});

describe('a Service', () => {
  test('that selects nothing is shown the labels that were meant', () => {
    expect(ours(service('shop', { app: 'wbe' }), web())).toEqual(one(/^error.*app=wbe.*have app=web/));
    expect(found([service('web', { name: 'web' }), web()])).toEqual(one(/^warning.*no label name/));
    expect(found([service('kubelet', { app: 'kubelet' }), web()])).toEqual([]);
  });

  test('may select by labels that pods get later, or the pods of an operator', () => {
    const leader = service('leader', { app: 'web', role: 'leader' });
    expect(ours(service('first', { app: 'web', 'statefulset.kubernetes.io/pod-name': 'web-0' }), web())).toEqual([]);
    expect(ours(leader, web())).toEqual(one(/^error/));
    expect(ours(leader, web(), allowing(['patch'], ['pods']))).toEqual([]);
    expect(ours(service('db', { cluster: 'orders' }), database)).toEqual([]);
    expect(ours(edited(leader, 'spec.type', 'ExternalName'))).toEqual([]);
  });

  test('needs a port of the name and protocol that it targets', () => {
    const server = web(container({ ports: [{ name: 'http', containerPort: 80 }] }));
    const to = (...ports) =>
      ours(
        server,
        service(
          'web',
          { app: 'web' },
          ports.map((port, index) => ({ name: `p${index}`, port: index + 1, ...port })),
        ),
      );
    expect(to({ targetPort: 'http' }, { targetPort: 9000 })).toEqual([]);
    expect(to({ targetPort: 'web' })).toEqual(one(/^error.*port web.*use http/));
    expect(to({ targetPort: 'http' }, { targetPort: 'http', protocol: 'UDP' })).toEqual(one(/^warning.*no UDP port/));
  });
});
