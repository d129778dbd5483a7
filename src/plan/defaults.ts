/** What the API server fills in for its own kinds. */
import type { KubeObject } from '../model/object';
import { templatePathOf } from '../model/workload';

type Parent = Record<string, unknown>;
/** A value, or how to get it from the map that lacks the field. */
type Standard = string | number | boolean | ((parent: Parent, object: KubeObject) => unknown);
type Defaults = readonly (readonly [path: RegExp, standard: Standard])[];

const pullPolicyFor = ({ image }: Parent): string =>
  /:latest(?:@|$)|^(?:.*\/)?[^:@/]*$/.test(String(image ?? '')) ? 'Always' : 'IfNotPresent';

/** A template is stored without such a default, so spelling it out there restarts the pods. */
const onlyInPod = ({ kind }: KubeObject, value: unknown): unknown => (kind === 'Pod' ? value : undefined);

/** By the path from the pod's spec. */
const OF_PODS: Defaults = [
  [/^dnsPolicy$/, 'ClusterFirst'],
  [/^restartPolicy$/, 'Always'],
  [/^schedulerName$/, 'default-scheduler'],
  [/^terminationGracePeriodSeconds$/, 30],
  [/^enableServiceLinks$/, (_, object) => onlyInPod(object, true)],
  [/^(?:hostNetwork|hostPID|hostIPC)$/, false],
  [/^serviceAccount$/, (pod, object) => pod.serviceAccountName ?? onlyInPod(object, 'default')],
  [/^serviceAccountName$/, (pod, object) => pod.serviceAccount ?? onlyInPod(object, 'default')],
  [/\.imagePullPolicy$/, pullPolicyFor],
  [/\.ports\.protocol$/, 'TCP'],
  [/\.terminationMessagePath$/, '/dev/termination-log'],
  [/\.terminationMessagePolicy$/, 'File'],
  [/\.httpGet\.scheme$/, 'HTTP'],
  [/\.httpGet\.path$/, '/'],
  [/\.fieldRef\.apiVersion$/, 'v1'],
  [/\.resourceFieldRef\.divisor$/, '0'],
  [/Probe\.periodSeconds$/, 10],
  [/Probe\.failureThreshold$/, 3],
  [/Probe\.(?:timeoutSeconds|successThreshold)$/, 1],
  [/Probe\.initialDelaySeconds$/, 0],
  [/(?:volumeMounts|persistentVolumeClaim)\.readOnly$|ontainers\.(?:stdin|tty)$/, false],
  [/\.(?:env\.value|subPath|hostPath\.type|emptyDir\.medium|grpc\.service)$|^priorityClassName$/, ''],
  [/^volumes\.\w+\.defaultMode$/, 0o644],
  [/\.serviceAccountToken\.expirationSeconds$/, 3600],
  [/\.volumeClaimTemplate\.spec\.volumeMode$/, 'Filesystem'],
];

