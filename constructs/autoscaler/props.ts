import type { AutoscalerOptions } from '../../src/model/autoscaler/options';
import type { ClusterFacts } from '../../src/model/cluster';
import type { Container, PodSpec } from '../../src/model/kubernetes.generated';
import type { Labels } from '../../src/model/object';
import type { NamespaceProps } from '../support/manifest';

export interface MachineSetLimits {
  /** The MachineSet's name. Leave its `replicas` out of Git. */
  readonly name: string;
  readonly minReplicas: number;
  readonly maxReplicas: number;
}

/** Plain Kubernetes only: on OpenShift the operator owns the Deployment. */
export interface AutoscalerDeploymentProps extends NamespaceProps {
  /** @default 'fleet-autoscaler' */
  readonly name?: string;
  /** @default 'fleet-autoscaler' */
  readonly namespace?: string;
  /** @default - the upstream image of the cluster's minor version, patch 0 */
  readonly image?: string;
  /** Flags that the table lacks, each as one `--name=value`. One that an option already sets is an error. */
  readonly extraArgs?: readonly string[];
  /** For cloud credentials, such as `eks.amazonaws.com/role-arn`. */
  readonly serviceAccountAnnotations?: Labels;
  /** @default - requests of 100m and 600Mi */
  readonly container?: Pick<Container, 'env' | 'envFrom' | 'resources' | 'volumeMounts'>;
  readonly pod?: Pick<PodSpec, 'affinity' | 'nodeSelector' | 'tolerations' | 'volumes'>;
}

export interface ClusterAutoscalerProps {
  readonly cluster: ClusterFacts;
  readonly options?: AutoscalerOptions;
  /** For the priority expander: regular expressions on node group names, by priority. The highest wins. */
  readonly priorities?: Readonly<Record<number, readonly string[]>>;
  /** OpenShift only: a MachineAutoscaler for each. */
  readonly machineSets?: readonly MachineSetLimits[];
  readonly deployment?: AutoscalerDeploymentProps;
}
