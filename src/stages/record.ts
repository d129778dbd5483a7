/** What dist remembers of an environment in a fleet with stages. With it, nothing depends on Git's history. */
import * as v from 'valibot';
import { FleetError } from '../model/error';
import { sha256OfText } from '../model/large-text';
import { refuseConflict } from '../release/dist-folder';
import { DIST, HEADER, ownerOf, recordPath, STAGES_DIRECTORY } from '../release/layout';
import type { StoredFile } from '../release/read';
import type { OutputFile } from '../release/rendered-file';
import { readYaml } from '../yaml/read';
import { writeYaml } from '../yaml/write';

const RECORD = v.strictObject({
  /** A removal waits for this stage, when the source no longer says it. */
  stage: v.string(),
  /** The digest of each file as it was promoted. The first stage has none, since it is always what the source renders. */
  files: v.optional(v.record(v.string(), v.string())),
});

export type StageRecord = v.InferOutput<typeof RECORD>;

export function digestOf(text: string): string {
  return sha256OfText(text).slice(0, 20);
}

/** A file's name in a record. That of the Applications does not depend on their shard. */
export function keyOf(path: string): string {
  return ownerOf(path)?.component ? path.slice(path.indexOf('/') + 1) : 'applications';
}

export function recordFile(
  environment: string,
  stage: string,
  promoted: readonly OutputFile[] | undefined,
): OutputFile {
  const files = promoted && Object.fromEntries(promoted.map(({ path, text }) => [keyOf(path), digestOf(text)]).sort());
  return { path: recordPath(environment), text: `${HEADER}\n${writeYaml({ stage, files })}`, objects: [] };
}

/** By environment. */
export function readRecords(files: readonly StoredFile[]): Map<string, StageRecord> {
  const records = new Map<string, StageRecord>();
  for (const { path, read } of files) {
    const [, folder, environment] = /^([^/]+)\/([^/]+)\.lock$/.exec(path) ?? [];
    if (folder !== STAGES_DIRECTORY || !environment) continue;
    refuseConflict(path, read());
    const { success, output } = v.safeParse(RECORD, readYaml(read(), () => {})[0]?.value);
    if (!success) throw new FleetError(`${DIST}/${path} is damaged. Restore it from Git.`);
    records.set(environment, output);
  }
  return records;
}
