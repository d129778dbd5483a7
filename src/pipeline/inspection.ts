import type { Finding } from '../checks/rule';
import { sum } from '../model/collections';
import { type PlacementReport, reportOf } from '../placement/report';
import { componentFilesOf } from '../release/release';
import type { Analysis } from './analyse';

export interface EnvironmentReport extends PlacementReport {
  /** Absent for YAML that belongs to no environment. */
  readonly environment?: string;
}

/** What `check` and `where` show. */
export interface Inspection {
  readonly objects: number;
  /** How many files in folders were not manifests. */
  readonly passedOver: number;
  readonly findings: readonly Finding[];
  /** Empty unless placement was asked for. */
  readonly clusters: readonly EnvironmentReport[];
}

/** Of one cluster, before waivers. */
export function inspectionOf(analysis: Analysis, withPlacement: boolean): Inspection {
  return {
    objects: sum(analysis.releases.flatMap(componentFilesOf), ({ objects }) => objects.length),
    passedOver: 0,
    findings: analysis.findings(),
    clusters: (withPlacement ? analysis.parts() : []).map(({ environment, placement, malformed }) => ({
      environment,
      ...reportOf(placement, malformed),
    })),
  };
}
