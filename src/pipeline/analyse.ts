import type { Finding } from '../checks/rule';
import { directorySizeFinding, skipMarkerFinding } from '../checks/rules/argocd-skips';
import { duplicateObject } from '../checks/rules/duplicate-object';
import type { Environment, Fleet } from '../fleet/fleet';
import { groupBy } from '../model/collections';
import { describe, type KubeObject } from '../model/object';
import type { Scopes } from '../model/scope';
import type { RenderedEnvironment } from '../release/build';
import { DIST } from '../release/layout';
import { type Checked, inEnvironment, type Project } from './project';

/** The rules on objects, and those on the files that hold them. */
export function checkEnvironment(project: Project, rendered: RenderedEnvironment): Checked {
  const { subject, findings } = project.check(rendered);
  const ofFiles = [...rendered.components.values()].flatMap(({ path, text }) => [
    ...skipMarkerFinding(`${DIST}/${path}`, text),
    ...directorySizeFinding(`${DIST}/${path}`, Buffer.byteLength(text)),
  ]);
  return { subject, findings: [...findings, ...inEnvironment(rendered.environment.name, ofFiles)] };
}

/** An object of an environment that shares its cluster with another. */
export interface Claim {
  readonly key: string;
  readonly object: string;
  readonly environment: string;
  readonly file: string;
}

export const clusterKeyOf = (server: string): string => server.toLowerCase().replace(/(?::443)?\/*$/, '');

/** By name, the environments that are not alone on their cluster. */
export function sharingEnvironments({ environments }: Fleet): Map<string, Environment[]> {
  const groups = [...groupBy(environments, ({ cluster }) => clusterKeyOf(cluster.server)).values()].filter(
    (group) => group.length > 1,
  );
  return new Map(groups.flatMap((group) => group.map(({ name }) => [name, group] as const)));
}

export function claimsOf(
  { name, cluster }: Environment,
  files: Iterable<{ path: string; objects: readonly KubeObject[] }>,
  scopes: Scopes,
): Claim[] {
  return [...files].flatMap(({ path, objects }) =>
    objects.map((object) => ({
      key: `${clusterKeyOf(cluster.server)} ${scopes.identityOf(object)}`,
      object: describe(object),
      environment: name,
      file: `${DIST}/${path}`,
    })),
  );
}

export function clashesAmong(claims: readonly Claim[]): Finding[] {
  return [...groupBy(claims, ({ key }) => key).values()].flatMap(([first, ...rest]) =>
    rest
      .filter(({ environment }) => environment !== first.environment)
      .map(
        ({ object, file, environment }): Finding => ({
          rule: duplicateObject.id,
          severity: 'error',
          message: `It is rendered twice for one cluster: environment ${first.environment} has the same server, and the other is in ${first.file}.`,
          remedy: duplicateObject.remedy,
          object,
          file,
          environments: [environment],
        }),
      ),
  );
}
