/** What placement reads of each kind. It holds no addresses, no commands or variables, and nothing that churns. */
import { compareText, valueAt } from '../model/collections';
import { hostedControlPlaneOf } from '../model/control-plane';
import { PROJECT_NODE_SELECTOR, REQUIRED, VOLUME_TOPOLOGY } from '../model/keys';
import type { Container, PodSpec, Taint } from '../model/kubernetes.generated';
import { groupKindOf, type KubeObject, specOf } from '../model/object';
import { isLastingPod, podSpecOf } from '../model/running-pods';
import { controllerOf } from '../model/workload';
import { MOUNTED_SOURCES } from '../placement/claims';
import { TOPOLOGY_PARAMETERS } from '../placement/provisioners';

/** The autoscaler marks nodes with the time at which it considered them. */
const VOLATILE_TAINT = /^(?:DeletionCandidateOf|ToBeDeletedBy)ClusterAutoscaler$/;
/** The API server gives these to every pod. */
const USUAL_TOLERATION = /^node\.kubernetes\.io\/(?:not-ready|unreachable):NoExecute$/;

function pick(source: unknown, fields: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(fields.map((field) => [field, valueAt(source, [field])]));
}

function annotationsOf({ metadata }: KubeObject, isKept: (key: string) => boolean): object {
  return Object.fromEntries(Object.entries(metadata?.annotations ?? {}).filter(([key]) => isKept(key)));
}

function ofNode(node: KubeObject): object {
  const { taints, unschedulable } = specOf<{ taints: Taint[]; unschedulable: boolean }>(node);
  const lasting = taints
    ?.filter(({ key }) => !VOLATILE_TAINT.test(key))
    .map((taint) => pick(taint, ['key', 'value', 'effect']));
  const allocatable = valueAt(node, ['status', 'allocatable']) ?? valueAt(node, ['status', 'capacity']);
  return {
    spec: {
      taints: lasting?.sort((left, right) => compareText(JSON.stringify(left), JSON.stringify(right))),
      unschedulable: unschedulable || undefined,
    },
    status: { allocatable, nodeInfo: pick(valueAt(node, ['status', 'nodeInfo']), ['kubeletVersion']) },
  };
}

/** The fields that decide where a pod can go. */
export function schedulingOf(pod: PodSpec): object {
  const ofContainer = (container: Container): object => ({
    ...pick(container, ['name', 'restartPolicy']),
    resources: container.resources && { requests: { ...container.resources.limits, ...container.resources.requests } },
    ports: container.ports
      ?.filter(({ hostPort }) => hostPort || pod.hostNetwork)
      .map((port) => pick(port, ['containerPort', 'hostPort', 'protocol'])),
  });
  const affinities = ['nodeAffinity', 'podAffinity', 'podAntiAffinity'];
  return {
    ...pick(pod, [
      'nodeName',
      'nodeSelector',
      'hostNetwork',
      'overhead',
      'resources',
      'resourceClaims',
      'schedulingGates',
    ]),
    ...pick(pod, ['priority', 'priorityClassName', 'runtimeClassName']),
    preemptionPolicy: pod.preemptionPolicy === 'Never' ? 'Never' : undefined,
    schedulerName: pod.schedulerName === 'default-scheduler' ? undefined : pod.schedulerName,
    affinity: Object.fromEntries(affinities.map((each) => [each, pick(valueAt(pod.affinity, [each]), [REQUIRED])])),
    topologySpreadConstraints: pod.topologySpreadConstraints?.filter(
      (each) => each.whenUnsatisfiable === 'DoNotSchedule',
    ),
    tolerations: pod.tolerations?.filter(({ key, effect }) => !USUAL_TOLERATION.test(`${key}:${effect}`)),
    containers: pod.containers.map(ofContainer),
    initContainers: pod.initContainers?.map(ofContainer),
    volumes: pod.volumes?.filter((volume) => volume.persistentVolumeClaim || volume.ephemeral),
  };
}

function ofPod(pod: KubeObject): object | undefined {
  if (!isLastingPod(pod)) return undefined;
  const controller = controllerOf(pod);
  const owner = controller && {
    ...pick(controller, ['apiVersion', 'kind', 'name', 'controller']),
    uid: controller.name,
  };
  return {
    metadata: { ...pick(pod.metadata, ['name', 'namespace', 'labels']), ownerReferences: owner && [owner] },
    spec: schedulingOf(podSpecOf(pod)),
  };
}