const REPLICAS: Defaults = [[/^spec\.replicas$/, 1]];
const ROLLING: Defaults = [
  [/^spec\.revisionHistoryLimit$/, 10],
  [/^spec\.minReadySeconds$/, 0],
  [/^spec\.(?:strategy|updateStrategy)\.type$/, 'RollingUpdate'],
];
const JOB: Defaults = [
  [/spec\.completionMode$/, 'NonIndexed'],
  [/spec\.parallelism$/, 1],
  [/spec\.completions$/, (spec) => (spec.parallelism === undefined ? 1 : undefined)],
  [/spec\.backoffLimit$/, (spec) => (spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1)],
  [/spec\.(?:suspend|manualSelector)$/, false],
  [/spec\.podReplacementPolicy$/, (spec) => (spec.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed')],
];
const BINDING: Defaults = [
  [/^roleRef\.apiGroup$/, 'rbac.authorization.k8s.io'],
  [/^subjects\.apiGroup$/, ({ kind }) => (kind === 'ServiceAccount' ? '' : 'rbac.authorization.k8s.io')],
];
const WEBHOOKS: Defaults = [
  [/^webhooks\.failurePolicy$/, 'Fail'],
  [/^webhooks\.matchPolicy$/, 'Equivalent'],
  [/^webhooks\.reinvocationPolicy$/, 'Never'],
  [/^webhooks\.timeoutSeconds$/, 10],
  [/^webhooks\.rules\.scope$/, '*'],
  [/^webhooks\.clientConfig\.service\.port$/, 443],
];
const kindIn = (names: Parent): string => String(names.kind);

const OF_KINDS: Readonly<Record<string, Defaults>> = {
  Deployment: [
    ...REPLICAS,
    ...ROLLING,
    [/^spec\.progressDeadlineSeconds$/, 600],
    [/^spec\.paused$/, false],
    [/^spec\.strategy\.rollingUpdate\.max(?:Surge|Unavailable)$/, '25%'],
  ],
  DaemonSet: [...ROLLING, [/\.rollingUpdate\.maxSurge$/, 0], [/\.rollingUpdate\.maxUnavailable$/, 1]],
  StatefulSet: [
    ...REPLICAS,
    ...ROLLING,
    [/^spec\.podManagementPolicy$/, 'OrderedReady'],
    [/^spec\.serviceName$/, ''],
    [/\.rollingUpdate\.partition$/, 0],
    [/\.rollingUpdate\.maxUnavailable$/, 1],
    [/^spec\.persistentVolumeClaimRetentionPolicy\.when(?:Deleted|Scaled)$/, 'Retain'],
    [/^spec\.volumeClaimTemplates\.apiVersion$/, 'v1'],
    [/^spec\.volumeClaimTemplates\.kind$/, 'PersistentVolumeClaim'],
    [/^spec\.volumeClaimTemplates\.spec\.volumeMode$/, 'Filesystem'],
    [/^spec\.volumeClaimTemplates\.status\.phase$/, 'Pending'],
  ],
  ReplicaSet: REPLICAS,
  ReplicationController: REPLICAS,
  Job: JOB,
  CronJob: [
    ...JOB,
    [/^spec\.concurrencyPolicy$/, 'Allow'],
    [/^spec\.successfulJobsHistoryLimit$/, 3],
    [/^spec\.failedJobsHistoryLimit$/, 1],
  ],
  Service: [
    [/^spec\.type$/, 'ClusterIP'],
    [/^spec\.sessionAffinity$/, 'None'],
    [/^spec\.sessionAffinityConfig\.clientIP\.timeoutSeconds$/, 10_800],
    [/^spec\.(?:in|ex)ternalTrafficPolicy$/, 'Cluster'],
    [/^spec\.ipFamilyPolicy$/, 'SingleStack'],
    [/^spec\.allocateLoadBalancerNodePorts$/, true],
    [/^spec\.publishNotReadyAddresses$/, false],
    [/^spec\.ports\.protocol$/, 'TCP'],
    [/^spec\.ports\.targetPort$/, ({ port }) => port],
  ],
  Endpoints: [[/^subsets\.ports\.protocol$/, 'TCP']],
  NetworkPolicy: [
    [/\.ports\.protocol$/, 'TCP'],
    [
      /^spec\.policyTypes$/,
      ({ egress }) => (Array.isArray(egress) && egress.length > 0 ? ['Ingress', 'Egress'] : ['Ingress']),
    ],
  ],
  HorizontalPodAutoscaler: [[/^spec\.minReplicas$/, 1]],
  Namespace: [[/^metadata\.labels\.kubernetes\.io\/metadata\.name$/, (_, { metadata }) => metadata?.name]],
  Secret: [[/^type$/, 'Opaque']],
  PersistentVolumeClaim: [[/^spec\.volumeMode$/, 'Filesystem']],
  PersistentVolume: [
    [/^spec\.volumeMode$/, 'Filesystem'],
    [/^spec\.persistentVolumeReclaimPolicy$/, 'Retain'],
    [/^spec\.hostPath\.type$/, ''],
    [/^spec\.iscsi\.iscsiInterface$/, 'default'],
    [/^spec\.\w+\.readOnly$/, false],
  ],
  StorageClass: [
    [/^reclaimPolicy$/, 'Delete'],
    [/^volumeBindingMode$/, 'Immediate'],
  ],
  CSIDriver: [
    [/^spec\.attachRequired$/, true],
    [/^spec\.(?:podInfoOnMount|storageCapacity|requiresRepublish|seLinuxMount)$/, false],
    [/^spec\.fsGroupPolicy$/, 'ReadWriteOnceWithFSType'],
    [/^spec\.volumeLifecycleModes$/, () => ['Persistent']],
  ],
  PriorityClass: [
    [/^preemptionPolicy$/, 'PreemptLowerPriority'],
    [/^globalDefault$/, false],
  ],
  RoleBinding: BINDING,
  ClusterRoleBinding: BINDING,
  MutatingWebhookConfiguration: WEBHOOKS,
  ValidatingWebhookConfiguration: WEBHOOKS,
  APIService: [[/^spec\.service\.port$/, 443]],
  CustomResourceDefinition: [
    [/^spec\.conversion\.strategy$/, 'None'],
    [/^spec\.conversion\.webhook\.clientConfig\.service\.port$/, 443],
    [/^spec\.preserveUnknownFields$/, false],
    [/^spec\.names\.listKind$/, (names) => `${kindIn(names)}List`],
    [/^spec\.names\.singular$/, (names) => kindIn(names).toLowerCase()],
  ],
};

/** What a built-in object gets where `parent`, which is part of it, lacks the field at `path`. */
export function defaultAt(path: string, parent: Parent, object: KubeObject): unknown {
  const template = templatePathOf(object);
  const pod = template && [...template, 'spec.'].join('.');
  const [defaults, rest] =
    pod && path.startsWith(pod) ? [OF_PODS, path.slice(pod.length)] : [OF_KINDS[object.kind] ?? [], path];
  const standard = defaults.find(([pattern]) => pattern.test(rest))?.[1];
  return typeof standard === 'function' ? standard(parent, object) : standard;
}
