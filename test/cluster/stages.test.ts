import { afterAll, beforeAll, expect, test } from 'vitest';
import { application, IN_CLUSTER, RELEASE } from '../harness/argo-cd';
import { minimalCrd } from '../harness/crds';
import { Delivery } from '../harness/delivery';
import { until } from '../harness/until';
import { edited, nodes, object } from '../support/objects';
import { STAGES, StagedFleet, web } from '../support/stages';

/** Each environment is named after its stage, and has a namespace of that name. */
const webIn = (name, tag = 1) => edited(web(tag), 'metadata.namespace', name);
const componentsOf = (name, tag) => ({ web: [object('v1', 'Namespace', name, {}, {}), webIn(name, tag)] });
const IGNORED = [{ group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] }];
let delivery;
let client;
let fleet;

const setTag = (tag) =>
  Object.assign(fleet.own, Object.fromEntries(STAGES.map((name) => [name, componentsOf(name, tag)])));
const tagIn = async (name) =>
  Number((await client.get(webIn(name))).spec.template.spec.containers[0].image.split(':')[1]);
const statusOf = async (name) => (await client.get(application(name)))?.status;
const syncByHand = (name) => client.patch(application(name), { operation: { sync: {} } });

async function runningTags() {
  await delivery.synced();
  return Promise.all(STAGES.map(tagIn));
}

beforeAll(async () => {
  delivery = await Delivery.start();
  client = delivery.cluster.client;
  await delivery.cluster.addInventory(nodes(2));
  fleet = new StagedFleet(delivery.project);
  fleet.stageOf = Object.fromEntries(STAGES.map((name) => [name, name]));
  Object.assign(fleet.settings, {
    repoUrl: delivery.repoUrl,
    argocd: { version: RELEASE, ignoreDifferences: IGNORED },
    each: { cluster: { server: IN_CLUSTER } },
  });
  setTag(1);
  await fleet.push();
  await delivery.applyRoot();
  await delivery.synced();
});

afterAll(() => delivery.cluster.stop());

test('one edit reaches three stages one at a time, and a revert takes the last one back', async () => {
  const promote = async (stage) => {
    const dump = await client.kubectl(['get', 'applications', '-n', 'argocd', '-o', 'yaml']);
    return delivery.project.pipe(dump, 'promote', stage, '--applications', '-');
  };
  const stale = await client.list('argoproj.io/v1alpha1', 'Application');
  setTag(2);
  await fleet.push();
  const early = await delivery.project.pipe(
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: stale }),
    ...['promote', 'canary', '--applications', '-'],
  );
  expect([early.code, early.output]).toEqual([1, expect.stringContaining('test--web is')]);
  expect(await runningTags()).toEqual([2, 1, 1]);
  for (const [stage, tags] of [
    ['canary', [2, 2, 1]],
    ['production', [2, 2, 2]],
  ]) {
    await until(`the stages before ${stage} to be Healthy`, async () => {
      const { code, output } = await promote(stage);
      if (code !== 0) throw new Error(output);
      return true;
    });
    delivery.project.commit();
    expect(await runningTags()).toEqual(tags);
  }
  delivery.project.git('revert', '--no-edit', 'HEAD');
  expect(await runningTags()).toEqual([2, 2, 1]);
});

test('an ignored field survives self-heal and a sync', async () => {
  const containers = [{ name: 'main', image: 'example.com/web:99' }];
  await client.patch(webIn('test'), { spec: { replicas: 3, template: { spec: { containers } } } });
  await until('self-heal', async () => (await tagIn('test')) === 2);
  setTag(3);
  await fleet.push();
  expect(await runningTags()).toEqual([3, 2, 1]);
  expect((await client.get(webIn('test'))).spec.replicas).toBe(3);
});

test('a manual environment waits for a person', async () => {
  fleet.by.test = { argocd: { syncPolicy: { automated: false } } };
  await fleet.push();
  await delivery.synced();
  setTag(4);
  await fleet.push();
  await until('the difference to show', async () => (await statusOf('test--web')).sync.status === 'OutOfSync');
  await delivery.argoCd.refreshed();
  expect([await tagIn('test'), (await client.get(application('test--web'))).operation]).toEqual([3, undefined]);
  await syncByHand('test--web');
  expect(await runningTags()).toEqual([4, 2, 1]);
});

test('a component outwaits a slow neighbour that brings its CRD', async () => {
  const widget = object('example.com/v1', 'Widget', 'one', {}, { namespace: 'test' });
  fleet.stageOf.user = 'test';
  fleet.own.user = { widget: [widget] };
  fleet.by.user = { argocd: { retry: { backoff: { duration: '1s', factor: 1 } } } };
  // Its environment is manual, so it takes as long as the test likes.
  fleet.own.test.operator = [minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Namespaced'])];
  await fleet.push();
  await until(
    'more retries than others get',
    async () => (await statusOf('user--widget'))?.operationState?.retryCount > 21,
    200,
  );
  await syncByHand('test--operator');
  await delivery.synced();
  expect(await client.get(widget)).toBeDefined();
});
