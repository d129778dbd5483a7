import type { Finding } from '../checks/rule';
import { sum } from '../model/collections';
import { type PlacementReport, reportOf } from '../placement/report';
import { componentFilesOf } from '../release/release';
import type { Question } from '../survival/scenarios';
import type { Analysis } from './analyse';
import { type SurvivalReport, survivalReportOf } from './survival-report';

export interface EnvironmentReport extends PlacementReport {
  /** Absent for YAML that belongs to no environment. */
  readonly environment?: string;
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

/** Of one cluster, before waivers. */
export function inspectionOf(analysis: Analysis, wanted: Wanted): Inspection {
  return {
    objects: sum(analysis.releases.flatMap(componentFilesOf), ({ objects }) => objects.length),
    passedOver: 0,
    findings: wanted.findings ? analysis.findings() : analysis.releases.flatMap(({ findings = [] }) => findings),
    survival: wanted.survival ? [survivalReportOf(analysis, wanted.survival)] : [],
    clusters: (wanted.placement ? analysis.parts() : []).map(({ environment, placement, malformed }) => ({
      environment,
      ...reportOf(placement, malformed),
    })),
  };
}
