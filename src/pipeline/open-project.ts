import { setImmediate } from 'node:timers/promises';
import { cacheFolderOf } from '../files/cache';
import { bundleFleet, requireEntry } from '../fleet/bundle';
import { evaluate } from '../fleet/evaluate';
import { typeCheck } from '../fleet/type-check';
import { FleetError } from '../model/error';
import type { Project, ProjectSource } from './project';

const MAX_TYPE_ERROR_LINES = 60;

/**
 * Loads the fleet in a folder and does `work` with it, while its types are checked on the side.
 * `work` must await `typesChecked` before it writes anything.
 */
export async function withProject<Result>(
  source: Omit<ProjectSource, 'bundle'>,
  work: (project: Project, typesChecked: () => Promise<void>) => Promise<Result>,
): Promise<Result> {
  const { root } = source;
  requireEntry(root);
  const typeErrors = typeCheck(root);
  const typesChecked = async (): Promise<void> => {
    const lines = (await typeErrors)?.split('\n');
    if (!lines) return;
    const rest =
      lines.length > MAX_TYPE_ERROR_LINES ? [`... and ${lines.length - MAX_TYPE_ERROR_LINES} more lines`] : [];
    throw new FleetError(
      ["The fleet's source has type errors.", ...lines.slice(0, MAX_TYPE_ERROR_LINES), ...rest].join('\n'),
    );
  };
  try {
    const [bundle, [{ Project }, { validateFleet }]] = await Promise.all([
      bundleFleet(root),
      // Once both compilers are under way.
      setImmediate().then(() => Promise.all([import('./project'), import('../fleet/validate')])),
    ]);
    return await work(
      new Project({ ...source, bundle, cacheFolder: cacheFolderOf(root) }, validateFleet(evaluate(bundle))),
      typesChecked,
    );
  } finally {
    // A type error is the likelier cause of any other failure, so it takes that one's place.
    await typesChecked();
  }
}
