import { describe, groupKindOf, type KubeObject, nameOf } from '../model/object';
import { isCrd, kindDefinedBy, Scopes } from '../model/scope';
import { hasSyncOption, holdsData, isSkipped } from '../model/sync-options';
import { listSome } from '../model/text';
import type { PlacementView } from '../placement/view';
import type { Change } from './change';
import { isMadeByCluster } from './live';
import { changesTo } from './object-changes';
import type { SyncSettings } from './sync-settings';

/** One component's objects, and how its Application syncs them. YAML from outside a fleet is one nameless component. */
export interface Owner {
  /** Equal on both sides if one Application lives through the change. */
  readonly application: string;
  /** A renamed environment has its new name on both sides. */
  readonly environment?: string;
  readonly component: string;
  readonly objects: readonly KubeObject[];
  readonly sync: SyncSettings;
  /** Why its changes do not reach the cluster by themselves, if they do not. */
  readonly delay?: string;
  /** Whether its project has stopped allowing an object. */
  forbids(object: KubeObject, scopes: Scopes): boolean;
}

/** One cluster at one time. */
export interface Side {
  readonly owners: readonly Owner[];
  readonly placement: PlacementView;
}

export interface LocatedChange extends Change {
  readonly environment?: string;
  /** For an object that changes environment, the one that it leaves. */
  readonly from?: string;
}

interface Owned {
  readonly object: KubeObject;
  readonly owner: Owner;
}

const MAX_NODES_NAMED = 10;

/** `successor` is the object's Application after the change. */
function whyKept(
  { object, owner }: Owned,
  successor: Owner | undefined,
  whyGone: (owner: Owner) => string,
  scopes: Scopes,
): string | undefined {
  if (!successor)
    return owner.sync.cascades && !hasSyncOption(object, 'Delete=false') && !isCrd(object) ? undefined : whyGone(owner);
  if (hasSyncOption(object, 'Prune=false')) return 'it is marked Prune=false';
  if (isSkipped(object)) return 'Argo CD skips it';
  if (successor.forbids(object, scopes)) return 'its project no longer allows it, so Argo CD cannot prune it';
  if (!successor.sync.prunes) return 'pruning is off, so it waits for a person to prune it';
  return isCrd(object) ? 'Argo CD never prunes a CRD' : undefined;
}

function departure(object: KubeObject, kept: string | undefined): Pick<Change, 'category' | 'summary'> {
  if (kept) return { category: 'orphan', summary: `stays in the cluster with no owner: ${kept}` };
  if (groupKindOf(object) === '/Namespace') return { category: 'delete', summary: 'deleted, with everything in it' };
  return { category: 'delete', summary: holdsData(object) ? 'deleted, with the data that it holds' : 'deleted' };
}

function delayed(change: Change, owner: Owner | undefined): Change {
  if (!owner?.delay) return change;
  // A long text's lines follow the first.
  return { ...change, summary: change.summary.replace(/$/m, () => ` (${owner.delay})`) };
}

function describeMove(from: Owner, to: Owner, { isKept, isChanged }: { isKept: boolean; isChanged: boolean }): string {
  const labelOf = ({ environment, component }: Owner): string =>
    from.environment === to.environment ? component : `${environment}/${component}`;
  const race = 'a race, in which the first may delete it before the second adopts it; commit Prune=false on it first';
  const adoption = isChanged ? 'it is adopted, and changed' : 'it is adopted intact';
  return `moves from ${labelOf(from)} to ${labelOf(to)}: ${isKept ? adoption : race}`;
}

