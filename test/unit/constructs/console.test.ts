import { Console, check, HighlyAvailableDeployment, place } from 'cdk8s-fleet';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  container,
  KUBERNETES,
  MASTER_TAINT,
  node,
  nodes,
  OPENSHIFT,
  ofKind,
  POD,
  podOf,
  rendered,
  roles,
  times,
  ZONE,
} from '../../support/objects';

const host = 'console.example.com';
const oidc = { type: 'oidc', issuer: 'https://id.example.com', clientId: 'console', secretName: 'oidc' };
const consoleOn = (cluster, props = {}) =>
  rendered((chart) => new Console(chart, 'console', { cluster, host, ...props }));
const configOf = (objects) => JSON.parse(ofKind(objects, 'ConfigMap')[0].data['console-config.yaml']);

const TOPOLOGIES = [
  [{ topology: 'HighlyAvailable' }, 3, 2],
  [{ topology: 'HighlyAvailableArbiter' }, 2, 2],
  [{ topology: 'DualReplica' }, 2, 2],
  [{ topology: 'SingleReplica', infrastructureTopology: 'HighlyAvailable' }, 1, 1],
  [{ topology: 'External', infrastructureTopology: 'HighlyAvailable' }, 0, 2],
  [{ platform: 'hypershift' }, 0, 1],
];

