import { place } from 'cdk8s-fleet';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Cluster } from '../harness/cluster';
import { caseOf, RECIPE } from '../support/random-cases';

const SEED = Number(process.env.FLEET_TEST_SEED ?? 1);
const CASES = Number(process.env.FLEET_TEST_CASES ?? 80);
const AT_ONCE = 20;

let cluster;
beforeAll(async () => {
  cluster = await Cluster.start();
});
afterAll(() => cluster.stop());

const tally = { workloads: 0, counted: 0, rolled: 0 };

async function compare({ id, nodes, workloads }) {
  const predicted = place([...nodes, ...workloads]).workloads;
  await cluster.addNamespace(id);
  await cluster.addInventory(nodes);
  await Promise.all(workloads.map((each) => cluster.client.create(each)));
  const pods = await cluster.settled(id);
  for (const { name, nodes: reachable, scheduled } of predicted) {
    const bound = pods
      .filter(({ metadata, spec }) => metadata.labels.app === name && spec.nodeName)
      .map(({ spec }) => spec.nodeName);
    expect(reachable, `nodes of ${name}`).toEqual(expect.arrayContaining(bound));
    if (scheduled !== null) expect(bound, `pods of ${name}`).toHaveLength(scheduled);
    tally.workloads++;
    tally.counted += Number(scheduled !== null);
  }
  // Only one, since a prediction is about the first rollout after the install.
  const index = predicted.findIndex(
    ({ kind, scheduled, rollout }, at) =>
      kind === 'Deployment' && scheduled === workloads[at].spec.replicas && rollout !== 'unknown',
  );
  if (index < 0) return;
  expect(await cluster.roll(workloads[index]), `rollout of ${predicted[index].name}`).toBe(predicted[index].rollout);
  tally.rolled++;
}

test(`place agrees with the real scheduler on ${CASES} fresh cases (FLEET_TEST_SEED=${SEED})`, {
  timeout: CASES * 5000,
}, async () => {
  const pending = fc
    .sample(RECIPE, { seed: SEED, numRuns: CASES, unbiased: true })
    .map((recipe, index) => caseOf(recipe, `case${index}`));
  const failures = [];
  async function work() {
    for (let each = pending.shift(); each; each = pending.shift()) {
      await compare(each).catch((error) =>
        failures.push(`Seed ${SEED}, ${each.id}: ${error.message}\n${JSON.stringify(each)}`),
      );
      // Pending pods would keep the scheduler busy for the rest of the run.
      await Promise.all([...each.workloads, ...each.nodes].map((leftover) => cluster.client.delete(leftover)));
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  console.log(
    `${tally.counted} of ${tally.workloads} workloads had a known count; ${tally.rolled} rollouts were played`,
  );
  expect(failures.join('\n\n')).toBe('');
  // Answering "unknown" to everything would never be contradicted.
  expect(tally.counted).toBeGreaterThan(tally.workloads / 2);
});
