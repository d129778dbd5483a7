import { poolsOf } from '../../model/cluster';
import { remember } from '../../model/collections';
import { INTENT } from '../../model/keys';
import { nameOf } from '../../model/object';
import { listSome } from '../../model/text';
import type { ClusterNode } from '../../placement/nodes';
import type { Placement } from '../../placement/placement';
import { type Counterexample, findCounterexample } from '../../placement/pool-proof';
import { isMachineConfigPool } from '../../placement/pools';
import { reachKeyOf } from '../../placement/reach';
import { withTolerations } from '../additions';
import { type PoolClaim, poolClaimsOf } from '../pool-claims';
import type { BuiltInRule, ClusterContext, Violation } from '../rule';

/** Fleets repeat their pools, and a proof depends on nothing else. */
const proofs = new Map<string, { result: Counterexample | null | undefined }>();

function* againstNodes(
  { object, field, label, pools, pod, maySkipNodes }: PoolClaim,
  placement: Placement,
): Iterable<Violation> {
  const reach = placement.snapshot.reachOf(pod);
  const belongs = (node: ClusterNode): boolean => pools.includes(placement.poolOf(node) ?? '');
  // A node in two custom pools is reported once, by ambiguous-pool.
  const strays = reach.nodes.filter((node) => !belongs(node) && placement.customPoolsOf(node).length < 2);
  const missed = placement.nodes.filter((node) => belongs(node) && !reach.has(node));
  const at = { severity: 'error', object, field } as const;
  if (strays[0]) {
    const names = listSome(strays.map((node) => `${node.name} (${placement.poolOf(node) ?? 'no pool'})`));
    yield {
      ...at,
      node: strays[0].name,
      message: `${label} reaches nodes outside pool ${pools.join(', ')}: ${names}.`,
    };
  }
  if (missed[0] && !maySkipNodes) {
    yield {
      ...at,
      node: missed[0].name,
      message: `${label} misses ${listSome(missed.map(({ name }) => name))} of pool ${pools.join(', ')}: ${reach.rejectionOf(missed[0])}.`,
      remedy: withTolerations(
        'Declare the pool as the cluster has it, with its taints, and drop any narrower selector.',
        pod,
        missed,
      ),
    };
  }
}

function* againstSelectors(
  { object, field, label, pools, pod, maySkipNodes }: PoolClaim,
  placement: Placement,
): Iterable<Violation> {
  const key = JSON.stringify([reachKeyOf(pod), pools, placement.pools, maySkipNodes]);
  const { result } = remember(proofs, key, () => ({
    result: findCounterexample(pod, pools, placement.pools, maySkipNodes),
  }));
  if (result === undefined)
    yield {
      severity: 'unknown',
      object,
      field,
      message: `${label} cannot be proved from the pools' selectors alone.`,
    };
  if (!result) return;
  const labels = Object.entries(result.labels)
    .map(([name, value]) => `${name}=${value}`)
    .join(', ');
  // Only an inventory can tell whether such a node exists. A construct promised to be right for any.
  const isPromised = object.metadata?.annotations?.[INTENT.pool] !== undefined;
  yield {
    severity: isPromised && result.isReached ? 'error' : 'warning',
    object,
    field,
    message: `${label} would ${result.isReached ? 'reach' : 'miss'} a node labelled ${labels}, which is in ${result.pool ? `pool ${result.pool}` : 'no pool'}.`,
  };
}

function* againstDeclared(
  { cluster, evidence, objects, placement }: ClusterContext,
  hasClaims: boolean,
): Iterable<Violation> {
  if (!cluster || !(cluster.pools || hasClaims)) return;
  const declared = new Set(poolsOf(cluster).map(({ name }) => name));
  const real = [...evidence, ...objects].filter(isMachineConfigPool);
  for (const object of real) {
    if (declared.has(nameOf(object))) continue;
    yield {
      severity: 'error',
      object,
      node: placement.nodes.find((node) => placement.poolOf(node) === nameOf(object))?.name,
      message: `The cluster has pool ${nameOf(object)}, which is not declared, so no DaemonSet keeps off its nodes.`,
      remedy: 'Add it to cluster.pools.',
    };
  }
}

export const wrongPool: BuiltInRule = {
  id: 'wrong-pool',
  remedy:
    "Use ResourceTopologyExporter, ExactPoolDaemonSet or confineToPool, with all of the cluster's pools declared.",
  *check(context) {
    const { placement, cluster } = context;
    const claims = poolClaimsOf(context);
    yield* againstDeclared(context, claims.length > 0);
    for (const claim of claims) {
      const isDescribed = (name: string): boolean => placement.pools.some((pool) => pool.name === name);
      const isInUse = (name: string): boolean => placement.nodes.some((node) => placement.poolOf(node) === name);
      if (claim.pools.length > 0 && claim.pools.every((name) => isDescribed(name) || isInUse(name))) {
        yield* placement.nodes.length > 0 ? againstNodes(claim, placement) : againstSelectors(claim, placement);
      } else if (placement.nodes.length > 0 || (placement.pools.length > 0 && cluster?.platform !== 'hypershift')) {
        const { object, field, label, pools } = claim;
        yield {
          severity: 'unknown',
          object,
          field,
          message: `${label} is meant for ${pools.join(', ') || 'a pool'}, which the input does not describe.`,
          remedy: 'Check the name, and give an inventory that has the MachineConfigPools.',
        };
      }
    }
  },
};
