import type { Finding } from '../checks/rule';
import { sum } from '../model/collections';
import { describe } from '../model/object';
import { type PlacementReport, reportOf } from '../placement/report';
import { componentFilesOf } from '../release/release';
import { budgetsOver } from '../survival/budgets';
import type { Question } from '../survival/scenarios';
import type { Analysis, EnvironmentPart } from './analyse';
import { type SurvivalReport, survivalReportOf } from './survival-report';

export interface EnvironmentReport extends PlacementReport {
  /** Absent for YAML that belongs to no environment. */
  readonly environment?: string;
  /** Each PodDisruptionBudget with the workloads that it covers, as findings name them. */
  readonly budgets: readonly { readonly object: string; readonly workloads: readonly string[] }[];
}

/** What a command shows. */
export interface Wanted {
  readonly findings?: boolean;
  readonly placement?: boolean;
  readonly survival?: readonly Question[];
}

/** What `check`, `where` and `survive` show. */
export interface Inspection {
  readonly objects: number;
  /** How many files in folders were not manifests. */
  readonly passedOver: number;
  readonly findings: readonly Finding[];
  /** Empty unless placement was asked for. */
  readonly clusters: readonly EnvironmentReport[];
  /** Empty unless survival was asked for. */
  readonly survival: readonly SurvivalReport[];
}

function environmentReportOf(
  { environment, placement, malformed }: EnvironmentPart,
  { validated }: Analysis,
): EnvironmentReport {
  const budgets = budgetsOver(validated.wellFormed, placement.workloads, ({ namespace, podLabels }) => ({
    namespace,
    labels: podLabels,
  }));
  return {
    environment,
    ...reportOf(placement, malformed),
    budgets: budgets
      .filter(({ covered }) => covered.length > 0)
      .map(({ object, covered }) => ({
        object: describe(object),
        workloads: covered.map((workload) => describe(workload.object)),
      })),
  };
}

/** Of one cluster, before waivers. */
export function inspectionOf(analysis: Analysis, wanted: Wanted): Inspection {
  return {
    objects: sum(analysis.releases.flatMap(componentFilesOf), ({ objects }) => objects.length),
    passedOver: 0,
    findings: wanted.findings ? analysis.findings() : analysis.releases.flatMap(({ findings = [] }) => findings),
    survival: wanted.survival ? [survivalReportOf(analysis, wanted.survival)] : [],
    clusters: (wanted.placement ? analysis.parts() : []).map((part) => environmentReportOf(part, analysis)),
  };
}
