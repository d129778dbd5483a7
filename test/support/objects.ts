import { App, Chart } from 'cdk8s';

export const HOSTNAME = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';
export const role = (name) => `node-role.kubernetes.io/${name}`;
export const roles = (...names) => Object.fromEntries(names.map((name) => [role(name), '']));
export const MASTER_TAINT = { key: role('master'), effect: 'NoSchedule' };
export const OPENSHIFT = { platform: 'openshift', kubernetesVersion: '1.31' };
export const KUBERNETES = { platform: 'kubernetes', kubernetesVersion: '1.31' };
export const POD = { containers: [{ name: 'main', image: 'example.com/main:1' }] };

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function node(name, labels = {}, { allocatable, kubeletVersion = 'v1.31.4', ...spec } = {}) {
  const amounts = { cpu: '8', memory: '32Gi', pods: '110', ...allocatable };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { [HOSTNAME]: name, 'kubernetes.io/os': 'linux', ...labels } },
    spec,
    status: { allocatable: amounts, capacity: amounts, nodeInfo: { kubeletVersion } },
  };
}

export const nodes = (count, ...rest) => times(count, (index) => node(`n${index}`, ...rest));
export const masters = (count, labels = {}) =>
  times(count, (index) => node(`m${index}`, { ...roles('master'), ...labels }, { taints: [MASTER_TAINT] }));

export function object(apiVersion, kind, name, fields = {}, metadata = { namespace: 'demo' }) {
  return { apiVersion, kind, metadata: { name, ...metadata }, ...fields };
}

export function poolObject({ name, nodeSelector }) {
  return object('machineconfiguration.openshift.io/v1', 'MachineConfigPool', name, { spec: { nodeSelector } }, {});
}

export function workload(kind, name, pod = {}, spec = {}, metadata = undefined) {
  const template = { metadata: { labels: { app: name } }, spec: { ...POD, ...pod } };
  return object(
    'apps/v1',
    kind,
    name,
    { spec: { selector: { matchLabels: { app: name } }, template, ...spec } },
    metadata,
  );
}

export const deployment = (name, replicas, pod = {}, spec = {}) =>
  workload('Deployment', name, pod, { replicas, ...spec });
export const daemonSet = (name, pod = {}, spec = {}) => workload('DaemonSet', name, pod, spec);
export const job = (name, pod = {}, spec = {}) =>
  object('batch/v1', 'Job', name, {
    spec: { template: { spec: { ...POD, restartPolicy: 'Never', ...pod } }, ...spec },
  });
export const budget = (name, app, spec) =>
  object('policy/v1', 'PodDisruptionBudget', name, { spec: { selector: { matchLabels: { app } }, ...spec } });

export const statefulSet = (name, replicas, pod = {}, spec = {}) =>
  workload('StatefulSet', name, pod, { replicas, ...spec });
export const priorityClass = (name, value) => object('scheduling.k8s.io/v1', 'PriorityClass', name, { value }, {});

export const ZONAL = 'ebs.csi.aws.com';
export const LOCAL = 'topolvm.io';
export const storageClass = (name, provisioner, fields = {}, metadata = {}) =>
  object(
    'storage.k8s.io/v1',
    'StorageClass',
    name,
    { provisioner, volumeBindingMode: 'WaitForFirstConsumer', ...fields },
    metadata,
  );
const claimSpec = (spec) => ({ accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec });
export const claim = (name, spec = {}, metadata = undefined) =>
  object('v1', 'PersistentVolumeClaim', name, { spec: claimSpec(spec) }, metadata);
export const mounting = (claimName) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });
export const claiming = (storageClassName, spec = {}) => ({
  volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec({ storageClassName, ...spec }) }],
});

/** A disk that serves the nodes with this label, or all if there is none. */
export function volume(name, [key, value] = [], spec = {}) {
  const nodeAffinity = key && {
    required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }] },
  };
  const disk = {
    accessModes: ['ReadWriteOnce'],
    capacity: { storage: '1Gi' },
    csi: { driver: 'disk.example.com', volumeHandle: name },
  };
  return object('v1', 'PersistentVolume', name, { spec: { ...disk, nodeAffinity, ...spec } }, {});
}

/** The pods that a workload's controller has made, as a dump shows them, with one on each of these nodes. */
export function podsOf({ kind, metadata, spec }, nodeNames) {
  const isDeployment = kind === 'Deployment';
  const name = isDeployment ? `${metadata.name}-7d4b9` : metadata.name;
  const owner = { apiVersion: 'apps/v1', kind: isDeployment ? 'ReplicaSet' : kind, name, uid: name, controller: true };
  const labels = { ...spec.template.metadata?.labels, ...(isDeployment && { 'pod-template-hash': '7d4b9' }) };
  return nodeNames.map((nodeName, index) => {
    const own = spec.volumeClaimTemplates && mounting(`data-${name}-${index}`);
    return object(
      'v1',
      'Pod',
      `${name}-${index}`,
      { spec: { ...spec.template.spec, ...own, nodeName }, status: { phase: nodeName ? 'Running' : 'Pending' } },
      { namespace: metadata.namespace, labels, ownerReferences: [owner] },
    );
  });
}

export const container = (fields) => ({ containers: [{ ...POD.containers[0], ...fields }] });
export const requesting = (cpu) => container({ resources: { requests: { cpu } } });
export const rolling = (maxSurge, maxUnavailable) => ({ strategy: { rollingUpdate: { maxSurge, maxUnavailable } } });
export const term = (app, topologyKey = HOSTNAME, rest = {}) => ({
  labelSelector: { matchLabels: { app } },
  topologyKey,
  ...rest,
});
export const avoiding = (...terms) => ({
  affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
});
export const joining = (...terms) => ({
  affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
});
export const requiring = (nodeSelector) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: nodeSelector } },
});
export const spreading = (...terms) => ({
  topologySpreadConstraints: terms.map((each) => ({ maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...each })),
});

/** What stock cdk8s renders, with no fleet around it. */
export function rendered(build, chartProps = {}) {
  const chart = new Chart(new App(), 'test', chartProps);
  build(chart);
  return JSON.parse(JSON.stringify(chart.toJson()));
}

export const ofKind = (objects, kind) => objects.filter((each) => each.kind === kind);
export const podOf = (each) => each.spec.template.spec;

/** A copy with one dotted path set, or deleted when the value is undefined. */
export function edited(source, path, value) {
  const copy = structuredClone(source);
  const steps = path.split('.');
  const parent = steps.slice(0, -1).reduce((holder, step) => (holder[step] ??= {}), copy);
  if (value === undefined) delete parent[steps.at(-1)];
  else parent[steps.at(-1)] = value;
  return copy;
}
