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
