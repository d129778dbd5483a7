import { place, survive } from 'cdk8s-fleet';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Cluster } from '../harness/cluster';
import { drain, lose } from '../harness/disruptions';
import { until } from '../harness/until';
import { budget, node, object, ofKind, POD, times } from '../support/objects';
import { EVENT_RECIPE, RECIPE, sampleCases } from '../support/random-cases';

const SEED = Number(process.env.FLEET_TEST_SEED ?? 1);
const AT_ONCE = 20;
const INSTALLS = sampleCases(RECIPE, 70);
const EVENTS = sampleCases(EVENT_RECIPE, 50);

let cluster;
beforeAll(async () => {
  cluster = await Cluster.start();
});
afterAll(() => cluster.stop());

const ofApp = (pods, name) => pods.filter(({ metadata, spec }) => metadata.labels.app === name && spec.nodeName);

async function install({ id, nodes, workloads, others }) {
  await cluster.addNamespace(id);
  await cluster.addInventory(nodes);
  await cluster.client.createAll(others);
  // With volumes, DaemonSets come first, as the model takes them to. Then each priority finds the lower ones in place.
  const priorityOf = ({ kind, spec }) =>
    kind === 'DaemonSet'
      ? -1
      : (others.find(({ metadata, value }) => value && metadata.name === spec.template.spec.priorityClassName)?.value ??
        0);
  const isStaged = ['StorageClass', 'PriorityClass'].every((kind) => ofKind(others, kind).length > 0);
  const stages = isStaged
    ? [-1, 0, 100, 200].map((each) => workloads.filter((one) => priorityOf(one) === each))
    : [workloads];
  let pods;
  for (const stage of stages.filter(({ length }) => length > 0)) {
    await Promise.all(stage.map((each) => cluster.client.create(each)));
    pods = await cluster.settled(id);
  }
  return pods;
}

