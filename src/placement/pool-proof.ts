/** Looks for a node that could exist and would break a pool's DaemonSet, from the selectors alone. */
import type { Pool } from '../model/cluster';
import { groupBy, uniqueBy } from '../model/collections';
import { OS } from '../model/keys';
import type { Labels } from '../model/object';
import { labelRequirements, type Requirement, requirementsOf } from '../model/selector';
import { valueMeets } from './match';
import { poolAssigner } from './pools';
import { type NodeConstraints, Reach } from './reach';

export interface Counterexample {
  readonly labels: Labels;
  readonly pool: string | null;
  readonly isReached: boolean;
}

const MAX_STEPS = 50_000;

/** One value for each way in which the requirements on one label can turn out. */
function statesToTry(requirements: readonly Requirement[]): (string | undefined)[] {
  const named = requirements.flatMap(({ values }) => values ?? []);
  const states = [undefined, ...named, 'any-other-value'];
  return uniqueBy(states, (state) => requirements.map((requirement) => valueMeets(state, requirement)).join());
}

/** Null if there is none, and undefined if the search could not finish. */
export function findCounterexample(
  pod: NodeConstraints,
  targets: readonly string[],
  pools: readonly Pool[],
  maySkipNodes = false,
): Counterexample | null | undefined {
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const isUnsupported = terms.some(
    ({ matchFields, matchExpressions }) =>
      matchFields?.length || matchExpressions?.some(({ operator }) => ['Gt', 'Lt'].includes(operator)),
  );
  if (isUnsupported || pod.nodeName) return undefined;
  // Every real node has this label, and only Linux and Windows exist.
  const system: Requirement = { key: OS, operator: 'In', values: ['linux'] };
  const selectors = [
    [system],
    labelRequirements(pod.nodeSelector),
    ...terms.map(({ matchExpressions }) => matchExpressions ?? []),
    ...pools.map(({ nodeSelector }) => requirementsOf(nodeSelector)),
  ];
  const keys = Array.from(
    groupBy(selectors.flat(), ({ key }) => key),
    ([key, requirements]) => ({
      key,
      states: key === OS ? ['linux', 'windows'] : statesToTry(requirements),
    }),
  );
  const reach = new Reach(pod, []);
  const assign = poolAssigner(pools);
  const seen = new Set<string>();

  /**
   * `alive` says which selectors the labels so far have not failed. What the remaining labels can
   * bring about depends on nothing else, so each such situation is tried once.
   */
  function extend(labels: Labels, depth: number, alive: readonly boolean[]): Counterexample | null | undefined {
    const situation = `${depth}:${alive.map(Number).join('')}`;
    if (seen.has(situation)) return null;
    if (seen.add(situation).size > MAX_STEPS) return undefined;
    const next = keys[depth];
    if (!next) {
      const { pool, customPools } = assign(labels);
      const isReached = reach.selects({ name: '', labels });
      const isRight = isReached === targets.includes(pool ?? '') || (maySkipNodes && !isReached);
      return customPools.length > 1 || isRight ? null : { labels, pool, isReached };
    }
    for (const state of next.states) {
      const stillAlive = selectors.map(
        (requirements, index) =>
          alive[index] === true &&
          requirements.every((requirement) => requirement.key !== next.key || valueMeets(state, requirement)),
      );
      const found = extend(state === undefined ? labels : { ...labels, [next.key]: state }, depth + 1, stillAlive);
      if (found !== null) return found;
    }
    return null;
  }
  return extend(
    {},
    0,
    selectors.map(() => true),
  );
}