test('in every topology, and whatever the zones, consoles are apart, roll and drain', () => {
  const zones = fc.array(fc.constantFrom('a', 'b', 'c', undefined), { minLength: 8, maxLength: 8 });
  const property = fc.property(
    fc.constantFrom(...TOPOLOGIES),
    zones,
    fc.nat(3),
    fc.boolean(),
    ([facts, masterCount, replicas], zone, spare, isSchedulable) => {
      const inZone = (index) => (zone[index] ? { [ZONE]: zone[index] } : {});
      const all = [
        ...times(masterCount, (index) =>
          node(`m${index}`, { ...roles('master'), ...inZone(index) }, { taints: isSchedulable ? [] : [MASTER_TAINT] }),
        ),
        ...times(spare + (masterCount === 0 ? replicas : 0), (index) =>
          node(`w${index}`, { ...roles('worker'), ...inZone(3 + index) }),
        ),
      ];
      const objects = [...all, ...consoleOn({ ...OPENSHIFT, ...facts })];
      expect(place(objects).workloads).toMatchObject(times(2, () => ({ scheduled: replicas, rollout: 'completes' })));
      expect(check(objects)).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('authentication is never off by default', () => {
  expect(configOf(consoleOn(OPENSHIFT)).auth.authType).toBe('openshift');
  expect(() => consoleOn(KUBERNETES)).toThrow('authentication is required on plain Kubernetes');
  expect(configOf(consoleOn(KUBERNETES, { authentication: oidc })).auth).toMatchObject({
    authType: 'oidc',
    clientID: 'console',
  });
});

test('plain Kubernetes gets an Ingress, and needs no control-plane node', () => {
  const objects = consoleOn(KUBERNETES, { authentication: oidc });
  expect([
    ofKind(objects, 'Ingress').length,
    ofKind(objects, 'Route').length,
    check([...nodes(2), ...objects]),
  ]).toEqual([1, 0, []]);
});

test("the stock console's namespace needs an opt-in, and what the payload owns is not rendered", () => {
  expect(() => consoleOn(OPENSHIFT, { namespace: 'openshift-console' })).toThrow('Unmanaged');
  const kinds = consoleOn(OPENSHIFT, { namespace: 'openshift-console', allowOperatorOwnedNames: true }).map(
    ({ kind }) => kind,
  );
  expect(new Set(kinds)).toEqual(new Set(['ConfigMap', 'Deployment', 'PodDisruptionBudget', 'Service', 'Route']));
});

test('nothing depends on the construct path', () => {
  expect(
    rendered((chart) => new Console(new Construct(chart, 'moved'), 'renamed', { cluster: OPENSHIFT, host })),
  ).toEqual(consoleOn(OPENSHIFT));
});

test('a lone replica with a host port can roll, and more replicas than masters are refused', () => {
  const build = (props) =>
    rendered(
      (chart) =>
        new HighlyAvailableDeployment(chart, 'x', {
          cluster: OPENSHIFT,
          name: 'x',
          namespace: 'demo',
          pod: POD,
          ...props,
        }),
    );
  expect(
    check([...nodes(1), ...build({ replicas: 1, pod: container({ ports: [{ containerPort: 80, hostPort: 80 }] }) })]),
  ).toEqual([]);
  expect(() => build({ replicas: 4, onControlPlane: true })).toThrow('room for 3');
  expect(() => build({ name: 'X', replicas: 0 })).toThrow(/test\/x: name is "X".*replicas is 0/);
});

test('authentication cannot be switched off, since no console is served then', () => {
  expect(() => consoleOn(OPENSHIFT, { authentication: { type: 'disabled' } })).toThrow('one of openshift, oidc');
});

test("the login server's CA is trusted: the ingress CA by default, or the one that is named", () => {
  const caOf = (objects) => configOf(objects).auth.oauthEndpointCAFile;
  const stock = consoleOn(OPENSHIFT);
  expect([caOf(stock), podOf(ofKind(stock, 'Deployment')[0]).automountServiceAccountToken]).toEqual([
    '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt',
    true,
  ]);
  expect(caOf(consoleOn(KUBERNETES, { authentication: oidc }))).toBeUndefined();
  for (const authentication of [oidc, { type: 'openshift' }]) {
    const objects = consoleOn(OPENSHIFT, {
      authentication: { ...authentication, caConfigMap: { name: 'corp', key: 'a.pem' } },
    });
    const { volumes, containers } = podOf(ofKind(objects, 'Deployment')[0]);
    const volume = volumes.find(({ configMap }) => configMap?.name === 'corp');
    expect(caOf(objects)).toBe(
      `${containers[0].volumeMounts.find(({ name }) => name === volume.name).mountPath}/a.pem`,
    );
  }
});

test('an OIDC session survives a change of replica, and seldom meets one', () => {
  const scopesOf = (more) =>
    configOf(consoleOn(KUBERNETES, { authentication: { ...oidc, ...more } })).auth.oidcExtraScopes;
  expect([{}, { issuer: 'https://accounts.google.com' }, { extraScopes: ['groups'] }].map(scopesOf)).toEqual([
    ['offline_access'],
    [],
    ['groups'],
  ]);
  const [{ metadata }] = ofKind(
    consoleOn(KUBERNETES, { authentication: oidc, ingress: { annotations: { a: 'b' } } }),
    'Ingress',
  );
  expect(metadata.annotations).toMatchObject({ 'nginx.ingress.kubernetes.io/affinity': 'cookie', a: 'b' });
});

test("the stock console's Roles are bound on request", () => {
  const bound = (props) =>
    ofKind(consoleOn(OPENSHIFT, props), 'RoleBinding').map(
      ({ metadata, roleRef }) => `${metadata.namespace}/${roleRef.name}`,
    );
  expect([bound({}), bound({ bindStockRoles: true })]).toEqual([
    [],
    [
      'openshift-console-user-settings/console-user-settings-admin',
      'openshift-config-managed/console-configmap-reader',
    ],
  ]);
});

test('the OAuthClient keeps its name, and Argo CD is told to skip it', () => {
  expect(ofKind(consoleOn(OPENSHIFT), 'OAuthClient')[0].metadata).toMatchObject({
    name: 'fleet-console.fleet-console',
    annotations: { 'argocd.argoproj.io/hook': 'Skip' },
  });
});

test('the downloads server needs no flag that Python 3.6 lacks', () => {
  expect(podOf(ofKind(consoleOn(OPENSHIFT), 'Deployment')[1]).containers[0]).toMatchObject({
    command: ['python3', '-m', 'http.server', '8080'],
    workingDir: '/usr/share/openshift',
  });
});
