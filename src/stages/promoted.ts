import type { RenderedRelease } from '../argocd/applications';
import { EDITED_BY_HAND, type Finding } from '../checks/rule';
import { DIST } from '../release/layout';
import { asIfStored, type StoredFile, StoredRelease } from '../release/read';
import { filesOf } from '../release/release';
import { digestOf, keyOf, type StageRecord } from './record';

/**
 * An environment as it was last promoted. A file that is missing or edited is taken from `source` if that
 * renders what the record says. Otherwise only Git has it, and it is among the `lost`, by its key.
 */
export function asPromoted(
  stored: StoredRelease,
  record: StageRecord | undefined,
  source: RenderedRelease | undefined,
): { promoted: StoredRelease; lost: string[] } {
  const { environment, applications } = stored;
  // It has just come into a later stage, so it is taken as it is.
  if (!record?.files) return { promoted: stored, lost: applications ? [] : [keyOf('')] };
  const byKey = (files: readonly StoredFile[]) => new Map(files.map((file) => [keyOf(file.path), file]));
  const onDisk = byKey([...stored.componentFiles, ...(applications ? [applications] : [])]);
  const rendered = byKey(source ? filesOf(source).map(asIfStored) : []);
  const files: StoredFile[] = [];
  const lost: string[] = [];
  for (const [key, digest] of Object.entries(record.files)) {
    const file = [onDisk.get(key), rendered.get(key)].find((each) => each && digestOf(each.read()) === digest);
    if (file) files.push(file);
    else lost.push(key);
  }
  return { promoted: new StoredRelease(environment, files), lost };
}

export function editedByHand(environment: string, file: string): Finding {
  return {
    rule: EDITED_BY_HAND,
    severity: 'error',
    file: `${DIST}/${file}`,
    message: 'It is missing, or is not what was last promoted. Only a promotion may change a later stage.',
    remedy: `Restore it from Git, as with \`git checkout HEAD -- ${DIST}\`, or promote its stage.`,
    environments: [environment],
  };
}
