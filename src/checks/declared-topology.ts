import { controlPlaneNodesOf } from '../model/cluster';
import { CONTROL_PLANE_ROLE, HOSTNAME, MASTER_ROLE } from '../model/keys';
import type { PodSet } from '../placement/pod-set';
import type { ClusterContext } from './rule';

const ROLES = [MASTER_ROLE, CONTROL_PLANE_ROLE];

function isConfinedToControlPlane({ pod }: PodSet): boolean {
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return (
    ROLES.some((role) => pod.nodeSelector?.[role] !== undefined) ||
    (terms?.every(({ matchExpressions }) =>
      matchExpressions?.some(({ key, operator }) => ROLES.includes(key) && ['In', 'Exists'].includes(operator)),
    ) ??
      false)
  );
}

/** With no inventory, the workloads whose number of pods the declared control plane limits. */
export function controlPlaneLimits({
  cluster,
  placement,
}: ClusterContext): { own: PodSet; nodes: number; seesOldPods: boolean }[] {
  // Plain Kubernetes has no usual size of control plane to assume.
  const isSized =
    cluster && (cluster.platform !== 'kubernetes' || cluster.topology || cluster.controlPlaneNodes !== undefined);
  if (!isSized || placement.nodes.length > 0) return [];
  const nodes = controlPlaneNodesOf(cluster);
  return placement.podSets.flatMap((own) => {
    const perNode = own.apart.filter(({ topologyKey }) => topologyKey === HOSTNAME);
    const isLimited = nodes === 0 || perNode.length + own.hostPorts.length > 0;
    if (own.isDaemon || own.isJob || !isLimited || !isConfinedToControlPlane(own)) return [];
    return [{ own, nodes, seesOldPods: own.hostPorts.length > 0 || perNode.some(({ perRevision }) => !perRevision) }];
  });
}
