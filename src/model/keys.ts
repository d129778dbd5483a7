export const HOSTNAME = 'kubernetes.io/hostname';
export const OS = 'kubernetes.io/os';
export const ZONE = 'topology.kubernetes.io/zone';
export const NAMESPACE_NAME = 'kubernetes.io/metadata.name';
export const APP_NAME = 'app.kubernetes.io/name';

/** The two fields of every kind of affinity. */
export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
export const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

export const roleLabel = (role: string): string => `node-role.kubernetes.io/${role}`;
export const MASTER_ROLE = roleLabel('master');
export const CONTROL_PLANE_ROLE = roleLabel('control-plane');

/** By kind, the label that tells one revision's pods from the next one's. */
export const REVISION_LABELS: Readonly<Record<string, string>> = {
  Deployment: 'pod-template-hash',
  Rollout: 'rollouts-pod-template-hash',
  DeploymentConfig: 'deployment',
  DaemonSet: 'controller-revision-hash',
  StatefulSet: 'controller-revision-hash',
};
/** Labels that differ between the pods of one workload. */
export const PER_POD_LABEL = /(?:pod-name|pod-index|job-completion-index)$/;
/** On a StorageClass: `node`, `zone` or `none`, for a provisioner that we do not know. */
export const VOLUME_TOPOLOGY = 'cdk8s-fleet/volume-topology';

export const HYPERSHIFT_NODE_POOL = 'hypershift.openshift.io/nodePool';
/** Overrides the default node selector of an OpenShift project. */
export const PROJECT_NODE_SELECTOR = 'openshift.io/node-selector';

export const POD_SECURITY = 'pod-security.kubernetes.io';

export const HOOK = 'argocd.argoproj.io/hook';
export const HELM_HOOK = 'helm.sh/hook';
export const HELM_HOOK_WEIGHT = 'helm.sh/hook-weight';
export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';

/** Annotations in which constructs state what they promise. Rules hold the pod spec to them. */
export const INTENT = {
  /** Comma-separated pools: the workload runs on no other nodes, and a DaemonSet on all of theirs. */
  pool: 'cdk8s-fleet/pool',
  /** No two replicas share a node. */
  spread: 'cdk8s-fleet/spread',
  /** JSON: the hosted control plane that the workload follows. */
  controlPlane: 'cdk8s-fleet/control-plane',
  /** The operator's Deployment, in the same namespace, that the workload follows. */
  operator: 'cdk8s-fleet/operator',
  /** The DaemonSet cures the CPU leak on its nodes. */
  cpuReclaimer: 'cdk8s-fleet/cpu-reclaimer',
} as const;

/** The type of construct metadata that `synth` prints. */
export const NOTE_METADATA = 'cdk8s-fleet:note';
/** The type of construct metadata that lets a component render nothing. */
export const EMPTY_METADATA = 'cdk8s-fleet:empty';
