import { greatest, groupBy, uniqueBy } from '../model/collections';
import { specOf } from '../model/object';
import { countOf } from '../model/quantity';
import type { Workload } from '../model/workload';
import type { Bounds } from './bounds';
import { type Interaction, pendingPlacements } from './interaction';
import { PodSet } from './pod-set';
import { countIn, type PlacedPod, Search, type State } from './search';

/** Far more than the search will visit, so reaching it only ends the search early. */
const MAX_SCALE_DOWNS = 200_000;

export type Rollout = 'completes' | 'deadlocks' | 'unknown';

export interface Strategy {
  readonly type?: string;
  readonly rollingUpdate?: { readonly maxSurge?: number | string; readonly maxUnavailable?: number | string };
}

/** How far above and below its replicas a Deployment may go while it rolls. */
export function rolloutRoom({ object, replicas }: Workload): { surge: number; unavailable: number } {
  const { strategy } = specOf<{ strategy: Strategy }>(object);
  if (strategy?.type === 'Recreate') return { surge: 0, unavailable: replicas };
  const surge = countOf(strategy?.rollingUpdate?.maxSurge ?? '25%', replicas, Math.ceil);
  const unavailable = countOf(strategy?.rollingUpdate?.maxUnavailable ?? '25%', replicas, Math.floor);
  // Where both round to zero, the controller lets one pod go.
  return { surge, unavailable: surge === 0 && unavailable === 0 ? 1 : unavailable };
}

function daemonSetRollout(own: PodSet, bounds: Bounds): Rollout {
  const { updateStrategy } = specOf<{ updateStrategy: Strategy }>(own.workload.object);
  const surges =
    updateStrategy?.type !== 'OnDelete' && countOf(updateStrategy?.rollingUpdate?.maxSurge ?? 0, 100, Math.ceil) > 0;
  if (!surges || own.eligible.length === 0) return 'completes';
  // With a surge, each new pod has to run beside the old one.
  const [best, safe] = [bounds.bestSlots(own), bounds.contentionOf(own).safeSlots(own)];
  const repelsOldPod = own.apart.some(({ perRevision }) => !perRevision);
  if (
    own.hostPorts.length > 0 ||
    own.eligible.some((node) => best(node) < 2 || (repelsOldPod && own.isKeptApartAt(node)))
  )
    return 'deadlocks';
  return own.spreads.length === 0 && own.eligible.every((node) => safe(node) >= 2) ? 'completes' : 'unknown';
}

/** The states after the controller deletes up to `allowed` old pods, first from the nodes that hold most of the Deployment. */
function scaleDowns(state: State, old: PodSet, allowed: number): State[] {
  const related = groupBy(
    state.filter(({ podSet }) => podSet.workload === old.workload),
    ({ node }) => node,
  );
  const podsOnNode = ({ node }: PlacedPod): number => related.get(node)?.length ?? 0;
  const states: State[] = [];
  // `from` skips orders of deletion that give the same result.
  function deleteMore(current: State, left: number, from?: PlacedPod): void {
    const oldPods = current.filter(({ podSet }) => podSet === old);
    const worst = greatest(oldPods, podsOnNode);
    const isOpen = (pod: PlacedPod): boolean =>
      podsOnNode(pod) === worst && !(from && podsOnNode(from) === worst && pod.node.index < from.node.index);
    for (const victim of left > 0 && states.length < MAX_SCALE_DOWNS
      ? uniqueBy(oldPods.filter(isOpen), ({ node }) => node)
      : []) {
      const next = current.filter((pod) => pod !== victim);
      states.push(next);
      deleteMore(next, left - 1, victim);
    }
  }
  deleteMore(state, allowed);
  return states;
}

/** Plays the Deployment controller against the scheduler, from each way in which the install can end. */
function searchRollout(old: PodSet, { members, ends, allowance }: Interaction): Rollout {
  const replicas = old.wanted;
  const { surge, unavailable } = rolloutRoom(old.workload);
  const next = new PodSet(old.workload, old.snapshot, 2);
  next.exclude((node) => old.rejectionOf(node));
  const search = new Search([...members, next], allowance);
  const others = members.filter((member) => member !== old);
  const steps = (state: State): State[] => {
    const [before, after] = [countIn(state, old), countIn(state, next)];
    return [
      ...(after < Math.min(replicas, replicas + surge - before) ? search.placements(state, next) : []),
      ...scaleDowns(state, old, before + after - (replicas - unavailable)),
      ...pendingPlacements(search, state, others),
    ];
  };
  const finished = search.endStates(ends, steps)?.map((state) => countIn(state, next) === replicas);
  if (!finished?.includes(false)) return finished ? 'completes' : 'unknown';
  return finished.includes(true) ? 'unknown' : 'deadlocks';
}

/** Whether a later change to the pod template finishes, for a workload whose pods all get a node. */
export function rolloutOf(
  own: PodSet,
  bounds: Bounds,
  interactionOf: (own: PodSet) => Interaction | undefined,
): Rollout {
  if (own.isDaemon) return daemonSetRollout(own, bounds);
  // The other kinds stop a pod before they start its successor, or never roll.
  if (own.workload.kind !== 'Deployment' || own.wanted === 0) return 'completes';
  const replicas = own.wanted;
  const { unavailable } = rolloutRoom(own.workload);
  const needed = unavailable === 0 ? replicas + 1 : replicas;

  // Anti-affinity that overlooks the old pods only allows more. Other terms that do so allow something else.
  const revisionsAlike = own.terms.every((term) => !term.perRevision || own.antiAffinity.includes(term));
  if ((revisionsAlike || unavailable >= replicas) && bounds.surely(own, needed) >= needed) return 'completes';
  const revisionsUnrelated =
    own.hostPorts.length === 0 && own.terms.every((term) => term.perRevision || !term.selects(own));
  if (revisionsUnrelated && bounds.surely(own, replicas, replicas) >= replicas) return 'completes';
  if (bounds.possibly(own, needed, ({ perRevision }) => !perRevision) < needed) return 'deadlocks';
  const interaction = interactionOf(own);
  return interaction ? searchRollout(own, interaction) : 'unknown';
}