function* nodeChanges(
  before: PlacementView,
  after: PlacementView,
  scopes: Scopes,
): Iterable<[identity: string, Change]> {
  if (before.nodes.length + after.nodes.length === 0) return;
  const earlier = new Map(before.outcomes.map(({ workload, nodes }) => [scopes.identityOf(workload.object), nodes]));
  for (const { workload, nodes } of after.outcomes) {
    const identity = scopes.identityOf(workload.object);
    if (!earlier.has(identity) && workload.kind !== 'DaemonSet') continue;
    const had = new Set(earlier.get(identity)?.map(({ name }) => name));
    const has = new Set(nodes.map(({ name }) => name));
    const moves = [
      ['loses', [...had].filter((name) => !has.has(name))],
      ['gains', [...has].filter((name) => !had.has(name))],
    ] as const;
    for (const [verb, names] of moves) {
      const summary = `${verb} ${listSome(names, MAX_NODES_NAMED)}`;
      if (names.length > 0) yield [identity, { category: 'nodes', object: describe(workload.object), summary }];
    }
  }
}

function crdsByKind({ owners }: Side): Map<string, KubeObject> {
  return new Map(owners.flatMap(({ objects }) => objects.filter(isCrd)).map((crd) => [kindDefinedBy(crd), crd]));
}

/** What going from one side to the other does to a cluster. `whyGone` says why an Application no longer points at it. */
export function compareSides(before: Side, after: Side, whyGone: (owner: Owner) => string): LocatedChange[] {
  const scopes = new Scopes([...before.owners, ...after.owners].flatMap(({ objects }) => objects));
  const index = ({ owners }: Side): Map<string, Owned> =>
    new Map(
      owners.flatMap((owner) => owner.objects.map((object) => [scopes.identityOf(object), { object, owner }] as const)),
    );
  const [earlier, later] = [index(before), index(after)];
  const [earlierCrds, laterCrds] = [crdsByKind(before), crdsByKind(after)];
  const successors = new Map(after.owners.map((owner) => [owner.application, owner]));
  const keptBecause = (owned: Owned): string | undefined =>
    whyKept(owned, successors.get(owned.owner.application), whyGone, scopes);

  const changes: LocatedChange[] = [];
  for (const [identity, owned] of earlier) {
    if (later.has(identity) || isMadeByCluster(owned.object)) continue;
    const { object, owner } = owned;
    const kept = keptBecause(owned);
    const change = { ...departure(object, kept), object: describe(object) };
    changes.push({
      ...delayed(change, kept ? undefined : successors.get(owner.application)),
      environment: owner.environment,
    });
  }
  for (const [identity, { object, owner }] of later) {
    const { environment } = owner;
    const previous = earlier.get(identity);
    if (!previous) {
      if (isMadeByCluster(object)) continue;
      changes.push({
        ...delayed({ category: 'create', object: describe(object), summary: 'created' }, owner),
        environment,
      });
      continue;
    }
    const kind = groupKindOf(object);
    const own = changesTo(previous.object, object, owner.sync, [earlierCrds.get(kind), laterCrds.get(kind)]);
    const from = previous.owner.environment;
    const isRecreated = previous.owner.application !== owner.application && previous.owner.sync.cascades;
    if (from !== environment || previous.owner.component !== owner.component || isRecreated) {
      const fate = { isKept: keptBecause(previous) !== undefined, isChanged: own.length > 0 };
      own.push({ category: 'move', object: describe(object), summary: describeMove(previous.owner, owner, fate) });
    }
    for (const change of own) changes.push({ ...delayed(change, owner), environment, from });
  }
  for (const [identity, change] of nodeChanges(before.placement, after.placement, scopes)) {
    changes.push({ ...change, environment: later.get(identity)?.owner.environment });
  }
  return changes;
}

/** Changes to Argo CD's objects themselves. Their coming and going shows in what they hold. */
export function settingChanges(before: readonly KubeObject[], after: readonly KubeObject[]): Change[] {
  const earlier = new Map(before.map((object) => [`${object.kind} ${nameOf(object)}`, object]));
  return after.flatMap((object) => {
    const previous = earlier.get(`${object.kind} ${nameOf(object)}`);
    return previous ? changesTo(previous, object) : [];
  });
}
