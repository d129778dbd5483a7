import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { IN_CLUSTER } from '../harness/argo-cd';
import { Delivery } from '../harness/delivery';
import { object } from '../support/objects';
import { CHECKOUT } from '../support/project';

const EXAMPLES = readdirSync(`${CHECKOUT}/dist`).filter((name) => name !== '_argocd');

test.each(EXAMPLES)('%s: synth, commit, apply the root, and every pod is bound', async (name) => {
  const delivery = await Delivery.start();
  const { project, cluster, argoCd } = delivery;
  onTestFinished(() => cluster.stop());
  project.withExamples().write('environments/examples.ts', project.read('environments/index.ts'));
  project.write(
    'environments/index.ts',
    `import fleet from './examples';
    const environments = fleet.environments.filter(({ name }) => name === '${name}').map((each) => ({ ...each, cluster: { ...each.cluster, server: '${IN_CLUSTER}' } }));
    export default { ...fleet, repoUrl: '${delivery.repoUrl}', environments };`,
  );
  await cluster.addInventory(project.objects(`environments/inventory/${name}.yaml`));
  // OpenShift and HyperShift own these.
  await cluster.client.createAll(
    ['openshift-machine-api', 'clusters-blue'].map((namespace) => object('v1', 'Namespace', namespace, {}, {})),
  );

  await project.synth();
  const revision = project.commit();
  await delivery.applyRoot();
  await delivery.synced();
  for (const { metadata, spec, status } of await argoCd.refreshed()) {
    expect([metadata.name, status.sync.status, status.sync.revision]).toEqual([metadata.name, 'Synced', revision]);
    expect(spec.project).toBe(metadata.name === 'fleet-root' ? 'fleet-root' : `fleet-${name}`);
  }

  const { workloads } = (await project.json('where')).clusters[0];
  expect(workloads.length).toBeGreaterThan(0);
  for (const { kind, namespace, name: workload, nodes, scheduled } of workloads) {
    const bound = await cluster.nodesOf(await cluster.client.get(object('apps/v1', kind, workload, {}, { namespace })));
    expect(bound, workload).toHaveLength(scheduled);
    expect(nodes, workload).toEqual(expect.arrayContaining(bound));
  }
  // The files as they are committed here, through Go's YAML reader.
  await cluster.client.kubectl([
    'apply',
    '--dry-run=server',
    '--validate=strict',
    '--recursive',
    '-f',
    `${CHECKOUT}/dist/${name}`,
    '-f',
    `${CHECKOUT}/dist/_argocd`,
  ]);
});
