import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { type ClusterFacts, controlPlaneNodesOf, inspectCluster, isAtLeast, topologyOf } from '../../src/model/cluster';
import { CONTROL_PLANE_ROLE, MASTER_ROLE } from '../../src/model/keys';
import type { Labels } from '../../src/model/object';
import { type Constraints, constrain } from '../scheduling/merge';
import { CONTROL_PLANE_TOLERATIONS } from '../scheduling/pool-constraints';
import { disruptionBudget, spreadDeployment } from '../scheduling/replicas';
import { addManifest } from '../support/manifest';
import { harden, inspectWorkload, selectorLabelsOf, type WorkloadProps } from '../support/pod';
import { checkProps, inspectCount, onBehalfOf, refuse } from '../support/props';

export interface HighlyAvailableDeploymentProps extends WorkloadProps {
  readonly cluster: ClusterFacts;
  /** @default - 2, or 1 where the topology is `SingleReplica` */
  readonly replicas?: number;
  /**
   * Runs on the control-plane nodes. Ignored under `External`, which has none.
   * @default false
   */
  readonly onControlPlane?: boolean;
}

function defaultReplicas(cluster: ClusterFacts): number {
  const hosted =
    cluster.infrastructureTopology ?? (cluster.platform === 'hypershift' ? 'SingleReplica' : 'HighlyAvailable');
  const topology = topologyOf(cluster);
  return (topology === 'External' ? hosted : topology) === 'SingleReplica' ? 1 : 2;
}

function controlPlaneConstraints({ platform }: ClusterFacts): Constraints {
  return {
    nodeSelector: { [platform === 'kubernetes' ? CONTROL_PLANE_ROLE : MASTER_ROLE]: '' },
    tolerations: CONTROL_PLANE_TOLERATIONS,
  };
}

/** A Deployment whose replicas never share a node, with a strategy that can roll and a budget that lets nodes drain. */
export class HighlyAvailableDeployment extends Construct {
  readonly deployment: ApiObject;
  /** For the selector of a Service. */
  readonly selectorLabels: Labels;

  constructor(scope: Construct, id: string, props: HighlyAvailableDeploymentProps) {
    super(scope, id);
    const { cluster } = props;
    checkProps(this, (report) => {
      inspectCluster(cluster, report);
      inspectWorkload(props, report);
      inspectCount(props.replicas, 1, 'replicas', report);
    });
    const onControlPlane = props.onControlPlane && topologyOf(cluster) !== 'External';
    const room = onControlPlane ? controlPlaneNodesOf(cluster) : Infinity;
    const replicas = props.replicas ?? Math.max(1, Math.min(room, defaultReplicas(cluster)));
    if (replicas > room) {
      refuse(
        this,
        `replicas is ${replicas}, but the control plane has room for ${room}. Lower it, or set cluster.controlPlaneNodes.`,
      );
    }
    const pod = onBehalfOf(this, () =>
      constrain(harden(props, cluster), onControlPlane ? controlPlaneConstraints(cluster) : {}),
    );
    this.selectorLabels = selectorLabelsOf(props);
    this.deployment = addManifest(this, spreadDeployment(props, pod, replicas));
    addManifest(this, disruptionBudget(props, isAtLeast(cluster, 27)));
  }
}
