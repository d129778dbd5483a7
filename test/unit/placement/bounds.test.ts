import { expect, test } from 'vitest';
import { Bounds } from '../../../src/placement/bounds';
import { HostileOrders } from '../../../src/placement/hostile-order';
import { LowerBounds } from '../../../src/placement/lower-bounds';
import { Placement } from '../../../src/placement/placement';
import { PodSet } from '../../../src/placement/pod-set';
import { boundedRollout, searchRollout } from '../../../src/placement/rollout';
import { Scheduler } from '../../../src/placement/scheduler';
import { Search } from '../../../src/placement/search';
import { RECIPE, sampleCases } from '../../support/random-cases';

/** Plays every order for all the workloads together, with no node ruled out beforehand and no two taken as alike. */
function everyOrder({ workloads, snapshot }) {
  const members = workloads.map((each) => new PodSet(each, snapshot));
  const allowance = { left: 12_000_000, perSearch: 4_000_000 };
  const search = new Search(new Scheduler(members), members, allowance);
  const daemons = search.pods.filter(({ podSet }) => podSet.isDaemon);
  const dependsOnHistory = ({ volumes, spreads, affinity }) =>
    volumes.all.length + spreads.length + affinity.length > 0;
  const daemonSetsFirst =
    members.some(dependsOnHistory) && daemons.some(({ podSet }) => members.some((other) => podSet.canPreempt(other)));
  // The model's one assumption: a DaemonSet that could preempt is there before a pod with a volume, spread or affinity.
  const next = (state) => {
    const waits = daemonSetsFirst && search.placements(state, daemons).length > 0;
    const mayGo = ({ podSet }) => !waits || podSet.isDaemon || !dependsOnHistory(podSet);
    return search.placements(state, search.pods.filter(mayGo));
  };
  const ends = search.endStates([search.save()], { next, roleOf: ({ index }) => index });
  return ends && { members, fixed: [], search, ends, allowance, daemonSetsFirst };
}

test('every bound and every answer holds for every order of scheduling', { timeout: 600_000 }, () => {
  const cases = sampleCases(RECIPE, 1200);
  const tally = {
    tooLarge: 0,
    counts: 0,
    exactCounts: 0,
    rollouts: 0,
    rolloutsTooLarge: 0,
    boundedRollouts: 0,
    shortOrders: 0,
  };
  for (const each of cases) {
    const placement = new Placement(each.objects);
    const played = everyOrder(placement);
    if (!played) tally.tooLarge++;
    // A copy, since working out the bounds narrows the pod sets.
    const podSets = placement.workloads.map((workload) => new PodSet(workload, placement.snapshot));
    const bounds = new Bounds(podSets, placement.nodes);
    const hostile = new HostileOrders(bounds);
    for (const [index, own] of played ? podSets.entries() : []) {
      const label = `${own.workload.name} in ${JSON.stringify(each.objects)}`;
      const { scheduled, atMost, rollout, nodes } = placement.outcomes[index];
      const member = played.members[index];
      const [counts, used] = [new Set(), new Set()];
      for (const end of played.ends) {
        const scheduler = played.search.restore(end);
        counts.add(scheduler.running(member));
        for (const { node } of scheduler.podsOf(member)) if (node) used.add(node);
      }
      const [fewest, most] = [Math.min(...counts), Math.max(...counts)];
      const { min, max } = bounds.rangeOf(own);
      expect(
        min <= fewest && most <= Math.min(max, atMost),
        `${fewest}..${most} is outside ${min}..${max}: ${label}`,
      ).toBe(true);
      expect(nodes, label).toEqual(expect.arrayContaining([...used]));
      if (scheduled !== null) expect([...counts], label).toEqual([scheduled]);
      const short = min < max && !own.doubt && !played.daemonSetsFirst ? hostile.against(own) : undefined;
      if (short) expect([...counts], `the order against ${label}`).toContain(short.running(own));
      tally.shortOrders += Number(short !== undefined);
      tally.counts++;
      tally.exactCounts += Number(scheduled !== null || counts.size > 1);

      if (own.workload.kind !== 'Deployment' || fewest < own.wanted) continue;
      const truth = searchRollout(member, played);
      const bounded = boundedRollout(own, { bounds, later: new LowerBounds(bounds, {}) });
      for (const claimed of truth ? [bounded, rollout] : []) expect([truth, 'unknown'], label).toContain(claimed);
      tally[truth ? 'rollouts' : 'rolloutsTooLarge']++;
      tally.boundedRollouts += Number(bounded !== 'unknown');
    }
  }
  if (process.env.FLEET_TEST_CASES) console.log(tally);
  expect(tally.tooLarge).toBeLessThan(cases.length / 100);
  expect(tally.rolloutsTooLarge).toBeLessThan(tally.rollouts / 25);
  expect(tally.exactCounts).toBeGreaterThan(tally.counts * 0.95);
  expect(tally.shortOrders).toBeGreaterThan(100);
  expect(tally.boundedRollouts).toBeGreaterThan(tally.rollouts / 2);
});
