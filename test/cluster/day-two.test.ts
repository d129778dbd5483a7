import { afterAll, beforeAll, expect, test } from 'vitest';
import { application, RELEASE } from '../harness/argo-cd';
import { minimalCrd } from '../harness/crds';
import { Delivery } from '../harness/delivery';
import { until } from '../harness/until';
import { daemonSet, deployment, edited, nodes, object } from '../support/objects';

const namespace = (name) => object('v1', 'Namespace', name, {}, {});
const settings = (value) => object('v1', 'ConfigMap', 'settings', { data: { value } });
const claim = (name) =>
  object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, volumeName: name },
  });
const volume = (name) =>
  object(
    'v1',
    'PersistentVolume',
    name,
    { spec: { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], hostPath: { path: '/data' } } },
    {},
  );
const crd = minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Namespaced']);
const widget = object('example.com/v1', 'Widget', 'one');
const web = deployment('web', 1);
const service = object('v1', 'Service', 'web', { spec: { ports: [{ port: 80 }] } });
const large = object('v1', 'ConfigMap', 'large', { data: { text: 'x'.repeat(300_000) } });
const agent = edited(daemonSet('agent'), 'metadata.namespace', 'agents');
const other = edited(settings('other'), 'metadata.namespace', 'other');
const PRECIOUS = [namespace('demo'), namespace('agents'), namespace('other'), crd, claim('kept'), claim('dropped')];

/** Each test changes this, and builds on the one before. */
const fleet = {
  main: {
    base: [namespace('demo'), crd, volume('kept'), volume('dropped')],
    app: [settings('1'), web, service, widget, large, claim('kept'), claim('dropped')],
    agent: [namespace('agents'), agent],
  },
  other: { things: [namespace('other'), other] },
};
let argocd = { version: RELEASE };
let delivery;
let client;
let identities;

const uidOf = async (target) => {
  const { uid, deletionTimestamp } = (await client.get(target))?.metadata ?? {};
  return deletionTimestamp ? undefined : uid;
};

const push = (...args) => delivery.push(fleet, argocd, ...args);

async function deliver(...args) {
  await push(...args);
  await delivery.synced();
  expect(await Promise.all(PRECIOUS.map(uidOf))).toEqual(identities);
}

const operationSays = (name, text) =>
  until(`${name} to say "${text}"`, async () =>
    (await client.get(application(name))).status.operationState.message.includes(text),
  );

beforeAll(async () => {
  delivery = await Delivery.start();
  client = delivery.cluster.client;
  await delivery.cluster.addInventory(nodes(2));
  await push();
  await delivery.applyRoot();
  await delivery.synced();
  identities = await Promise.all(PRECIOUS.map(uidOf));
  expect(identities).not.toContain(undefined);
});

afterAll(() => delivery.cluster.stop());

test('an edit reaches the cluster', async () => {
  fleet.main.app[0] = settings('2');
  await deliver();
  expect((await client.get(settings())).data.value).toBe('2');
});

test('a removed object is pruned, even the last of its kind, and a removed claim stays', async () => {
  fleet.main.app = fleet.main.app.filter((each) => each !== service && each.metadata.name !== 'dropped');
  await deliver();
  await until('the Service to go', async () => !(await client.get(service)));
});

test('a component that renders nothing is pruned, all but its Namespace', async () => {
  fleet.main.agent = [];
  await deliver();
  await until('the DaemonSet to go', async () => !(await client.get(agent)));
  await deliver('--drop-retired');
});

test('a renamed component is adopted intact', async () => {
  const uid = await uidOf(web);
  fleet.main.shop = fleet.main.app;
  delete fleet.main.app;
  await deliver();
  const { metadata } = await client.get(web);
  expect(metadata.uid).toBe(uid);
  expect(metadata.annotations['argocd.argoproj.io/tracking-id']).toMatch(/^main--shop:/);
});

test('a bad commit does not block its own fix', async () => {
  const relabelled = edited(
    edited(web, 'spec.selector.matchLabels.app', 'api'),
    'spec.template.metadata.labels.app',
    'api',
  );
  fleet.main.shop[1] = relabelled;
  await push();
  await operationSays('main--shop', 'immutable');
  fleet.main.shop.splice(0, 2, settings('3'), web);
  await deliver();
  expect((await client.get(settings())).data.value).toBe('3');
});

test('a project refuses a kind that its environment never rendered', async () => {
  const { project } = delivery;
  const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'smuggled', { rules: [] }, {});
  const account = object('v1', 'ServiceAccount', 'smuggled');
  project.write('dist/main/shop/smuggled.json', { apiVersion: 'v1', kind: 'List', items: [role, account] }).commit();
  await operationSays('main--shop', 'not valid');
  const { resources } = (await client.get(application('main--shop'))).status.operationState.syncResult;
  expect(
    resources
      .filter(({ message }) => message.includes('is not permitted in project fleet-main'))
      .map(({ kind }) => kind)
      .sort(),
  ).toEqual(['ClusterRole', 'ServiceAccount']);
  expect([await client.get(role), await client.get(account)]).toEqual([undefined, undefined]);
  project.remove('dist/main/shop/smuggled.json');
  await deliver();
});

test('a removed environment loses its Applications and keeps its objects', async () => {
  const uid = await uidOf(other);
  delete fleet.other;
  await deliver();
  expect(await uidOf(other)).toBe(uid);
  expect(await client.get({ ...application('fleet-other'), kind: 'AppProject' })).toBeUndefined();
});

test('growing into shards, and back, touches no object', async () => {
  const uid = await uidOf(web);
  for (argocd of [{ ...argocd, shards: 4 }, argocd]) {
    await deliver();
    expect(await uidOf(web)).toBe(uid);
  }
});

test("removing a shard's last environment removes its Applications", async () => {
  argocd = { ...argocd, shards: 64 };
  fleet.other = { things: [namespace('other'), other] };
  await deliver();
  const uid = await uidOf(other);
  delete fleet.other;
  await deliver();
  expect([await client.get(application('other--things')), await uidOf(other)]).toEqual([undefined, uid]);
  await deliver('--drop-retired');
});
