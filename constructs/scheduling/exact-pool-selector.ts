import type { Pool } from '../../src/model/cluster';
import { compareText } from '../../src/model/collections';
import { FleetError } from '../../src/model/error';
import { OS } from '../../src/model/keys';
import type { NodeSelector } from '../../src/model/kubernetes.generated';
import { dnsSubdomain } from '../../src/model/names';
import { describePath } from '../../src/model/object';
import { collectProblems, inspectSyntax } from '../../src/model/problem';
import { inspectSelector, type Requirement, requirementsOf } from '../../src/model/selector';
import { quote } from '../../src/model/text';
import { expressionsOf, subtract, termOf, withoutRedundant } from './terms';

/** Each excluded pool can multiply the terms by its number of requirements. */
const MAX_SELECTOR_TERMS = 256;

const NOT_WINDOWS: Requirement = { key: OS, operator: 'NotIn', values: ['windows'] };

function checkPools(pools: readonly Pool[]): void {
  const names = new Set<string>();
  for (const { name, nodeSelector } of pools) {
    const [problem] = collectProblems((report) => {
      inspectSyntax(name, dnsSubdomain, ['name'], report);
      if (names.has(name)) report(['name'], 'is used by two pools');
      inspectSelector(nodeSelector, ['nodeSelector'], report);
    });
    if (problem)
      throw new FleetError(`Pool ${quote(name)} is invalid: ${describePath(problem.path)} ${problem.message}.`);
    names.add(name);
  }
}

/** Master beats a custom pool, which beats worker. A node in two custom pools belongs to neither. */
function takesNodesFrom(rival: string, target: string): boolean {
  return rival !== target && rival !== 'worker' && target !== 'master';
}

/**
 * The node affinity that matches the nodes which the Machine Config Operator assigns to one pool.
 * `pools` must be all the pools of the cluster.
 */
export function exactPoolSelector(poolName: string, pools: readonly Pool[]): NodeSelector {
  checkPools(pools);
  const pool = pools.find(({ name }) => name === poolName);
  if (!pool) {
    const known = pools.map(({ name }) => name).join(', ') || 'none';
    throw new FleetError(`There is no pool ${quote(poolName)}. Declare it in the cluster's pools (now: ${known}).`);
  }
  const own = requirementsOf(pool.nodeSelector);
  if (own.length === 0) {
    throw new FleetError(`Pool ${quote(poolName)} has an empty nodeSelector, which matches no node. Give it a label.`);
  }
  const rivals = pools
    .filter(({ name }) => takesNodesFrom(name, poolName))
    .sort((left, right) => compareText(left.name, right.name))
    .map(({ nodeSelector }) => requirementsOf(nodeSelector))
    .filter((requirements) => requirements.length > 0 && termOf(requirements))
    // Short selectors first: they never multiply the terms, and often make longer ones moot.
    .sort((left, right) => left.length - right.length);

  const start = termOf([...own, NOT_WINDOWS]);
  let terms = start ? [start] : [];
  for (const rival of rivals) {
    terms = withoutRedundant(terms.flatMap((term) => subtract(term, rival)));
    if (terms.length > MAX_SELECTOR_TERMS) {
      throw new FleetError(
        `Excluding the other pools from ${quote(poolName)} takes more than ${MAX_SELECTOR_TERMS} node selector terms. ` +
          'Select each custom pool by a single label.',
      );
    }
  }
  if (terms.length === 0) {
    throw new FleetError(
      `Pool ${quote(poolName)} is empty: no Linux node can match its nodeSelector without matching a pool that takes it away. ` +
        'Give it a label of its own.',
    );
  }
  return { nodeSelectorTerms: terms.map((term) => ({ matchExpressions: expressionsOf(term) })) };
}
