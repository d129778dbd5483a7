import { findingKey } from '../checks/group';
import type { Finding } from '../checks/rule';
import { describe, groupKindOf, type KubeObject } from '../model/object';
import { isCrd, Scopes } from '../model/scope';
import { hasSyncOption, holdsData, isSkipped } from '../model/sync-options';
import { listSome } from '../model/text';
import type { Placement } from '../placement/placement';
import type { Change } from './change';
import { changesTo } from './object-changes';

/** One cluster's objects at one time. */
export interface Side {
  /** By component. YAML from outside a fleet is one component with no name. */
  readonly components: ReadonlyMap<string, readonly KubeObject[]>;
  readonly placement: Placement;
  readonly findings: readonly Finding[];
}

/** A change, and the object's identity where it may be half of a move between environments. */
export interface ComparedChange extends Change {
  readonly identity?: string;
}

interface Owned {
  readonly object: KubeObject;
  readonly component: string;
}

const MAX_NODES_NAMED = 10;

function departure({ object, component }: Owned, after: Side, prunes: boolean): Pick<Change, 'category' | 'summary'> {
  const left = (why: string) =>
    ({ category: 'orphan', summary: `stays in the cluster with no owner: ${why}` }) as const;
  if (component !== '' && !after.components.has(component))
    return left(`component ${component} is gone, and its Application deletes nothing`);
  if (hasSyncOption(object, 'Prune=false')) return left('it is marked Prune=false');
  if (isSkipped(object)) return left('Argo CD skips it');
  if (!prunes) return left('pruning is off');
  if (isCrd(object)) return left('Argo CD never prunes a CRD');
  if (groupKindOf(object) === '/Namespace') return { category: 'delete', summary: 'deleted, with everything in it' };
  return { category: 'delete', summary: holdsData(object) ? 'deleted, with the data that it holds' : 'deleted' };
}

export function describeMove(from: string, to: string, races: boolean): string {
  const race = 'a race, in which the first may delete it before the second adopts it; commit Prune=false on it first';
  return `moves from ${from} to ${to}: ${races ? race : 'it is adopted intact'}`;
}

function move(earlier: Owned, { object, component }: Owned, after: Side): Change {
  const races = after.components.has(earlier.component) && !hasSyncOption(earlier.object, 'Prune=false');
  return { category: 'move', object: describe(object), summary: describeMove(earlier.component, component, races) };
}

function* nodeChanges(before: Placement, after: Placement, scopes: Scopes): Iterable<Change> {
  if (before.nodes.length + after.nodes.length === 0) return;
  const earlier = new Map(before.outcomes.map(({ workload, nodes }) => [scopes.identityOf(workload.object), nodes]));
  for (const { workload, nodes } of after.outcomes) {
    const had = new Set(earlier.get(scopes.identityOf(workload.object))?.map(({ name }) => name));
    const has = new Set(nodes.map(({ name }) => name));
    const isNew = !earlier.has(scopes.identityOf(workload.object));
    if (isNew && workload.kind !== 'DaemonSet') continue;
    const moves = [
      ['loses', [...had].filter((name) => !has.has(name))],
      ['gains', [...has].filter((name) => !had.has(name))],
    ] as const;
    for (const [verb, names] of moves) {
      if (names.length > 0)
        yield {
          category: 'nodes',
          object: describe(workload.object),
          summary: `${verb} ${listSome(names, MAX_NODES_NAMED)}`,
        };
    }
  }
}

function findingsOnlyIn(side: Side, other: Side, word: string): Change[] {
  const known = new Set(other.findings.map(findingKey));
  return side.findings
    .filter((finding) => finding.object !== undefined && !known.has(findingKey(finding)))
    .map(({ object = '', severity, rule, message }) => ({
      category: 'finding',
      object,
      summary: `${word} ${severity} ${rule}: ${message}`,
    }));
}

/** What going from one side to the other does to a cluster that Argo CD syncs. */
export function compareSides(
  before: Side,
  after: Side,
  { prune: prunes = true, serverSideApply }: { prune?: boolean; serverSideApply?: boolean } = {},
): ComparedChange[] {
  const scopes = new Scopes([...before.components.values(), ...after.components.values()].flat());
  const index = ({ components }: Side): Map<string, Owned> =>
    new Map(
      [...components].flatMap(([component, objects]) =>
        objects.map((object) => [scopes.identityOf(object), { object, component }] as const),
      ),
    );
  const [earlier, later] = [index(before), index(after)];
  const changes: ComparedChange[] = [];
  for (const [identity, owned] of earlier) {
    if (!later.has(identity))
      changes.push({ ...departure(owned, after, prunes), object: describe(owned.object), identity });
  }
  for (const [identity, owned] of later) {
    const previous = earlier.get(identity);
    if (!previous) changes.push({ category: 'create', object: describe(owned.object), summary: 'created', identity });
    else
      changes.push(
        ...(previous.component === owned.component ? [] : [move(previous, owned, after)]),
        ...changesTo(previous.object, owned.object, serverSideApply),
      );
  }
  return [
    ...changes,
    ...nodeChanges(before.placement, after.placement, scopes),
    ...findingsOnlyIn(after, before, 'new'),
    ...findingsOnlyIn(before, after, 'gone:'),
  ];
}
