import { HOSTNAME, INTENT, ZONE } from '../../src/model/keys';
import type { PodSpec } from '../../src/model/kubernetes.generated';
import type { KubeObject } from '../../src/model/object';
import { selectorAndTemplate, selectorLabelsOf, type WorkloadProps } from '../support/pod';
import { constrain } from './merge';

function keepApart(props: WorkloadProps, pod: PodSpec): PodSpec {
  const labelSelector = { matchLabels: selectorLabelsOf(props) };
  return constrain(pod, {
    affinity: {
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector, topologyKey: HOSTNAME }],
        // Requiring zones would strand every replica but one in a cluster with a single zone.
        preferredDuringSchedulingIgnoredDuringExecution: [
          { weight: 100, podAffinityTerm: { labelSelector, topologyKey: ZONE } },
        ],
      },
    },
  });
}

/** A Deployment whose replicas never share a node, and which can always roll. */
export function spreadDeployment(props: WorkloadProps, pod: PodSpec, replicas: number): KubeObject {
  const isSpread = replicas > 1;
  const holdsHostPort = pod.containers.some(({ ports }) => ports?.some(({ hostPort }) => hostPort || pod.hostNetwork));
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name: props.name,
      namespace: props.namespace,
      annotations: isSpread ? { [INTENT.spread]: HOSTNAME } : {},
    },
    spec: {
      replicas,
      // A new pod cannot join an old one on its node, and there may be no spare node, so one must go first.
      strategy: {
        type: 'RollingUpdate',
        rollingUpdate: { maxSurge: 1, maxUnavailable: isSpread || holdsHostPort ? 1 : 0 },
      },
      ...selectorAndTemplate(props, isSpread ? keepApart(props, pod) : pod),
    },
  };
}

/** Lets one pod go at a time. `minAvailable` would block every drain at one replica. */
export function disruptionBudget(props: WorkloadProps, evictsUnhealthy = true): KubeObject {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: props.name, namespace: props.namespace },
    spec: {
      maxUnavailable: 1,
      unhealthyPodEvictionPolicy: evictsUnhealthy ? 'AlwaysAllow' : undefined,
      selector: { matchLabels: selectorLabelsOf(props) },
    },
  };
}
