import { expect, test } from 'vitest';
import { Placement } from '../../../src/placement/placement';
import { Drain } from '../../../src/survival/drain';
import { DrainBounds } from '../../../src/survival/drain-bounds';
import { Evictions } from '../../../src/survival/evictions';
import { Loss } from '../../../src/survival/loss';
import { recoversFromAnyNode } from '../../../src/survival/loss-bounds';
import { RunningCluster } from '../../../src/survival/running-cluster';
import { podsOf } from '../../support/objects';
import { EVENT_RECIPE, sampleCases } from '../../support/random-cases';

const WORK = 6_000_000;
const clusterOf = (objects) => new RunningCluster(new Placement(objects), WORK);
const everything = ({ podSets, bounds }) => ({
  members: podSets.filter((own) => !bounds.isSettled(own)),
  fixed: podSets.filter((own) => bounds.isSettled(own)),
});
const nodesIn = ({ nodes }, names) => nodes.filter(({ name }) => names.includes(name));
const holds = (outer, inner) => outer.min <= inner.min && inner.max <= outer.max;

/** The case itself, and a dump of one of the ways in which it can be installed. */
function startsOf({ id, objects, workloads }) {
  const cluster = clusterOf(objects);
  const { search, starts } = cluster.startsOf(everything(cluster)) ?? {};
  if (!search) return [objects];
  const scheduler = search.restore(starts[Number(id.replace(/\D/g, '')) % starts.length]);
  const pods = cluster.podSets.flatMap((own, index) =>
    podsOf(
      workloads[index],
      scheduler.podsOf(own).map(({ node }) => node?.name),
    ),
  );
  return [objects, [...objects, ...pods.filter(({ spec }) => spec.nodeName)]];
}

// Where no install runs every pod, a group and the whole cluster may start from different installs.
// So answers and examples are compared where the cluster is complete, and bounds everywhere.

/** Runs `compare` on each start that is modelled, and counts the cases that were too large for it. */
function tallyOf(kind, compare) {
  const tally = { compared: 0, tooLarge: 0, notModelled: 0, closedForm: 0 };
  for (const each of sampleCases(EVENT_RECIPE, 900).filter(({ event }) => event[kind])) {
    for (const objects of startsOf(each)) {
      const cluster = clusterOf(objects);
      const label = `${JSON.stringify(each.event)} in ${JSON.stringify(objects)}`;
      const isModelled = !cluster.podSets.some(({ doubt }) => doubt);
      const result = isModelled ? compare(cluster, nodesIn(cluster, each.event[kind]), label, each) : 'notModelled';
      tally[result]++;
      if (result === 'closedForm') tally.compared++;
    }
  }
  if (process.env.FLEET_TEST_CASES) console.log(kind, tally);
  expect(tally.tooLarge).toBeLessThan(tally.compared / 50);
  expect(tally.notModelled).toBeLessThan(tally.compared / 10);
  return tally;
}

test('every bound on a loss, and every example of one, agrees with playing every order', { timeout: 600_000 }, () => {
  const tally = tallyOf('lose', (cluster, nodes, label) => {
    const truths = new Loss(cluster, nodes).search(everything(cluster));
    if (!truths) return 'tooLarge';
    const loss = new Loss(cluster, nodes);
    let isExact = true;
    for (const [own, truth] of truths) {
      cluster.allow(WORK);
      const bounded = loss.bounded(own);
      for (const [source, counts] of Object.entries({
        bounded,
        ...(cluster.isComplete && { answered: loss.countsOf(own) }),
      })) {
        for (const field of ['keeps', 'recovers']) {
          const detail = `${source} ${field} of ${own.workload.name}: ${JSON.stringify([counts[field], truth[field]])} on ${label}`;
          expect(holds(counts[field], truth[field]), detail).toBe(true);
          isExact &&= holds(truth[field], bounded[field]);
        }
      }
      if (nodes.length === 1 && !own.isDaemon && recoversFromAnyNode(cluster, own))
        expect(truth.recovers.min, label).toBe(own.wanted);
      const examples =
        cluster.isComplete && !own.isDaemon ? { plain: loss.inPlainOrder(own), worst: loss.atWorst(own) } : {};
      for (const [source, example] of Object.entries(examples)) {
        const isPossible = !example || (example.keeps >= truth.keeps.min && example.recovers >= truth.recovers.min);
        expect(isPossible, `${source} example of ${own.workload.name} on ${label}`).toBe(true);
      }
    }
    return isExact ? 'closedForm' : 'compared';
  });
  expect(tally.closedForm).toBeGreaterThan(tally.compared / 2);
});

test('every bound on a drain agrees with playing every order, one node at a time and two', { timeout: 600_000 }, () => {
  const tally = tallyOf('drain', (cluster, nodes, label, { id }) => {
    const pools = [{ nodes, maxUnavailable: /[05]$/.test(id) ? 2 : 1 }];
    const drain = new Drain(cluster, pools);
    const found = drain.search(everything(cluster));
    if (!found) return 'tooLarge';
    const truth = found.hang ? (found.completes ? 'depends' : 'blocks') : 'completes';
    const bounds = new DrainBounds(cluster, pools, new Evictions(cluster, pools));
    const verdicts = cluster.budgets.map((budget) => bounds.verdictOn(budget));
    const isSafe = verdicts.every((verdict) => verdict === 'never blocks');
    const detail = `${pools[0].maxUnavailable} at a time, ${verdicts}: ${label}`;
    if (isSafe) expect(truth, detail).toBe('completes');
    if (verdicts.includes('always blocks')) expect(truth, detail).toBe('blocks');
    cluster.allow(WORK);
    if (cluster.isComplete) expect([truth, 'depends', 'unknown'], detail).toContain(drain.answer().drain);
    return isSafe || verdicts.includes('always blocks') ? 'closedForm' : 'compared';
  });
  expect(tally.closedForm).toBeGreaterThan(tally.compared / 2);
});
