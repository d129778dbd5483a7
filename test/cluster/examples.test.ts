import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Delivery } from '../harness/delivery';
import { object } from '../support/objects';
import { CHECKOUT } from '../support/project';

const EXAMPLES = readdirSync(`${CHECKOUT}/dist`).filter((name) => !name.startsWith('_'));

test.each(EXAMPLES)('%s: synth, commit, apply the root, and every pod is bound', async (name) => {
  const delivery = await Delivery.start();
  const { project, cluster, argoCd } = delivery;
  onTestFinished(() => cluster.stop());
  await delivery.useExample(name);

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
