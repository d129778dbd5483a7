import { greatest, groupBy, sum, uniqueBy } from '../model/collections';
import type { Bounds } from './bounds';
import { type Interaction, schedulerFor } from './interaction';
import type { LowerBounds } from './lower-bounds';
import { claimHeldAgainstSurge } from './multi-attach';
import type { ClusterNode } from './nodes';
import { PodSet } from './pod-set';
import type { Pod } from './scheduler';
import { Search, type State } from './search';
import { daemonSetSurges, podsNeededToRoll, rolloutRoom, rollsByRevision, strategyDoubt } from './strategy';

/** Far more than the search will visit, so reaching it only ends the search early. */
const MAX_SCALE_DOWNS = 200_000;

export type Rollout = 'completes' | 'deadlocks' | 'unknown';

/** What is known about a cluster's install, from which a rollout starts. */
export interface Install {
  readonly bounds: Bounds;
  /** For the time when the volumes exist. */
  readonly later: LowerBounds;
  interactionOf(own: PodSet): Interaction | undefined;
  /** Whether some order is known to give every pod a node. */
  canPlaceAll(): boolean;
}

function daemonSetRollout(own: PodSet, bounds: Bounds): Rollout {
  if (!daemonSetSurges(own.workload) || own.eligible.length === 0) return 'completes';
  // With a surge, each new pod has to run beside the old one.
  const [best, safe] = [bounds.bestSlots(own, 'rollout'), bounds.contentionOf(own).safeSlots(own)];
  const repelsOldPod = own.apart.some(({ perRevision }) => !perRevision);
  if (
    own.hostPorts.length > 0 ||
    own.eligible.some((node) => best(node) < 2 || (repelsOldPod && own.isKeptApartAt(node)))
  )
    return 'deadlocks';
  return own.spreads.length === 0 && own.eligible.every((node) => safe(node) >= 2) ? 'completes' : 'unknown';
}

/** The ways for the controller to delete up to `allowed` old pods, first from the nodes that hold most of the workload. */
function scaleDowns(oldPods: readonly Pod[], newPods: readonly Pod[], allowed: number): Pod[][] {
  const related = groupBy([...oldPods, ...newPods], ({ node }) => node);
  const podsOnNode = ({ node }: Pod): number => related.get(node)?.length ?? 0;
  const indexOf = ({ node }: Pod): number => (node as ClusterNode).index;
  const choices: Pod[][] = [];
  function deleteMore(deleted: readonly Pod[]): void {
    if (deleted.length >= allowed || choices.length >= MAX_SCALE_DOWNS) return;
    const left = oldPods.filter((pod) => !deleted.includes(pod));
    const worst = greatest(left, podsOnNode);
    // Skips orders of deletion that give the same result.
    const last = deleted.at(-1);
    const isOpen = (pod: Pod): boolean =>
      podsOnNode(pod) === worst && !(last && podsOnNode(last) === worst && indexOf(pod) < indexOf(last));
    for (const victim of uniqueBy(left.filter(isOpen), ({ node }) => node)) {
      choices.push([...deleted, victim]);
      deleteMore([...deleted, victim]);
    }
  }
  deleteMore([]);
  return choices;
}

/** Plays the workload's controller against the scheduler, from each way in which the install can end. Undefined if there are too many. */
export function searchRollout(old: PodSet, install: Interaction): Rollout | undefined {
  const replicas = old.wanted;
  const { surge, unavailable, keepsOldPods } = rolloutRoom(old.workload);
  const next = new PodSet(old.workload, old.snapshot, { revision: 2 });
  next.exclude((node) => old.rejectionOf(node));
  const members = [...install.members, next];
  const scheduler = schedulerFor({ members, fixed: install.fixed });
  const search = new Search(scheduler, members, install.allowance);
  const others = search.pods.filter(({ podSet }) => podSet.workload !== old.workload);
  const placed = (podSet: PodSet): Pod[] => scheduler.podsOf(podSet).filter(({ node }) => node);
  const steps = (state: State): State[] => {
    const [before, after] = [placed(old), placed(next)];
    const total = before.length + after.length;
    const deletions = keepsOldPods ? [] : scaleDowns(before, after, total - (replicas - unavailable));
    return [
      ...search.placements(state, total < replicas + surge ? [...scheduler.podsOf(next), ...others] : others),
      ...deletions.map((pods) => search.without(state, pods)),
    ];
  };
  const finished = new Set<boolean>();
  const ends = search.endStates(
    install.ends.map((state) => search.adopt(state, install.search)),
    { next: steps, atEnd: () => finished.add(placed(next).length === replicas).size > 1 },
  );
  if (!ends) return undefined;
  if (finished.size > 1) return 'unknown';
  return finished.has(true) ? 'completes' : 'deadlocks';
}

