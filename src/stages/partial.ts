import { applicationOf } from '../argocd/application';
import type { RenderedRelease } from '../argocd/applications';
import { grantsFor, grantsOfProject, withGrants } from '../argocd/project';
import { grantsOfDeparted } from '../argocd/retired';
import { sortedUnique } from '../model/collections';
import type { KubeObject } from '../model/object';
import { objectsIn } from '../model/object-file';
import { ownerOf } from '../release/layout';
import { asIfStored, type StoredFile, type StoredRelease } from '../release/read';

/**
 * An environment with only some of its components promoted. Its project keeps its
 * settings and its grants, and gains the grants that those components need.
 */
export function withComponentsPromoted(
  stored: StoredRelease,
  source: RenderedRelease,
  chosen: readonly string[],
): { files: StoredFile[]; argoCdObjects: KubeObject[] } {
  const earlier = stored.read(source);
  const [project, ...applications] = earlier.applications?.objects ?? [];
  const arriving = chosen.filter((name) => source.components.has(name));
  const staying = [...earlier.components.keys()].filter((name) => !chosen.includes(name));

  const added = arriving.flatMap((name) => source.grantsByComponent.get(name) ?? []);
  const needed = [
    ...added,
    ...grantsFor(objectsIn(staying.flatMap((name) => earlier.components.get(name) ?? [])), source.scopes),
  ];
  const retired = [
    ...(project ? grantsOfProject(project).retired : []),
    ...(grantsOfDeparted(source, stored, arriving) ?? []),
  ];
  return {
    files: [
      ...stored.componentFiles.filter(({ path }) => staying.includes(ownerOf(path)?.component ?? '')),
      ...arriving.flatMap((name) => source.components.get(name)?.map(asIfStored) ?? []),
    ],
    argoCdObjects: [
      ...(project
        ? [
            withGrants(
              project,
              added,
              retired.filter((grant) => !needed.includes(grant)),
            ),
          ]
        : []),
      ...sortedUnique([...staying, ...arriving]).flatMap(
        (name) =>
          applicationOf(
            arriving.includes(name) ? source.applications.objects : applications,
            stored.environment,
            name,
          ) ?? [],
      ),
    ],
  };
}
