import { ManifestFile } from '../files/manifest-file';
import { Scopes } from '../model/scope';
import type { RenderedEnvironment } from '../release/build';
import { documentsOf } from '../yaml/split';
import { type Grant, grantsFor, grantsOfProject } from './project';

/**
 * Argo CD cannot prune an object whose kind or namespace its project no longer allows. So a project
 * keeps each grant that a remaining component has just stopped needing, and those that it kept before.
 */
export function retiredGrants(
  { environment, components, objects, scopes }: RenderedEnvironment,
  earlierApplications: string | undefined,
  earlierTextOf: (path: string) => string | undefined,
): Grant[] {
  const [project] = new ManifestFile('', documentsOf(earlierApplications ?? '')[0]?.text ?? '').objects;
  if (!project) return [];
  const needed = new Set(grantsFor(objects, scopes));
  const { all, retired } = grantsOfProject(project);
  const dropped = all.filter((grant) => !needed.has(grant));
  if (dropped.every((grant) => retired.includes(grant))) return dropped;
  const earlier = [...components.values()].flatMap(
    ({ path }) => new ManifestFile(path, earlierTextOf(path) ?? '').objects,
  );
  const allScopes = new Scopes([...earlier, ...objects], environment.clusterScopedKinds);
  const remaining = new Set(objects.map((object) => allScopes.identityOf(object)));
  const gone = earlier.filter((object) => !remaining.has(allScopes.identityOf(object)));
  const toPrune = new Set([...retired, ...grantsFor(gone, allScopes)]);
  return dropped.filter((grant) => toPrune.has(grant));
}
