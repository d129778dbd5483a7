import { applicationOf } from '../argocd/application';
import type { RenderedRelease } from '../argocd/applications';
import { groupBy, sortedUnique } from '../model/collections';
import { describe } from '../model/object';
import { type ObjectFile, objectsIn } from '../model/object-file';
import { containersOf, workloadOf } from '../model/workload';
import { isEqual } from '../plan/equal';
import { ownerOf } from '../release/layout';
import { parseStored, type StoredRelease } from '../release/read';

export interface ImageChange {
  /** As `Deployment/shop/web`. */
  readonly object: string;
  readonly container: string;
  /** What dist has. */
  readonly from?: string;
  /** What the source renders. */
  readonly to?: string;
}

/** One part of an environment in which dist and the source differ. */
export interface Waiting {
  readonly environment: string;
  readonly stage?: string;
  /** Absent for the environment's project, when nothing else differs. */
  readonly component?: string;
  readonly action: 'added' | 'changed' | 'removed';
  readonly images: readonly ImageChange[];
}

function imagesIn(files: readonly ObjectFile[]): Map<string, string | undefined> {
  return new Map(
    objectsIn(files).flatMap((object) => {
      const pod = workloadOf(object)?.pod;
      return (pod ? containersOf(pod) : []).map(
        (container) => [`${describe(object)} ${container?.name}`, container?.image] as const,
      );
    }),
  );
}

function imageChanges(before: readonly ObjectFile[], after: readonly ObjectFile[]): ImageChange[] {
  const [earlier, later] = [imagesIn(before), imagesIn(after)];
  return sortedUnique([...earlier.keys(), ...later.keys()]).flatMap((key) => {
    const [object = '', container = ''] = key.split(' ');
    const [from, to] = [earlier.get(key), later.get(key)];
    return from === to ? [] : [{ object, container, from, to }];
  });
}

/** What a promotion would change. `source` is absent for an environment that the fleet no longer has. */
export function waitingIn(
  stored: StoredRelease,
  source: RenderedRelease | undefined,
  stage: string | undefined,
): Waiting[] {
  const { environment, applications } = stored;
  const hasSameApplications = applications?.read() === source?.applications.text;
  if (source && hasSameApplications && stored.hasComponentsOf(source)) return [];
  const earlierObjects = applications ? parseStored(applications, source?.applications).objects : [];
  const earlierFiles = groupBy(stored.componentFiles, ({ path }) => ownerOf(path)?.component ?? '');
  const waiting = sortedUnique([...earlierFiles.keys(), ...(source?.components.keys() ?? [])]).flatMap(
    (component): Waiting[] => {
      const [before = [], after = []] = [earlierFiles.get(component), source?.components.get(component)] as const;
      const twinOf = (path: string) => after.find((file) => file.path === path);
      const [earlier, later] = [earlierObjects, source?.applications.objects ?? []].map((objects) =>
        applicationOf(objects, environment, component),
      );
      if (
        before.length === after.length &&
        before.every(({ path, read }) => twinOf(path)?.text === read()) &&
        isEqual(earlier, later)
      )
        return [];
      const action = before.length === 0 ? 'added' : after.length === 0 ? 'removed' : 'changed';
      const images =
        action === 'changed'
          ? imageChanges(
              before.map((file) => parseStored(file, twinOf(file.path))),
              after,
            )
          : [];
      return [{ environment, stage, component, action, images }];
    },
  );
  // A project's grants follow its components, so it is named only when it alone differs.
  if (waiting.length > 0 || hasSameApplications) return waiting;
  return [{ environment, stage, action: !source ? 'removed' : applications ? 'changed' : 'added', images: [] }];
}
