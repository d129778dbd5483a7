/** SecurityContextConstraints, and those that OpenShift ships in its cluster-kube-apiserver-operator. */
import type { SELinuxOptions } from '../../model/kubernetes.generated';

export const SCC = 'security.openshift.io/SecurityContextConstraints';

export interface IdRange {
  readonly min?: number;
  readonly max?: number;
}

export interface GroupStrategy {
  readonly type?: string;
  readonly ranges?: readonly IdRange[];
}

export interface Constraints {
  readonly priority?: number;
  readonly users?: readonly string[];
  readonly groups?: readonly string[];
  readonly allowHostDirVolumePlugin?: boolean;
  readonly allowHostIPC?: boolean;
  readonly allowHostNetwork?: boolean;
  readonly allowHostPID?: boolean;
  readonly allowHostPorts?: boolean;
  readonly allowPrivilegedContainer?: boolean;
  readonly allowPrivilegeEscalation?: boolean;
  readonly defaultAllowPrivilegeEscalation?: boolean;
  readonly readOnlyRootFilesystem?: boolean;
  readonly allowedCapabilities?: readonly string[];
  readonly defaultAddCapabilities?: readonly string[];
  readonly requiredDropCapabilities?: readonly string[];
  readonly allowedUnsafeSysctls?: readonly string[];
  readonly forbiddenSysctls?: readonly string[];
  readonly seccompProfiles?: readonly string[];
  readonly volumes?: readonly string[];
  readonly userNamespaceLevel?: string;
  readonly runAsUser?: { type?: string; uid?: number; uidRangeMin?: number; uidRangeMax?: number };
  readonly seLinuxContext?: { type?: string; seLinuxOptions?: SELinuxOptions };
  readonly fsGroup?: GroupStrategy;
  readonly supplementalGroups?: GroupStrategy;
}

const ANY = { type: 'RunAsAny' };
const OF_NAMESPACE = { type: 'MustRunAs' };
const VOLUMES = 'configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret'.split(' ');
const HOST_NETWORK = { allowHostNetwork: true, allowHostPorts: true };

const restricted: Constraints = {
  runAsUser: { type: 'MustRunAsRange' },
  seLinuxContext: OF_NAMESPACE,
  fsGroup: OF_NAMESPACE,
  supplementalGroups: ANY,
  volumes: VOLUMES,
};
const nonroot = { ...restricted, runAsUser: { type: 'MustRunAsNonRoot' }, fsGroup: ANY };
const anyIds = { ...restricted, runAsUser: ANY, fsGroup: ANY };
const hostnetwork = { ...restricted, ...HOST_NETWORK, supplementalGroups: OF_NAMESPACE };
const hostmount = { ...anyIds, volumes: [...VOLUMES, 'hostPath', 'nfs'] };
const hostAccess = { ...HOST_NETWORK, allowHostIPC: true, allowHostPID: true };
const V2 = {
  allowPrivilegeEscalation: false,
  allowedCapabilities: ['NET_BIND_SERVICE'],
  requiredDropCapabilities: ['ALL'],
  seccompProfiles: ['runtime/default'],
};
const IN_USER_NAMESPACE = { type: 'MustRunAs', ranges: [{ min: 1000, max: 65534 }] };
const EVERYONE = ['system:authenticated'];

export const RESTRICTED_V2: Constraints = { ...restricted, ...V2, groups: EVERYONE };

/** The least that allows a pod comes first. OpenShift 4.11, which is 1.24, brought `-v2`, and 4.20 `-v3`. */
const STOCK: readonly (readonly [name: string, since: number, constraints: Constraints])[] = [
  ['restricted-v2', 24, RESTRICTED_V2],
  [
    'restricted-v3',
    33,
    {
      ...RESTRICTED_V2,
      userNamespaceLevel: 'RequirePodLevel',
      runAsUser: { type: 'MustRunAsRange', uidRangeMin: 1000, uidRangeMax: 65534 },
      fsGroup: IN_USER_NAMESPACE,
      supplementalGroups: IN_USER_NAMESPACE,
    },
  ],
  ['restricted', 0, restricted],
  ['nonroot-v2', 24, { ...nonroot, ...V2 }],
  ['nonroot', 0, nonroot],
  ['anyuid', 0, { ...anyIds, priority: 10 }],
  ['hostnetwork-v2', 24, { ...hostnetwork, ...V2 }],
  ['hostnetwork', 0, hostnetwork],
  ['hostmount-anyuid', 0, hostmount],
  ['hostmount-anyuid-v2', 31, { ...hostmount, seLinuxContext: ANY }],
  ['hostaccess', 0, { ...restricted, ...hostAccess, volumes: [...VOLUMES, 'hostPath'] }],
  [
    'privileged',
    0,
    {
      ...anyIds,
      ...hostAccess,
      allowPrivilegedContainer: true,
      seLinuxContext: ANY,
      allowedCapabilities: ['*'],
      allowedUnsafeSysctls: ['*'],
      seccompProfiles: ['*'],
      volumes: ['*'],
    },
  ],
];

export function stockConstraints(minor: number): Map<string, Constraints> {
  const stock = new Map<string, Constraints>();
  for (const [name, since, constraints] of STOCK) if (since <= minor) stock.set(name, constraints);
  // Until `restricted-v2`, this was the one for everyone.
  if (!stock.has('restricted-v2')) stock.set('restricted', { ...restricted, groups: EVERYONE });
  return stock;
}
