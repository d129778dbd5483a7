import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import type { ClusterFacts } from '../../src/model/cluster';
import { MANAGEMENT_API_LABEL } from '../../src/model/control-plane';
import type { PolicyRule } from '../../src/model/kubernetes.generated';
import { disruptionBudget, spreadDeployment } from '../scheduling/replicas';
import { addManifest } from '../support/manifest';
import { harden, inspectWorkload, type WorkloadProps } from '../support/pod';
import { checkProps, inspectCount, onBehalfOf } from '../support/props';
import { addServiceAccount } from '../support/rbac';
import { type ControlPlaneSource, checkOperandName, type InheritOptions, inherit, resolveSource } from './inherit';

export interface ControlPlaneOperandProps extends Omit<WorkloadProps, 'namespace'>, InheritOptions {
  /** What to follow. It also gives the namespace, which is never rendered: HyperShift owns it. */
  readonly controlPlane: ControlPlaneSource;
  /**
   * The management cluster. On plain Kubernetes the pod then gets a non-root user id.
   * @default - OpenShift
   */
  readonly cluster?: ClusterFacts;
  /**
   * Several replicas are kept on different nodes and get a PodDisruptionBudget.
   * @default 1
   */
  readonly replicas?: number;
  /**
   * Rights in the control plane's namespace. They also open HyperShift's network policy towards the management API.
   * @default - no access to the management cluster's API
   */
  readonly managementApiRules?: readonly PolicyRule[];
}

/** A Deployment that runs where its hosted control plane runs (OCPBUGS-8691). */
export class ControlPlaneOperand extends Construct {
  readonly deployment: ApiObject;
  readonly namespace: string;

  constructor(scope: Construct, id: string, props: ControlPlaneOperandProps) {
    super(scope, id);
    const { name, replicas = 1, managementApiRules } = props;
    const inheritance = resolveSource(this, props.controlPlane);
    this.namespace = inheritance.scheduling.namespace;
    const workload: WorkloadProps = {
      ...props,
      namespace: this.namespace,
      podLabels: { ...(managementApiRules && { [MANAGEMENT_API_LABEL]: 'true' }), ...props.podLabels },
    };
    checkProps(this, (report) => {
      inspectWorkload(workload, report);
      inspectCount(replicas, 0, 'replicas', report);
      if (managementApiRules && props.pod?.serviceAccountName) {
        report(['managementApiRules'], 'cannot be granted to pod.serviceAccountName: leave one of them out');
      }
    });
    checkOperandName(this, name, props);

    let { pod } = props;
    if (!pod.serviceAccountName) {
      addServiceAccount(this, workload, { inNamespace: managementApiRules });
      pod = { automountServiceAccountToken: managementApiRules !== undefined, ...pod, serviceAccountName: name };
    }
    const deployment = spreadDeployment(workload, harden({ ...props, pod }, props.cluster), replicas);
    this.deployment = addManifest(
      this,
      onBehalfOf(this, () => inherit(deployment, inheritance, props)),
    );
    if (replicas > 1) addManifest(this, disruptionBudget(workload));
  }
}
