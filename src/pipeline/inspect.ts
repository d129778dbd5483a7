import { groupFindings } from '../checks/group';
import type { Finding } from '../checks/rule';
import { selectEnvironments } from '../fleet/validate';
import { type PlacementReport, reportOf } from '../placement/report';
import { renderEnvironment } from '../release/build';
import { type Claim, checkEnvironment, claimsOf, clashesAmong, sharingEnvironments } from './analyse';
import type { Project } from './project';
import { type Job, type LaneOptions, runJob } from './threads';

export interface ClusterReport extends PlacementReport {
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
  readonly clusters: readonly ClusterReport[];
}

interface Result {
  readonly objects: number;
  readonly findings: readonly Finding[];
  readonly claims: readonly Claim[];
  readonly report?: ClusterReport;
}

export const inspectJob: Job<{ withPlacement: boolean }, Result> = {
  name: 'inspect',
  start(project, { withPlacement }) {
    const sharing = sharingEnvironments(project.fleet);
    return {
      run(environment) {
        const rendered = renderEnvironment(environment, project.fleet);
        const { subject, findings } = checkEnvironment(project, rendered);
        return {
          objects: rendered.objects.length,
          findings,
          claims: sharing.has(environment.name)
            ? claimsOf(environment, rendered.components.values(), rendered.scopes)
            : [],
          report: withPlacement
            ? { environment: environment.name, ...reportOf(subject.placement, subject.malformed) }
            : undefined,
        };
      },
    };
  },
};

export function inspectFleet(
  project: Project,
  globs: readonly string[],
  withPlacement: boolean,
  options: LaneOptions,
): Promise<Inspection> {
  project.applications.checkNames();
  return runJob(
    project,
    [inspectJob, { withPlacement }],
    selectEnvironments(project.fleet, globs),
    options,
    ({ results, failures }) => ({
      objects: results.reduce((total, { objects }) => total + objects, 0),
      passedOver: 0,
      findings: groupFindings([
        ...failures,
        ...results.flatMap(({ findings }) => findings),
        ...clashesAmong(results.flatMap(({ claims }) => claims)),
      ]),
      clusters: results.flatMap(({ report }) => report ?? []),
    }),
  );
}
