import { listSome, plural } from '../../model/text';
import type { EnvironmentReport } from '../../pipeline/inspection';
import type { ExplainedWorkload } from '../../placement/report';
import { indent, paint } from '../terminal';

const MAX_NODES_NAMED = 8;
const ROLLS = ['Deployment', 'DeploymentConfig', 'Rollout', 'StatefulSet', 'DaemonSet'];

export function workloadName({ kind, namespace, name }: ExplainedWorkload): string {
  return `${kind}/${namespace}/${name}`;
}

export function verdictOf({ kind, scheduled, wanted, rollout, doubt, refusal }: ExplainedWorkload): string {
  if (scheduled === null) return `placement unknown: ${doubt}`;
  const pods = `${scheduled} of ${plural(wanted ?? 0, 'pod')} placed`;
  const verdict = ROLLS.includes(kind) && scheduled === wanted ? `${pods}, rollout ${rollout}` : pods;
  return refusal ? `${verdict}, because ${refusal}` : verdict;
}

function workloadText(workload: ExplainedWorkload): string {
  const reachable = workload.nodes.length > 0 ? [`yes  ${listSome(workload.nodes, MAX_NODES_NAMED)}`] : [];
  const rejected = workload.rejected.map(({ reason, nodes }) => `no   ${listSome(nodes, MAX_NODES_NAMED)}: ${reason}`);
  return [
    indent(`${workloadName(workload)}: ${verdictOf(workload)}`, 2),
    ...[...reachable, ...rejected].map((line) => indent(line, 4)),
  ].join('\n');
}

export function whereText(clusters: readonly EnvironmentReport[]): string {
  return clusters
    .map(({ environment, nodes, workloads }) => {
      const heading = `${environment ? `${environment}: ` : ''}${plural(nodes.length, 'node')}, ${plural(workloads.length, 'workload')}`;
      return [paint('bold', heading), ...workloads.map(workloadText)].join('\n');
    })
    .join('\n\n');
}