async function failuresOf(cases, compare) {
  const [pending, failures] = [[...cases], []];
  async function work() {
    for (let each = pending.shift(); each; each = pending.shift()) {
      await compare(each).catch((error) =>
        failures.push(
          `Seed ${SEED}, ${each.id}, ${JSON.stringify(each.event)}: ${error.message} in ${JSON.stringify(each.objects)}: `,
        ),
      );
      // Pending pods would keep the scheduler busy for the rest of the run.
      await Promise.all([...each.workloads, ...each.nodes].map((leftover) => cluster.client.delete(leftover)));
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return failures.join('\n\n');
}

test(`place agrees with the real scheduler on ${INSTALLS.length} fresh cases (FLEET_TEST_SEED=${SEED})`, {
  timeout: INSTALLS.length * 8000,
}, async () => {
  const tally = { workloads: 0, counted: 0, withVolumes: 0, withPriority: 0, rolled: 0 };
  const failures = await failuresOf(INSTALLS, async (each) => {
    const { workloads } = each;
    const predicted = place(each.objects).workloads;
    const pods = await install(each);
    for (const [index, { name, nodes, scheduled }] of predicted.entries()) {
      const bound = ofApp(pods, name).map(({ spec }) => spec.nodeName);
      expect(nodes, `nodes of ${name}`).toEqual(expect.arrayContaining(bound));
      tally.workloads++;
      if (scheduled === null) continue;
      expect(bound, `pods of ${name}`).toHaveLength(scheduled);
      const { template, volumeClaimTemplates } = workloads[index].spec;
      tally.counted++;
      tally.withVolumes += Number(Boolean(volumeClaimTemplates || template.spec.volumes));
      tally.withPriority += Number(Boolean(template.spec.priorityClassName));
    }
    // Only one, since a prediction is about the first rollout after the install.
    const index = predicted.findIndex(
      ({ kind, scheduled, rollout }, at) =>
        kind === 'Deployment' && scheduled === workloads[at].spec.replicas && rollout !== 'unknown',
    );
    if (index < 0) return;
    expect(await cluster.roll(workloads[index]), `rollout of ${predicted[index].name}`).toBe(predicted[index].rollout);
    tally.rolled++;
  });
  console.log(tally);
  expect(failures).toBe('');
  // Answering "unknown" to everything would never be contradicted. In the rest, the order really matters.
  expect(tally.counted).toBeGreaterThan(tally.workloads * 0.65);
  for (const count of Object.values(tally)) expect(count).toBeGreaterThan(INSTALLS.length / 10);
});

/** The case as `kubectl get` shows it once it is installed. */
async function dumpOf({ id, nodes, workloads, others }, pods) {
  const list = async (kind, namespace) =>
    (await cluster.client.list('v1', kind, namespace)).map((each) => ({ ...each, apiVersion: 'v1', kind }));
  const volumes = (await list('PersistentVolume')).filter(({ spec }) => spec.claimRef?.namespace === id);
  const rest = others.filter(({ kind }) => !kind.startsWith('PersistentVolume'));
  const asPods = pods.map((pod) => ({ ...pod, apiVersion: 'v1', kind: 'Pod' }));
  return [...nodes, ...rest, ...workloads, ...volumes, ...(await list('PersistentVolumeClaim', id)), ...asPods];
}

test(`survive agrees with real losses and drains in ${EVENTS.length} fresh cases (FLEET_TEST_SEED=${SEED})`, {
  timeout: EVENTS.length * 12_000,
}, async () => {
  const tally = { counts: 0, exactCounts: 0, shortCounts: 0, drains: 0, decidedDrains: 0, blockedDrains: 0 };
  const failures = await failuresOf(EVENTS, async (each) => {
    const { id, objects, event } = each;
    const pods = await install(each);
    const fromDump = survive(await dumpOf(each, pods), event);
    // Without a dump, the answer is about the installs in which every pod runs.
    const allRun = pods.every(({ spec }) => spec.nodeName);
    const answers = Object.entries({
      'from the dump': fromDump,
      ...(allRun && { 'from the manifests': survive(objects, event) }),
    });
    if (event.drain) {
      const result = await drain(cluster, id, event.drain);
      for (const [source, answer] of answers) {
        expect([result, 'depends', 'unknown'], `the drain, ${source}`).toContain(answer.drain);
        tally.drains++;
        tally.decidedDrains += Number(answer.drain === result);
        tally.blockedDrains += Number(answer.drain === 'blocks');
      }
      return;
    }
    const seen = await lose(cluster, id, event.lose);
    for (const [source, answer] of answers) {
      for (const { name, wanted, keeps, recovers } of answer.workloads) {
        for (const [field, { min, max }] of Object.entries({ keeps, recovers })) {
          const count = ofApp(seen[field], name).length;
          expect(min <= count && count <= max, `${name} ${field} ${count}, and not ${min} to ${max} as ${source}`).toBe(
            true,
          );
        }
        tally.counts++;
        tally.exactCounts += Number(recovers.min === recovers.max);
        tally.shortCounts += Number(recovers.max < wanted);
      }
    }
  });
  console.log(tally);
  expect(failures).toBe('');
  expect(tally.exactCounts).toBeGreaterThan(tally.counts * 0.75);
  expect(tally.decidedDrains).toBeGreaterThan(tally.drains * 0.75);
  expect(Math.min(tally.shortCounts, tally.blockedDrains)).toBeGreaterThan(0);
});

test('a budget that needs a number of replicas lets no bare pod be evicted', async () => {
  await cluster.addNamespace('demo');
  await cluster.addInventory([node('n0')]);
  for (const [app, limit] of Object.entries({ relative: { maxUnavailable: 1 }, absolute: { minAvailable: 1 } })) {
    const pods = times(2, (index) =>
      object(
        'v1',
        'Pod',
        `${app}-${index}`,
        { spec: { ...POD, nodeName: 'n0' } },
        { namespace: 'demo', labels: { app } },
      ),
    );
    await cluster.client.createAll(pods);
    await cluster.settled('demo');
    await cluster.client.create(budget(app, app, limit));
    const { disruptionsAllowed } = await until('its status', async () => {
      const { status } = await cluster.client.get(budget(app, app, limit));
      return status.currentHealthy === 2 && status;
    });
    expect(disruptionsAllowed).toBe(app === 'relative' ? 0 : 1);
  }
});
