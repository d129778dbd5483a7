import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import * as v from 'valibot';
import { readDocuments } from '../../files/documents';
import { describeIssue } from '../../fleet/schema';
import { compareText } from '../../model/collections';
import { FleetError, UsageError } from '../../model/error';
import type { Chart } from './chart';

export const LOCK_FILE = 'charts.lock.json';
export const CHARTS_FOLDER = 'charts';

const LOCKED_CHART = v.strictObject({
  repository: v.string(),
  name: v.string(),
  version: v.string(),
  sha256: v.string(),
});
const LOCK = v.strictObject({
  lockVersion: v.literal(1),
  /** The Helm that dist is rendered with. */
  helm: v.string(),
  /** By the archive's path from the project's root. */
  charts: v.record(
    v.pipe(v.string(), v.regex(/^charts\/[\w.+-]+\.tgz$/, `is not an archive in ${CHARTS_FOLDER}/`)),
    LOCKED_CHART,
  ),
});

export type LockedChart = v.InferOutput<typeof LOCKED_CHART>;
export type ChartLock = v.InferOutput<typeof LOCK>;

export function readLock(root: string): ChartLock | undefined {
  if (!existsSync(join(root, LOCK_FILE))) return undefined;
  const { issues, output } = v.safeParse(LOCK, readDocuments(root, LOCK_FILE)[0]);
  if (issues) throw new UsageError(`${LOCK_FILE} is damaged: ${describeIssue(issues[0]).trim()}. Restore it from Git.`);
  return output as ChartLock;
}

export function writeLock(root: string, lock: ChartLock): void {
  const charts = Object.fromEntries(Object.entries(lock.charts).sort(([left], [right]) => compareText(left, right)));
  const path = join(root, LOCK_FILE);
  writeFileSync(`${path}.tmp`, `${JSON.stringify({ ...lock, charts }, undefined, 2)}\n`);
  renameSync(`${path}.tmp`, path);
}

/** A chart that the lock does not list is the project's own. */
export function refuseIfAltered(root: string, chart: Chart, lock: ChartLock | undefined): void {
  const locked = lock?.charts[relative(root, resolve(root, chart.path)).replaceAll('\\', '/')];
  if (!locked || locked.sha256 === chart.digest) return;
  throw new FleetError(
    `${chart.path} does not match its digest in ${LOCK_FILE}. Run \`cdk8s-fleet vendor\` to fetch it again.`,
  );
}
