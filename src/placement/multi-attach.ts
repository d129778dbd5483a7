/** The scheduler lets pods on two nodes ask for one ReadWriteOnce volume. The later one then waits on Multi-Attach. */
import { HOSTNAME } from '../model/keys';
import type { Claim } from './claims';
import type { PodSet } from './pod-set';
import { rolloutRoom, rollsByRevision } from './strategy';

/** Whether nothing keeps a pod of `own` on the node of a pod of `other`. */
export function mayBeApart(own: PodSet, other: PodSet): boolean {
  const follows = (one: PodSet, leader: PodSet): boolean =>
    one.affinity.some((term) => term.topologyKey === HOSTNAME && !term.perRevision && term.selects(leader));
  const hasNodes = own.snapshot.nodes.all.length > 0;
  const namedNodeOf = ({ pod }: PodSet): string | undefined => pod.nodeName || pod.nodeSelector?.[HOSTNAME];
  const isOneNode = hasNodes
    ? new Set([...own.eligible, ...other.eligible]).size <= 1
    : namedNodeOf(own) !== undefined && namedNodeOf(own) === namedNodeOf(other);
  return !isOneNode && !follows(own, other) && !follows(other, own);
}

export function claimsAttachedOnce({ volumes }: PodSet): Claim[] {
  return volumes.shared.filter(({ attachesOnce, isForOnePod }) => attachesOnce && !isForOnePod);
}

/** A claim that a surge pod may ask for on another node, while the old pod waits for it to be ready. */
export function claimHeldAgainstSurge(own: PodSet): Claim | undefined {
  const [claim] = claimsAttachedOnce(own);
  if (!claim || !rollsByRevision(own.workload) || !mayBeApart(own, own)) return undefined;
  const { surge, unavailable } = rolloutRoom(own.workload);
  return surge > 0 && unavailable < own.workload.replicas ? claim : undefined;
}
