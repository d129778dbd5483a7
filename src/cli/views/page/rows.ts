import { type Finding, leavesObjectsOut, type Severity } from '../../../checks/rule';
import { groupBy, least } from '../../../model/collections';
import type { EnvironmentReport, Inspection } from '../../../pipeline/inspection';
import { type SurvivalReport, verdictOf } from '../../../pipeline/survival-report';
import type { ExplainedWorkload } from '../../../placement/report';

const WORST_FIRST: readonly Severity[] = ['error', 'warning', 'unknown'];

export interface NumberedFinding extends Finding {
  /** Its place in the page's list. */
  readonly index: number;
}

export interface Row {
  readonly workload: ExplainedWorkload;
  /** Those about the workload, or about a budget that covers it. */
  readonly findings: readonly NumberedFinding[];
  /** The worst of its findings and its placement. Absent if all is well. */
  readonly severity?: Severity;
}

export interface Section {
  readonly cluster: EnvironmentReport;
  readonly rows: readonly Row[];
  readonly survival?: SurvivalReport;
  readonly severity?: Severity;
}

function rankOf({ severity }: { severity?: Severity }): number {
  return severity ? WORST_FIRST.indexOf(severity) : WORST_FIRST.length;
}

function worstOf(items: readonly { severity?: Severity }[]): Severity | undefined {
  return WORST_FIRST[least(items, rankOf)];
}

function worstFirst<Item extends { severity?: Severity }>(items: readonly Item[]): Item[] {
  return items.toSorted((left, right) => rankOf(left) - rankOf(right));
}

export function placementSeverityOf({ scheduled, wanted, rollout }: ExplainedWorkload): Severity | undefined {
  if (rollout === 'deadlocks' || (scheduled !== null && scheduled !== wanted)) return 'error';
  return scheduled === null || rollout === 'unknown' ? 'unknown' : undefined;
}

function sectionOf(
  cluster: EnvironmentReport,
  findings: readonly NumberedFinding[],
  survival?: SurvivalReport,
): Section {
  const covered = new Map<string | undefined, readonly string[]>(
    cluster.budgets.map(({ object, workloads }) => [object, workloads]),
  );
  const byWorkload = groupBy(
    findings.flatMap((finding) =>
      (covered.get(finding.object) ?? [finding.object]).map((object) => ({ object, finding })),
    ),
    ({ object }) => object,
  );
  const rows = cluster.workloads.map((workload): Row => {
    const own = byWorkload.get(workload.object)?.map(({ finding }) => finding) ?? [];
    return { workload, findings: own, severity: worstOf([...own, { severity: placementSeverityOf(workload) }]) };
  });
  // A broken promise to survive is an error among the findings already.
  const fails = survival?.answers.some((answer) => answer.isRequired && verdictOf(answer) === 'fails');
  const severity = worstOf([...rows, ...findings, { severity: fails ? 'warning' : undefined }]);
  return { cluster, rows: worstFirst(rows), survival, severity };
}

/** Gives each workload its findings, and puts what is broken first. */
export function sectionsOf({ clusters, findings, survival }: Inspection): Section[] {
  const numbered = findings.map((finding, index) => ({ ...finding, index }));
  const concerning = ({ environment }: EnvironmentReport): NumberedFinding[] =>
    numbered.filter(({ environments }) => !environment || !environments || environments.includes(environment));
  // A verdict that leaves objects out would promise too much.
  const reports = findings.some(leavesObjectsOut) ? [] : survival;
  const survivalOf = ({ environment }: EnvironmentReport): SurvivalReport | undefined =>
    reports.find(({ environments }) => !environment || environments.includes(environment));
  return worstFirst(clusters.map((cluster) => sectionOf(cluster, concerning(cluster), survivalOf(cluster))));
}
