import type { Pool } from '../model/cluster';
import { OS } from '../model/keys';
import { isKind, type KubeObject, type Labels, nameOf, specOf } from '../model/object';
import { collectProblems } from '../model/problem';
import { inspectSelector, requirementsOf } from '../model/selector';
import { firstUnmet } from './match';

export interface Membership {
  readonly pool: string | null;
  /** The custom pools that match. With two or more, the operator manages the node as part of none. */
  readonly customPools: readonly string[];
}

export function isMachineConfigPool(object: KubeObject): boolean {
  return isKind(object, 'machineconfiguration.openshift.io', 'MachineConfigPool');
}

export function poolOfObject(object: KubeObject): Pool {
  const { nodeSelector, maxUnavailable } = specOf<Pool>(object);
  return { name: nameOf(object), nodeSelector, ...(maxUnavailable != null && { maxUnavailable }) };
}

/** The Machine Config Operator's rule, as it has been since OpenShift 4.14. */
export function poolAssigner(pools: readonly Pool[]): (labels: Labels) => Membership {
  // One invalid selector makes the operator give up on every node.
  const isBroken = pools.some(
    ({ nodeSelector }) => collectProblems((report) => inspectSelector(nodeSelector, [], report)).length > 0,
  );
  const selectors = (isBroken ? [] : pools)
    .map(({ name, nodeSelector }) => ({ name, requirements: requirementsOf(nodeSelector) }))
    .filter(({ requirements }) => requirements.length > 0);
  return (labels) => {
    if (labels[OS] === 'windows') return { pool: null, customPools: [] };
    const matching = selectors.filter(({ requirements }) => !firstUnmet(labels, requirements)).map(({ name }) => name);
    const customPools = matching.filter((name) => name !== 'master' && name !== 'worker');
    if (customPools.length > 1) return { pool: null, customPools };
    return { pool: matching.includes('master') ? 'master' : (customPools[0] ?? matching[0] ?? null), customPools };
  };
}
