import { HOSTNAME } from './keys';
import type { Affinity, PreferredSchedulingTerm, Toleration } from './kubernetes.generated';
import { annotationOf, isKind, type KubeObject, type Labels, nameOf, namespaceOf, specOf } from './object';
import type { Workload } from './workload';

const HYPERSHIFT = 'hypershift.openshift.io';
const CONTROL_PLANE = `${HYPERSHIFT}/control-plane`;
const CLUSTER = `${HYPERSHIFT}/cluster`;
export const COLOCATION_LABEL = `${HYPERSHIFT}/hosted-control-plane`;
export const MANAGEMENT_API_LABEL = `${HYPERSHIFT}/need-management-kas-access`;

/** What decides where a hosted control plane's pods run. The fields are those of a HostedCluster's spec. */
export interface HostedControlPlaneProps {
  /** The control plane's namespace: `clusters-blue` for HostedCluster `blue` in `clusters`. */
  readonly namespace: string;
  readonly nodeSelector?: Labels;
  readonly tolerations?: readonly Toleration[];
  readonly labels?: Labels;
  /** @default 'hypershift-control-plane' */
  readonly priorityClassName?: string;
}

/** What an operand inherits. */
export interface InheritedScheduling extends HostedControlPlaneProps {
  readonly affinity?: Pick<Affinity, 'nodeAffinity' | 'podAffinity'>;
}

export function hostedControlPlaneOf(object: KubeObject): HostedControlPlaneProps | undefined {
  const isHostedCluster = isKind(object, HYPERSHIFT, 'HostedCluster');
  if (!isHostedCluster && !isKind(object, HYPERSHIFT, 'HostedControlPlane')) return undefined;
  const { nodeSelector, tolerations, labels } = specOf<HostedControlPlaneProps>(object);
  return {
    namespace: namespaceOf(object) + (isHostedCluster ? `-${nameOf(object).replaceAll('.', '-')}` : ''),
    nodeSelector,
    tolerations,
    labels,
    priorityClassName: annotationOf(object, `${HYPERSHIFT}/control-plane-priority-class`) || undefined,
  };
}

/** The classes that HyperShift gives its API servers and etcd, which outrank the operands' class. */
export function higherPriorityClasses(object: KubeObject | undefined): string[] {
  return ['api-critical', 'etcd'].map(
    (tier) => (object && annotationOf(object, `${HYPERSHIFT}/${tier}-priority-class`)) || `hypershift-${tier}`,
  );
}

/** What HyperShift gives every pod of a hosted control plane. */
export function controlPlaneScheduling(controlPlane: HostedControlPlaneProps): InheritedScheduling {
  const { namespace } = controlPlane;
  const prefer = (weight: number, key: string, value: string): PreferredSchedulingTerm => ({
    weight,
    preference: { matchExpressions: [{ key, operator: 'In', values: [value] }] },
  });
  const tolerate = (key: string, value: string): Toleration => ({
    key,
    operator: 'Equal',
    value,
    effect: 'NoSchedule',
  });
  const colocation = { [COLOCATION_LABEL]: namespace };
  return {
    namespace,
    nodeSelector: controlPlane.nodeSelector,
    tolerations: [tolerate(CONTROL_PLANE, 'true'), tolerate(CLUSTER, namespace), ...(controlPlane.tolerations ?? [])],
    labels: { ...controlPlane.labels, ...colocation },
    priorityClassName: controlPlane.priorityClassName || 'hypershift-control-plane',
    affinity: {
      nodeAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [
          prefer(50, CONTROL_PLANE, 'true'),
          prefer(100, CLUSTER, namespace),
        ],
      },
      podAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [
          { weight: 100, podAffinityTerm: { labelSelector: { matchLabels: colocation }, topologyKey: HOSTNAME } },
        ],
      },
    },
  };
}

/** An operator's anti-affinity is left out: it is about the operator's own replicas. */
export function operatorScheduling({ namespace, pod, podLabels }: Workload): InheritedScheduling {
  const colocation = podLabels[COLOCATION_LABEL];
  return {
    namespace,
    nodeSelector: pod.nodeSelector,
    tolerations: pod.tolerations,
    labels: colocation === undefined ? undefined : { [COLOCATION_LABEL]: colocation },
    priorityClassName: pod.priorityClassName,
    affinity: { nodeAffinity: pod.affinity?.nodeAffinity, podAffinity: pod.affinity?.podAffinity },
  };
}