function ofVolume(volume: KubeObject): object {
  const { spec } = volume;
  const driver = valueAt(spec, ['csi', 'driver']);
  const isMounted = MOUNTED_SOURCES.some((source) => valueAt(spec, [source]));
  return {
    spec: {
      ...pick(spec, ['accessModes', 'capacity', 'nodeAffinity', 'storageClassName', 'volumeMode']),
      claimRef: pick(valueAt(spec, ['claimRef']), ['namespace', 'name']),
      // The real sources name servers and disks. These only tell whether the volume is attached.
      csi: driver && { driver, volumeHandle: volume.metadata?.name },
      hostPath: isMounted ? { path: '/' } : undefined,
    },
    status: valueAt(volume, ['status', 'phase']) === 'Released' ? { phase: 'Released' } : undefined,
  };
}

function ofStorageClass(storageClass: KubeObject): object {
  const annotations = annotationsOf(
    storageClass,
    (key) => key === VOLUME_TOPOLOGY || key.endsWith('/is-default-class'),
  );
  const parameters = Object.entries(storageClass.parameters ?? {}).filter(([key]) => TOPOLOGY_PARAMETERS.test(key));
  return {
    metadata: { ...pick(storageClass.metadata, ['name', 'creationTimestamp']), annotations },
    ...pick(storageClass, ['provisioner', 'volumeBindingMode', 'allowedTopologies']),
    parameters: Object.fromEntries(parameters),
  };
}

const specFields =
  (...fields: string[]) =>
  ({ spec }: KubeObject): object => ({ spec: pick(spec, fields) });
const topFields =
  (...fields: string[]) =>
  (object: KubeObject): object =>
    pick(object, fields);

/** Each also keeps its name, its namespace and its labels, unless it gives its own metadata. */
const KEPT: Readonly<Record<string, (object: KubeObject) => object | undefined>> = {
  '/Node': ofNode,
  '/Pod': ofPod,
  '/Namespace': (object) => ({
    metadata: {
      ...pick(object.metadata, ['name', 'labels']),
      annotations: annotationsOf(
        object,
        (key) => key === PROJECT_NODE_SELECTOR || key.startsWith('openshift.io/sa.scc.'),
      ),
    },
  }),
  '/ServiceAccount': ({ metadata }) => ({ metadata: pick(metadata, ['name', 'namespace']) }),
  '/ResourceQuota': specFields('hard', 'scopes', 'scopeSelector'),
  '/LimitRange': specFields('limits'),
  '/PersistentVolume': ofVolume,
  '/PersistentVolumeClaim': specFields(
    'accessModes',
    'resources',
    'selector',
    'storageClassName',
    'volumeMode',
    'volumeName',
  ),
  'storage.k8s.io/StorageClass': ofStorageClass,
  'storage.k8s.io/CSIDriver': ({ spec }) => ({ spec: { attachRequired: valueAt(spec, ['attachRequired']) ?? true } }),
  'policy/PodDisruptionBudget': specFields('selector', 'minAvailable', 'maxUnavailable', 'unhealthyPodEvictionPolicy'),
  'machineconfiguration.openshift.io/MachineConfigPool': specFields('nodeSelector', 'maxUnavailable'),
  'scheduling.k8s.io/PriorityClass': topFields('value', 'globalDefault', 'preemptionPolicy'),
  'node.k8s.io/RuntimeClass': topFields('handler', 'scheduling', 'overhead'),
};

/** Undefined for an object that an inventory does not keep. */
export function essentialsOf(object: KubeObject): KubeObject | undefined {
  const { apiVersion, kind, metadata, spec } = object;
  if (hostedControlPlaneOf(object)) {
    const annotations = annotationsOf(object, (key) => key.endsWith('-priority-class'));
    return {
      apiVersion,
      kind,
      metadata: { ...pick(metadata, ['name', 'namespace']), annotations },
      spec: pick(spec, ['nodeSelector', 'tolerations']),
    } as KubeObject;
  }
  const kept = KEPT[groupKindOf(object)]?.(object);
  return kept && { apiVersion, kind, metadata: pick(metadata, ['name', 'namespace', 'labels']), ...kept };
}
