import { hasErrors } from '../../checks/rule';
import { requireEntry } from '../../fleet/bundle';
import { groupBy } from '../../model/collections';
import { plural } from '../../model/text';
import { withProject } from '../../pipeline/open-project';
import type { Project } from '../../pipeline/project';
import type { SynthOptions, SynthReport, WriteGuards } from '../../pipeline/synth';
import type { ThreadOptions } from '../../pipeline/threads';
import { DIST, ROOT_FILE } from '../../release/layout';
import { withDistLock } from '../../release/lock';
import { EXIT, plain, print, withProgress } from '../terminal';
import { environmentList, findingsText, tally } from '../views/findings';
import { waitingLines } from '../views/waiting';

const MAX_CHANGES_LISTED = 50;
const STALE_WORDS = { added: 'missing', changed: 'stale', removed: 'extra' } as const;

function outcomeOf({ environments, changes, findings }: SynthReport, isCheck: boolean): string[] {
  const checked = `${plural(environments, 'environment')}, ${tally(findings)}`;
  if (hasErrors(findings)) {
    const pending = new Set(changes.filter(({ action }) => action !== 'removed').map(({ path }) => `${DIST}/${path}`));
    const unwritten = findings.find(({ file }) => pending.has(file ?? ''));
    const hint = unwritten
      ? [`To see the YAML that a finding points into: cdk8s-fleet show ${plain(unwritten.file ?? '')}`]
      : [];
    return [`${checked}. Nothing was written.`, ...hint];
  }
  if (changes.length === 0) return [`${checked}. ${DIST} is up to date.`];
  const listed = changes
    .slice(0, MAX_CHANGES_LISTED)
    .map(({ action, path }) => `${(isCheck ? STALE_WORDS[action] : action).padEnd(8)}${DIST}/${plain(path)}`);
  const rest = changes.length > listed.length ? [`... and ${changes.length - listed.length} more`] : [];
  if (isCheck)
    return [
      ...listed,
      ...rest,
      `${checked}. ${DIST} is stale in ${plural(changes.length, 'file')}: run synth and commit.`,
    ];
  const counts = Array.from(
    groupBy(changes, ({ action }) => action),
    ([action, { length }]) => `${length} ${action}`,
  );
  const isRootNew = changes.some(({ path }) => path === ROOT_FILE);
  return [
    ...listed,
    ...rest,
    `${checked}. Files: ${counts.join(', ')}.`,
    ...(isRootNew ? [`After you push, run once: kubectl apply -f ${DIST}/${ROOT_FILE}`] : []),
  ];
}

type Run = (project: Project, threads: ThreadOptions, guards: WriteGuards) => Promise<SynthReport>;

/** Does a run that may write dist, and prints its report. */
export async function runAndReport(options: { check?: boolean; threads?: number }, run: Run): Promise<number> {
  const root = process.cwd();
  requireEntry(root);
  // The lock is taken while the fleet compiles.
  const { report, stages = [] } = await withDistLock(root, options, (lock) =>
    withProject({ root }, async (project, typesChecked) => ({
      stages: project.fleet.stages,
      report: await withProgress(options.threads, (threads) => run(project, threads, { lock, typesChecked })),
    })),
  );
  print(findingsText(report.findings));
  for (const note of report.notes) print(plain(`note (${environmentList(note.environments)}) ${note.text}`));
  print(outcomeOf(report, options.check ?? false).join('\n'));
  print(plain(waitingLines(report.waiting, stages).join('\n')));
  return hasErrors(report.findings) || (options.check && report.changes.length > 0) ? EXIT.errors : EXIT.fine;
}

export function synthCommand(environments: string[], options: SynthOptions & { threads?: number }): Promise<number> {
  return runAndReport(options, async (project, threads, guards) =>
    (await import('../../pipeline/synth')).synthProject(project, { ...options, ...threads, environments }, guards),
  );
}
