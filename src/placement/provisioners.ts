/** Which nodes can use a volume once its provisioner has made it. */
import { valueAt } from '../model/collections';
import { VOLUME_TOPOLOGY } from '../model/keys';
import type { NodeSelector } from '../model/kubernetes.generated';
import { annotationOf, type KubeObject } from '../model/object';

const TOPOLOGIES = ['node', 'zone', 'none'] as const;
export type VolumeTopology = (typeof TOPOLOGIES)[number];

const ZONAL_DISKS = [
  /^ebs\.csi\.(?:aws|eks\.amazonaws)\.com$/,
  /^kubernetes\.io\/(?:aws-ebs|gce-pd|azure-disk|cinder|vsphere-volume)$/,
  /^(?:pd\.csi\.storage\.gke\.io|disk\.csi\.azure\.com|cinder\.csi\.openstack\.org|csi\.vsphere\.vmware\.com)$/,
  /^(?:vpc\.block\.csi\.ibm\.io|diskplugin\.csi\.alibabacloud\.com|blockvolume\.csi\.oraclecloud\.com)$/,
];
const LOCAL_DISKS = [
  /^topolvm\.(?:io|cybozu\.com)$/,
  /^(?:rancher\.io\/local-path|openebs\.io\/local|(?:local|zfs)\.csi\.openebs\.io|directpv-min-io)$/,
  /^(?:kubevirt\.io[./]hostpath-provisioner|hostpath\.csi\.k8s\.io|microk8s\.io\/hostpath)$/,
];
const NETWORK_DISKS = [/(?:^|\.)(?:rbd|cephfs)\.csi\.ceph\.com$/, /^driver\.longhorn\.io$/];
const FILE_SHARES = [
  /(?:^|[./-])nfs(?:$|[./-])/,
  /^(?:efs\.csi\.aws\.com|file\.csi\.azure\.com|kubernetes\.io\/azure-file|filestore\.csi\.storage\.gke\.io)$/,
  /^(?:smb\.csi\.k8s\.io|manila\.csi\.openstack\.org)$/,
];

/** The parameters of a class that can change its volumes' topology. */
export const TOPOLOGY_PARAMETERS =
  /^(?:sku(?:name)?|storageAccountType|replication-type|type|topologyConstrainedPools)$/i;

const isAmong = (names: readonly RegExp[], driver: string): boolean => names.some((name) => name.test(driver));

/** Whether its volumes are mounted with no step that attaches them to one node. */
export function skipsAttaching(driver: string): boolean {
  return isAmong([...FILE_SHARES, ...LOCAL_DISKS], driver);
}

export function nodeAffinityOf(volume: KubeObject): NodeSelector | undefined {
  return valueAt(volume, ['spec', 'nodeAffinity', 'required']) as NodeSelector | undefined;
}

function topologyOfVolume(volume: KubeObject): VolumeTopology | undefined {
  const terms = nodeAffinityOf(volume)?.nodeSelectorTerms;
  if (!terms) return 'none';
  const keys = terms.flatMap(({ matchExpressions }) => matchExpressions?.map(({ key }) => key) ?? []);
  if (keys.some((key) => /(?:hostname|node|nodename)$/.test(key))) return 'node';
  return terms.length === 1 && keys.some((key) => key.endsWith('zone')) ? 'zone' : undefined;
}

/** Undefined if nothing tells. `example` is a volume that the class has provisioned. */
export function topologyOfClass(storageClass: KubeObject, example: KubeObject | undefined): VolumeTopology | undefined {
  const declared = TOPOLOGIES.find((each) => each === annotationOf(storageClass, VOLUME_TOPOLOGY));
  if (declared) return declared;
  const driver = String(storageClass.provisioner);
  const parameters = JSON.stringify(storageClass.parameters ?? {});
  // Azure's zone-redundant disks serve every zone, and Google's regional ones two.
  if (parameters.includes('_ZRS"')) return 'none';
  if (/"(?:regional-pd|hyperdisk-balanced-high-availability)"/.test(parameters)) return undefined;
  if (isAmong(ZONAL_DISKS, driver) || parameters.includes('"topologyConstrainedPools"')) return 'zone';
  if (isAmong(LOCAL_DISKS, driver)) return 'node';
  if (isAmong([...NETWORK_DISKS, ...FILE_SHARES], driver)) return 'none';
  return example && topologyOfVolume(example);
}
