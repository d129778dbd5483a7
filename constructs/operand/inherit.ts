import { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { valueAt, withValueAt } from '../../src/model/collections';
import {
  COLOCATION_LABEL,
  controlPlaneScheduling,
  type HostedControlPlaneProps,
  hostedControlPlaneOf,
  type InheritedScheduling,
  operatorScheduling,
} from '../../src/model/control-plane';
import { INTENT } from '../../src/model/keys';
import type { PodSpec, PodTemplateSpec } from '../../src/model/kubernetes.generated';
import { dnsLabel } from '../../src/model/names';
import { describe, type KubeObject, type Labels, withAnnotations } from '../../src/model/object';
import { inspectLabels, inspectSyntax } from '../../src/model/problem';
import { templatePathOf, workloadOf } from '../../src/model/workload';
import { agree, constrain } from '../scheduling/merge';
import { amend } from '../support/manifest';
import { checkProps, refuse } from '../support/props';

/** Typed props, or a HostedCluster, a HostedControlPlane or the operator's Deployment, as data or as a cdk8s object. */
export type ControlPlaneSource = HostedControlPlaneProps | KubeObject | ApiObject;

export interface InheritOptions {
  /** Replaces a workload's own priority class, where that would otherwise be a conflict. */
  readonly replacePriorityClass?: boolean;
  /** Allows the names of OpenShift's storage operands, which their operators overwrite. */
  readonly allowOperatorOwnedNames?: boolean;
}

export interface Inheritance {
  readonly scheduling: InheritedScheduling;
  readonly intent: Labels;
}

const OPERATOR_OWNED_NAMES = [
  'aws-ebs-csi-driver-controller',
  'aws-ebs-csi-driver-operator',
  'csi-snapshot-controller',
  'csi-snapshot-webhook',
];

export function resolveSource(construct: Construct, source: ControlPlaneSource): Inheritance {
  const given: HostedControlPlaneProps | KubeObject = source instanceof ApiObject ? source.toJson() : (source ?? {});
  let controlPlane = given as HostedControlPlaneProps;
  if ('kind' in given) {
    if (!given.metadata?.namespace) refuse(construct, `${describe(given)} has no metadata.namespace. Give it one.`);
    const operator = given.kind === 'Deployment' && workloadOf(given);
    if (operator) return { scheduling: operatorScheduling(operator), intent: { [INTENT.operator]: operator.name } };
    controlPlane =
      hostedControlPlaneOf(given) ??
      refuse(
        construct,
        `cannot inherit from ${describe(given)}. Give a HostedCluster, a HostedControlPlane or a Deployment.`,
      );
  }
  const { namespace, nodeSelector, tolerations, priorityClassName, labels } = controlPlane;
  checkProps(construct, (report) => {
    inspectSyntax(namespace, dnsLabel, ['controlPlane', 'namespace'], report);
    inspectLabels(nodeSelector, ['controlPlane', 'nodeSelector'], report);
    inspectLabels(labels, ['controlPlane', 'labels'], report);
  });
  return {
    scheduling: controlPlaneScheduling(controlPlane),
    intent: { [INTENT.controlPlane]: JSON.stringify({ namespace, nodeSelector, tolerations, priorityClassName }) },
  };
}

export function checkOperandName(
  construct: Construct,
  name: string,
  { allowOperatorOwnedNames }: InheritOptions,
): void {
  if (OPERATOR_OWNED_NAMES.includes(name) && !allowOperatorOwnedNames) {
    refuse(
      construct,
      `OpenShift's operator owns the name "${name}" and would overwrite it. Choose another, or set allowOperatorOwnedNames.`,
    );
  }
}

export function inherit(
  manifest: KubeObject,
  { scheduling, intent }: Inheritance,
  options: InheritOptions,
): KubeObject {
  const path = templatePathOf(manifest) ?? [];
  const { metadata, spec } = (valueAt(manifest, path) ?? {}) as PodTemplateSpec;
  agree('namespace', manifest.metadata?.namespace, scheduling.namespace);
  agree(`label ${COLOCATION_LABEL}`, metadata?.labels?.[COLOCATION_LABEL], scheduling.labels?.[COLOCATION_LABEL]);
  const own = { ...spec, ...(options.replacePriorityClass && { priorityClassName: undefined }) } as PodSpec;
  // The workload's own labels win, since its selector depends on them.
  const labelled = withValueAt(manifest, [...path, 'metadata', 'labels'], {
    ...scheduling.labels,
    ...metadata?.labels,
  });
  return withAnnotations(withValueAt(labelled, [...path, 'spec'], constrain(own, scheduling)), intent);
}

/**
 * Gives the workloads at or under `scope`, such as included YAML, the control plane's affinity, tolerations,
 * node selector, priority class and co-location label. They keep their own constraints, and a conflict is an error.
 */
export function inheritControlPlane(scope: Construct, source: ControlPlaneSource, options: InheritOptions = {}): void {
  const inheritance = resolveSource(scope, source);
  const workloads = scope.node
    .findAll()
    .filter((child) => child instanceof ApiObject)
    .filter((child) => child !== source && templatePathOf({ apiVersion: child.apiVersion, kind: child.kind }));
  if (workloads.length === 0)
    refuse(scope, 'it holds no workload. Call inheritControlPlane after the workloads are created.');
  for (const workload of workloads) {
    checkOperandName(workload, workload.name, options);
    amend(workload, (manifest) => inherit(manifest, inheritance, options));
  }
}
