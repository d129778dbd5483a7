import { schedulingOf } from '../inventory/essentials';
import { valueAt } from '../model/collections';
import { describe } from '../model/object';
import { SCENARIO_TITLES, SCENARIOS, type Scenario } from '../model/survival';
import { VOLUME_KINDS } from '../placement/claims';
import { relate } from '../placement/relations';
import type { LocatedChange } from '../plan/compare';
import { budgetsOver } from '../survival/budgets';
import type { Problem } from '../survival/problem';
import { WORK } from '../survival/running-cluster';
import type { Analysis } from './analyse';

const KINDS_READ = [...VOLUME_KINDS, 'Node', 'MachineConfigPool', 'PriorityClass'];

/** All that survival depends on. Most changes, such as a new image or version label, leave it as it is. */
function inputsOf({ placement }: Analysis): string {
  const { podSets, objects, livePods } = placement;
  const ids = new Map(podSets.map((podSet, id) => [podSet, id]));
  const relationsOf = relate(podSets);
  const asIds = (_: string, value: unknown): unknown =>
    value instanceof Set ? [...value] : value instanceof Map ? [...value.values()] : (ids.get(value as never) ?? value);
  return JSON.stringify(
    [
      podSets.map((own) => [
        describe(own.workload.object),
        own.workload.replicas,
        own.isOrdered,
        schedulingOf(own.pod),
        valueAt(own.workload.object, ['spec', 'volumeClaimTemplates']),
        own.terms.map((term) => term.selects(own)),
        relationsOf(own),
      ]),
      budgetsOver(objects, podSets, (podSet) => podSet).map(({ spec, covered }) => [spec, covered]),
      objects.filter(({ kind }) => KINDS_READ.includes(kind)),
      [...livePods.owned.values()],
    ],
    asIds,
  );
}

function changesIn(scenario: Scenario, before: Analysis, after: Analysis): LocatedChange[] {
  const byObject = (analysis: Analysis): Map<string, Problem> =>
    new Map(
      analysis.survival
        .problemsIn(scenario, WORK.inPassing)
        .problems.map((each) => [each.object ? describe(each.object) : 'cluster', each]),
    );
  const namesIn = ({ placement }: Analysis): Set<string> =>
    new Set(placement.workloads.map(({ object }) => describe(object)));
  const [earlier, later, had] = [byObject(before), byObject(after), namesIn(before)];
  const title = SCENARIO_TITLES[scenario];
  const located = (object: string, summary: string, problem: Problem): LocatedChange[] =>
    after
      .findingsOf([problem])
      .map(({ environments }) => ({ category: 'survival', object, summary, environment: environments?.[0] }));

  const lost = [...later].flatMap(([object, problem]) => {
    const isWorse = problem.severity === 'error' && earlier.get(object)?.severity !== 'error';
    // A new workload loses nothing, unless the cluster survived without it.
    const counts = had.has(object) || (earlier.size === 0 && had.size > 0);
    const verb = had.has(object) && !earlier.has(object) ? 'no longer survives' : 'does not survive';
    return isWorse && counts ? located(object, `${verb} ${title}. ${problem.message}`, problem) : [];
  });
  // One that cannot run has nothing to lose, which is no gain.
  const running = after.placement.outcomes.filter(({ atMost, wanted }) => wanted > 0 && atMost >= wanted);
  const gained = running.flatMap(({ workload: { object } }) => {
    const problem = earlier.get(describe(object));
    return problem?.severity === 'error' && !later.has(describe(object))
      ? located(describe(object), `now survives ${title}`, { ...problem, object })
      : [];
  });
  return [...lost, ...gained];
}

/** What is promised is left out, since it shows among the findings. */
export function survivalChanges(before: Analysis, after: Analysis): LocatedChange[] {
  const open = SCENARIOS.filter((scenario) => !after.promisesOf()?.includes(scenario));
  const hasNodes = before.placement.nodes.length > 0 && after.placement.nodes.length > 0;
  if (open.length === 0 || !hasNodes || inputsOf(before) === inputsOf(after)) return [];
  return open.flatMap((scenario) => changesIn(scenario, before, after));
}
