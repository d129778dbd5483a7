import type { ManifestFile } from '../files/manifest-file';
import { groupBy } from '../model/collections';
import { type ObjectFile, objectsIn } from '../model/object-file';
import type { Plan } from '../plan/change';
import { settingChanges } from '../plan/compare';
import { mergeChanges } from '../plan/merge';
import { ARGO_CD_DIRECTORY, ownerOf } from '../release/layout';
import { asStored, type StoredFile, storedReleases } from '../release/read';
import { looseRelease } from '../release/release';
import { changesIn, compareCluster } from './compare';

/** What applying anyone's YAML over an earlier set does to one cluster. */
export function planLoose(
  before: readonly ObjectFile[],
  after: readonly ObjectFile[],
  inventory: readonly ObjectFile[],
): Plan {
  const pair = { server: '', inventory, before: [looseRelease(before)], after: [looseRelease(after)] };
  return mergeChanges(changesIn([compareCluster(pair, { before: new Set(), after: new Set() })]));
}

type Copy = readonly Required<StoredFile>[];

/** Two copies of dist, a server at a time. */
function planCopies(before: Copy, after: Copy, inventory: readonly ObjectFile[]): Plan {
  const [earlier, later] = [storedReleases(before), storedReleases(after)];
  const lifetimes = { before: new Set(earlier.keys()), after: new Set(later.keys()) };
  const clusters = groupBy(
    [...earlier.values(), ...later.values()],
    ({ server, environment }) => server ?? environment,
  );
  const comparisons = Array.from(clusters, ([server, stored]) => {
    const among = (side: typeof earlier) =>
      stored.filter((each) => side.get(each.environment) === each).map((each) => each.read());
    return compareCluster({ server, inventory, before: among(earlier), after: among(later) }, lifetimes);
  });
  const argoCdFilesOf = (copy: Copy) =>
    groupBy(
      copy.filter(({ path }) => path.startsWith(ARGO_CD_DIRECTORY)),
      ({ path }) => ownerOf(path)?.environment ?? ARGO_CD_DIRECTORY,
    );
  const objectsOf = (files: Copy = []) => objectsIn(files.map(({ parsed }) => parsed));
  const earlierFiles = argoCdFilesOf(before);
  const settings = [...argoCdFilesOf(after)].flatMap(([environment, files]) =>
    settingChanges(objectsOf(earlierFiles.get(environment)), objectsOf(files)).map((change) => ({
      ...change,
      environment,
    })),
  );
  return mergeChanges([...changesIn(comparisons), ...settings]);
}

export function planFiles(
  before: readonly ManifestFile[],
  after: readonly ManifestFile[],
  inventory: readonly ObjectFile[],
): Plan {
  const [earlier, later] = [before.map(asStored), after.map(asStored)];
  const isDist = [...earlier, ...later].every(
    ({ path, parsed }) => parsed.isGenerated && (ownerOf(path) || path.startsWith(ARGO_CD_DIRECTORY)),
  );
  // Two single files or folders may be those of different environments, which are then to be compared with each other.
  const hasApplications = [...earlier, ...later].some(({ path }) => path.startsWith(ARGO_CD_DIRECTORY));
  return isDist && hasApplications ? planCopies(earlier, later, inventory) : planLoose(before, after, inventory);
}
