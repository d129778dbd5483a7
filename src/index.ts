export { autoscalerArgs } from '../constructs/autoscaler/args';
export { ClusterAutoscaler } from '../constructs/autoscaler/autoscaler';
export type {
  AutoscalerDeploymentProps,
  ClusterAutoscalerProps,
  MachineSetLimits,
} from '../constructs/autoscaler/props';
export { Console } from '../constructs/console/console';
export {
  HighlyAvailableDeployment,
  type HighlyAvailableDeploymentProps,
} from '../constructs/console/highly-available-deployment';
export type { ConsoleAuthentication, ConsoleProps } from '../constructs/console/props';
export { CpuReclaimer, type CpuReclaimerProps } from '../constructs/cpu-reclaimer/reclaimer';
export {
  confineToPool,
  ExactPoolDaemonSet,
  type ExactPoolDaemonSetProps,
  type PoolTarget,
} from '../constructs/exact-pool/daemon-set';
export { type ControlPlaneSource, type InheritOptions, inheritControlPlane } from '../constructs/operand/inherit';
export { ControlPlaneOperand, type ControlPlaneOperandProps } from '../constructs/operand/operand';
export { exactPoolSelector } from '../constructs/scheduling/exact-pool-selector';
export { allowEmpty } from '../constructs/support/empty';
export type { WorkloadProps } from '../constructs/support/pod';
export { ResourceTopologyExporter } from '../constructs/topology-exporter/exporter';
export type { NodeGroup, ResourceTopologyExporterProps } from '../constructs/topology-exporter/props';
export { type ProjectOptions, type Rendered, render, synth } from './api/fleet';
export { type CheckOptions, check, place, plan, survive } from './api/objects';
export type {
  ApplicationSettings,
  ArgoCdSettings,
  Customizer,
  EnvironmentArgoCdSettings,
  IgnoredDifference,
  ProjectRole,
  ProjectSettings,
  Retry,
  SyncPolicy,
  SyncWindow,
} from './argocd/settings';
export type { Finding, Rule, RuleContext, Severity, Violation, Waiver } from './checks/rule';
export {
  type Component,
  type ComponentDefinition,
  defineFleet,
  type Environment,
  type EnvironmentFacts,
  type Fleet,
} from './fleet/fleet';
export {
  type HelmOptions,
  helm,
  type ImportOptions,
  type KustomizeOptions,
  kustomize,
  type ManifestsOptions,
  manifests,
  type Patch,
  type Values,
} from './fleet/imports';
export type { AutoscalerOptions } from './model/autoscaler/options';
export { type Cluster, type ClusterFacts, type Platform, type Pool, rolePool, type Topology } from './model/cluster';
export type { HostedControlPlaneProps } from './model/control-plane';
export { FleetError } from './model/error';
export type {
  Container,
  LabelSelector,
  NodeSelector,
  PodSpec,
  PolicyRule,
  Taint,
  Toleration,
} from './model/kubernetes.generated';
export type { EditableObject, KubeObject } from './model/object';
export type { Scenario } from './model/survival';
export type { Workload } from './model/workload';
export type { SynthOptions, SynthReport } from './pipeline/synth';
export type { ClusterNode } from './placement/nodes';
export type { Outcome } from './placement/outcomes';
export type { PlacedWorkload, PlacementResult } from './placement/report';
export type { PlacementView } from './placement/view';
export type { Plan, PlannedChange } from './plan/change';
export type { ImageChange, Waiting } from './stages/waiting';
export type { DrainResult } from './survival/drain';
export type { DrainEvent, LossEvent, LossResult, SurvivingWorkload } from './survival/event';
