import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { application, IN_CLUSTER } from '../harness/argo-cd';
import { Delivery } from '../harness/delivery';
import { until } from '../harness/until';
import { configMap, writeChart, writeImports } from '../support/charts';
import { nodes, object, workload } from '../support/objects';

const inShop = (apiVersion, kind, name) => object(apiVersion, kind, name, {}, { namespace: 'shop' });

test('a chart syncs into its own namespace, a rename runs no delete hook, and what it keeps outlives pruning', async () => {
  const delivery = await Delivery.start();
  const { project, cluster, argoCd } = delivery;
  const { client } = cluster;
  onTestFinished(() => cluster.stop());
  await cluster.addInventory(nodes(1));
  // ConfigMaps stand in for Jobs, which never finish without a kubelet.
  writeChart(project, 'app', {
    web: workload('Deployment', 'web', {}, {}, {}),
    install: configMap('installed', {}, { 'helm.sh/hook': 'pre-install' }),
    before: configMap('before-uninstall', {}, { 'helm.sh/hook': 'pre-delete' }),
    after: configMap('after-uninstall', {}, { 'helm.sh/hook': 'post-delete' }),
    kept: configMap('kept', {}, { 'helm.sh/resource-policy': 'keep' }),
    pruned: configMap('pruned'),
  });
  async function push(name) {
    const components = `${name}: helm({ chart: 'charts/app', namespace: 'shop', releaseName: 'app' })`;
    await writeImports(project, components, {
      repoUrl: delivery.repoUrl,
      clusters: { main: { server: IN_CLUSTER } },
    }).synth();
    project.commit();
  }
  const configMaps = async () =>
    (await client.list('v1', 'ConfigMap', 'shop'))
      .map(({ metadata }) => metadata.name)
      .filter((name) => !name.startsWith('kube-'));

  await push('app');
  await delivery.applyRoot();
  await delivery.synced();
  const { uid } = (await client.get(inShop('apps/v1', 'Deployment', 'web'))).metadata;
  await argoCd.refreshed();
  expect((await client.get(application('main--app'))).metadata.finalizers).toBeUndefined();

  await push('renamed');
  await delivery.synced();
  expect([(await client.get(inShop('apps/v1', 'Deployment', 'web'))).metadata.uid, await configMaps()]).toEqual([
    uid,
    ['installed', 'kept', 'pruned'],
  ]);

  for (const name of ['kept', 'pruned']) project.remove(`charts/app/templates/${name}.yaml`);
  await push('renamed');
  await delivery.synced();
  await until('the pruning', async () => !(await configMaps()).includes('pruned'));
  expect(await configMaps()).toContain('kept');
});

test('a running Helm release is taken over as docs/from-helm.md says, and no pod restarts', async () => {
  const delivery = await Delivery.start();
  const { project, cluster } = delivery;
  onTestFinished(() => cluster.stop());
  await cluster.addInventory(nodes(1));
  writeChart(project, 'app', {
    web: workload('Deployment', 'web', {}, {}, {}),
    settings: configMap('settings', { size: '{{ .Values.size }}' }),
  });
  const helm = async (...args) =>
    (
      await promisify(execFile)('helm', ['--kubeconfig', cluster.client.kubeconfig, '-n', 'shop', ...args], {
        cwd: project.root,
      })
    ).stdout;
  await helm('install', 'shop', 'charts/app', '--create-namespace', '--set', 'size=large');
  const pods = async () => (await cluster.settled('shop')).map(({ metadata }) => metadata.uid);
  const before = await pods();

  project
    .write('values/shop.yaml', await helm('get', 'values', 'shop', '-o', 'yaml'))
    .write('running.yaml', await helm('get', 'manifest', 'shop'));
  const components = "shop: helm({ chart: 'charts/app', namespace: 'shop', values: 'values/shop.yaml' })";
  await writeImports(project, components, {
    repoUrl: delivery.repoUrl,
    clusters: { main: { server: IN_CLUSTER } },
  }).synth();
  expect((await project.run('plan', 'running.yaml', 'dist/main/shop', '--namespace', 'shop')).stdout).toBe(
    'No changes.\n',
  );
  project.commit();
  await delivery.applyRoot();
  await delivery.synced();
  await cluster.client.kubectl(['-n', 'shop', 'delete', 'secret', '-l', 'owner=helm,name=shop']);
  expect([before.length, await pods(), await helm('list', '-q')]).toEqual([1, before, '']);
});
