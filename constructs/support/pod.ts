import type { ClusterFacts } from '../../src/model/cluster';
import { APP_NAME } from '../../src/model/keys';
import type { Container, EnvVar, PodSecurityContext, PodSpec } from '../../src/model/kubernetes.generated';
import type { Labels } from '../../src/model/object';
import { inspectLabels, type Report } from '../../src/model/problem';
import { inspectIdentity } from './props';

const NOBODY = 65534;
const MODEST_REQUESTS = { cpu: '10m', memory: '32Mi' };

/** What every general workload construct takes. */
export interface WorkloadProps {
  readonly name: string;
  readonly namespace: string;
  /** In Kubernetes' own spelling. Hardening and small requests fill in whatever it leaves out. */
  readonly pod: PodSpec;
  /**
   * A selector cannot change once it is applied.
   * @default - `app.kubernetes.io/name: <name>`
   */
  readonly selectorLabels?: Labels;
  readonly podLabels?: Labels;
  readonly podAnnotations?: Labels;
  /**
   * Runs as the image's own user, which must be a number other than 0. OpenShift assigns the user in any case.
   * @default - on plain Kubernetes, user and group 65534, unless the pod names its own
   */
  readonly useImageUser?: boolean;
}

export function inspectWorkload(props: WorkloadProps, report: Report): void {
  inspectIdentity(props, report);
  inspectLabels(props.selectorLabels, ['selectorLabels'], report);
  inspectLabels(props.podLabels, ['podLabels'], report);
  if (Object.keys(selectorLabelsOf(props)).length === 0) report(['selectorLabels'], 'must hold at least one label');
  if (!props.pod?.containers?.length) report(['pod', 'containers'], 'must hold at least one container');
}

export function selectorLabelsOf({ name, selectorLabels }: WorkloadProps): Labels {
  return selectorLabels ?? { [APP_NAME]: name };
}

/** The `selector` and `template` of a workload's spec. */
export function selectorAndTemplate(props: WorkloadProps, pod: PodSpec): object {
  const matchLabels = selectorLabelsOf(props);
  return {
    selector: { matchLabels },
    template: {
      metadata: { labels: { ...props.podLabels, ...matchLabels }, annotations: props.podAnnotations },
      spec: pod,
    },
  };
}

function hardenContainer(container: Container): Container {
  const { securityContext, resources } = container;
  const needsEscalation = securityContext?.privileged || securityContext?.capabilities?.add?.includes('CAP_SYS_ADMIN');
  return {
    ...container,
    resources: resources ?? { requests: MODEST_REQUESTS },
    securityContext: {
      readOnlyRootFilesystem: true,
      ...(!needsEscalation && { allowPrivilegeEscalation: false }),
      ...securityContext,
      capabilities: { drop: ['ALL'], ...securityContext?.capabilities },
    },
  };
}

/** Meets the `restricted` Pod Security level, unless the pod itself says otherwise. */
export function harden(
  { pod, useImageUser }: Pick<WorkloadProps, 'pod' | 'useImageUser'>,
  cluster?: ClusterFacts,
): PodSpec {
  const runsAsRoot = [pod, ...pod.containers, ...(pod.initContainers ?? [])].some(
    ({ securityContext }) => securityContext?.runAsUser === 0,
  );
  // OpenShift assigns each namespace its own user ids, and refuses a pod that picks one.
  const user: PodSecurityContext =
    cluster?.platform === 'kubernetes' && !useImageUser ? { runAsUser: NOBODY, runAsGroup: NOBODY } : {};
  return {
    automountServiceAccountToken: pod.serviceAccountName !== undefined,
    ...pod,
    securityContext: {
      seccompProfile: { type: 'RuntimeDefault' },
      ...(!runsAsRoot && { runAsNonRoot: true, ...user }),
      ...pod.securityContext,
    },
    initContainers: pod.initContainers?.map(hardenContainer),
    containers: pod.containers.map(hardenContainer),
  };
}

export function fieldEnv(name: string, fieldPath: string): EnvVar {
  return { name, valueFrom: { fieldRef: { fieldPath } } };
}
