import { UsageError } from '../model/error';
import { groupKindOf, type KubeObject } from '../model/object';
import { objectsIn } from '../model/object-file';
import { Scopes } from '../model/scope';
import type { RenderedComponents } from '../release/build';
import type { StoredRelease } from '../release/read';
import { componentFilesOf } from '../release/release';
import { type Grant, grantsFor, grantsOfProject, RETIRED } from './project';

/** What the objects need that have just left a remaining component. Undefined if dist can no longer tell. */
export function grantsOfDeparted(
  current: RenderedComponents,
  stored: StoredRelease,
  among: Iterable<string> = current.components.keys(),
): Grant[] | undefined {
  try {
    const { components, applications } = stored.read(current);
    const listed = applications?.objects.filter(({ kind }) => kind === 'Application') ?? [];
    if (components.size < listed.length) return undefined;
    const earlier = objectsIn([...among].flatMap((name) => components.get(name) ?? []));
    const objects = objectsIn(componentFilesOf(current));
    const scopes = new Scopes([...earlier, ...objects]);
    const remaining = new Set(objects.map((object) => scopes.identityOf(object)));
    return grantsFor(
      earlier.filter((object) => !remaining.has(scopes.identityOf(object))),
      scopes,
    );
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/**
 * Argo CD cannot prune an object whose kind or namespace its project no longer allows. So a project
 * keeps each grant that a remaining component has just stopped needing, and those that it kept before.
 */
export function retiredGrants(current: RenderedComponents, needed: readonly Grant[], stored: StoredRelease): Grant[] {
  if (stored.hasComponentsOf(current) && !stored.applications?.read().includes(RETIRED)) return [];
  const { project } = stored;
  if (!project) return [];
  const { all, retired } = grantsOfProject(project);
  const dropped = all.filter((grant) => !needed.includes(grant));
  if (dropped.every((grant) => retired.includes(grant))) return dropped;
  const toPrune = new Set([...retired, ...(grantsOfDeparted(current, stored) ?? dropped)]);
  return dropped.filter((grant) => toPrune.has(grant));
}

/** Whether the later of two projects lacks what the earlier allowed an object, as after `git revert` or `--drop-retired`. */
export function losesGrantFor(object: KubeObject, scopes: Scopes, earlier?: KubeObject, later?: KubeObject): boolean {
  if (!earlier || !later) return false;
  const [had, has] = [grantsOfProject(earlier).all, grantsOfProject(later).all];
  // Only `customize` writes a wildcard, and it may allow anything.
  if (has.some((grant) => grant.includes('*'))) return false;
  return grantsFor([object], scopes)
    .filter((grant) => grant.startsWith('namespace:') || grant.endsWith(`:${groupKindOf(object)}`))
    .some((grant) => had.includes(grant) && !has.includes(grant));
}