/**
 * With fewer pods than at the install, one of the places that they had then is empty, and takes a new pod.
 * That needs terms that do not depend on where the other pods are by now, and no other pod waiting for the room.
 */
function reusesItsRoom(own: PodSet, install: Install): boolean {
  const wideTerms = sum(own.apart, ({ domains }) => Number(domains.widest > 1));
  return (
    rolloutRoom(own.workload).unavailable > 0 &&
    own.spreads.length + own.affinity.length === 0 &&
    wideTerms <= 1 &&
    install.canPlaceAll()
  );
}

/** What the closed forms say of a workload that rolls by revision. */
export function boundedRollout(own: PodSet, { bounds, later }: Pick<Install, 'bounds' | 'later'>): Rollout {
  const replicas = own.wanted;
  const { unavailable } = rolloutRoom(own.workload);
  const needed = podsNeededToRoll(own.workload, replicas);
  // Anti-affinity that overlooks the old pods only allows more. Other terms that do so allow something else.
  const revisionsAlike = own.terms.every((term) => !term.perRevision || own.antiAffinity.includes(term));
  const revisionsUnrelated =
    own.hostPorts.length === 0 && own.terms.every((term) => term.perRevision || !term.selects(own));
  const hasRoom =
    ((revisionsAlike || unavailable >= replicas) && later.upTo(own, needed) >= needed) ||
    (revisionsUnrelated && later.upTo(own, replicas, replicas) >= replicas);
  if (hasRoom) return own.volumes.topologyDoubt ? 'unknown' : 'completes';
  return bounds.possibly(own, needed, 'rollout') < needed ? 'deadlocks' : 'unknown';
}

const BY_ORDER = 'that depends on where the pods are, and on the order in which they are replaced';
const GAVE_UP = 'other pods might take the room that a new pod needs, and there are too many orders to try';

/** Whether a later change to the pod template finishes, for a workload whose pods all get a node. */
export function rolloutOf(own: PodSet, install: Install): { rollout: Rollout; rolloutDoubt?: string } {
  const answer = (rollout: Rollout, doubt: string): { rollout: Rollout; rolloutDoubt?: string } =>
    rollout === 'unknown' ? { rollout, rolloutDoubt: doubt } : { rollout };
  if (own.isDaemon) return answer(daemonSetRollout(own, install.bounds), BY_ORDER);
  // The other kinds stop a pod before they start its successor, or never roll.
  if (!rollsByRevision(own.workload) || own.wanted === 0) return { rollout: 'completes' };
  const unmodelled = strategyDoubt(own.workload);
  if (unmodelled) return answer('unknown', unmodelled);
  const { topologyDoubt } = own.volumes;
  let rollout = boundedRollout(own, install);
  const interaction = rollout === 'unknown' && !topologyDoubt ? install.interactionOf(own) : undefined;
  const searched = interaction && searchRollout(own, interaction);
  if (rollout === 'unknown') rollout = searched ?? (reusesItsRoom(own, install) ? 'completes' : 'unknown');
  const held = rollout === 'completes' && claimHeldAgainstSurge(own);
  if (held) return answer('unknown', `the new pod can meet Multi-Attach on claim ${held.name}`);
  return answer(rollout, topologyDoubt ?? (searched ? BY_ORDER : GAVE_UP));
}
