import { compareText, groupBy, remember, valueAt } from '../model/collections';
import { VOLUME_TOPOLOGY, ZONE } from '../model/keys';
import type { NodeSelector, PersistentVolumeClaimSpec } from '../model/kubernetes.generated';
import { annotationOf, type KubeObject, nameOf, namespaceOf, readLabels, specOf } from '../model/object';
import { amountOf } from '../model/quantity';
import { selectorMatches, unmetTerms } from './match';
import { type ClusterNode, type Domains, EACH_NODE, type Nodes } from './nodes';
import { nodeAffinityOf, skipsAttaching, topologyOfClass } from './provisioners';

/** What a PersistentVolumeClaim asks of the node of a pod that mounts it. */
export interface Claim {
  readonly name: string;
  /** The nodes that can use it, if not all can. Claims with the same limit share one set. */
  readonly nodes?: ReadonlySet<ClusterNode>;
  /** Why the other nodes cannot. */
  readonly limit?: string;
  /** Set if its volume is yet to be made, and will then serve only one of these domains. */
  readonly topology?: Domains;
  /** The provisioner picks the domain, without waiting for a pod. */
  readonly isImmediate?: boolean;
  /** ReadWriteOncePod. */
  readonly isForOnePod?: boolean;
  /** It is attached to one node at a time, which the scheduler does not take into account. */
  readonly attachesOnce?: boolean;
  /** Why it is not known where the first pod can go. */
  readonly doubt?: string;
  /** Why it is not known where a later pod can go. */
  readonly topologyDoubt?: string;
}

interface VolumeSpec extends Pick<PersistentVolumeClaimSpec, 'accessModes' | 'storageClassName' | 'volumeMode'> {
  readonly capacity: { readonly storage: string };
  readonly claimRef: { readonly namespace?: string; readonly name?: string };
  readonly csi: { readonly driver: string };
}

type TopologyTerms = readonly { matchLabelExpressions?: readonly { key: string; values: readonly string[] }[] }[];

export const VOLUME_KINDS = ['PersistentVolumeClaim', 'PersistentVolume', 'StorageClass', 'CSIDriver'];
const DEFAULT_CLASS = ['storageclass.kubernetes.io', 'storageclass.beta.kubernetes.io'].map(
  (prefix) => `${prefix}/is-default-class`,
);
/** The kinds of volume that are mounted with no step that attaches them. */
export const MOUNTED_SOURCES = ['local', 'hostPath', 'nfs', 'cephfs', 'azureFile'];
const NO_PROVISIONER = 'kubernetes.io/no-provisioner';

export function isDefaultClass(storageClass: KubeObject): boolean {
  return DEFAULT_CLASS.some((key) => annotationOf(storageClass, key) === 'true');
}

const sharesNodes = (modes: readonly string[] | undefined): boolean =>
  modes?.some((mode) => /Many$/.test(mode)) ?? false;

function canBind(claim: PersistentVolumeClaimSpec, volume: KubeObject): boolean {
  const { accessModes, capacity, volumeMode, claimRef } = specOf<VolumeSpec>(volume);
  return (
    !claimRef &&
    (volumeMode ?? 'Filesystem') === (claim.volumeMode ?? 'Filesystem') &&
    (claim.accessModes ?? []).every((mode) => accessModes?.includes(mode)) &&
    amountOf('storage', capacity?.storage ?? 0) >= amountOf('storage', claim.resources?.requests?.storage ?? 0) &&
    (!claim.selector || selectorMatches(claim.selector, readLabels(volume.metadata?.labels)))
  );
}

/** Older volumes name their zones in a label. */
function selectorOf(volume: KubeObject): NodeSelector | undefined {
  const values = volume.metadata?.labels?.[ZONE]?.split('__');
  return (
    nodeAffinityOf(volume) ??
    (values && { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: 'In', values }] }] })
  );
}

/** A cluster's claims, with the volumes and classes behind them. */
export class Claims {
  /** An object of the input comes before the inventory's copy. */
  private readonly objects: Map<string, readonly KubeObject[]>;
  private readonly volumesByClass: Map<string, readonly KubeObject[]>;
  private readonly reserved: Map<string, readonly KubeObject[]>;
  private readonly defaultClass: string | undefined;
  private readonly resolved = new Map<string, Claim>();
  private readonly nodeSets = new Map<string, ReadonlySet<ClusterNode>>();
  /** The volumes that no claim names, and that an earlier claim may have taken. */
  private readonly taken = new Set<KubeObject>();

  constructor(
    all: readonly KubeObject[],
    private readonly nodes: Nodes,
  ) {
    const objects = all.filter(({ kind }) => VOLUME_KINDS.includes(kind));
    const scopeOf = (object: KubeObject): string => (object.kind.endsWith('Claim') ? namespaceOf(object) : object.kind);
    this.objects = groupBy(objects, (object) => `${scopeOf(object)}/${nameOf(object)}`);
    const volumes = objects.filter(({ kind }) => kind === 'PersistentVolume');
    this.volumesByClass = groupBy(volumes, (volume) => specOf<VolumeSpec>(volume).storageClassName ?? '');
    this.reserved = groupBy(volumes, (volume) => {
      const { claimRef } = specOf<VolumeSpec>(volume);
      const isReleased = valueAt(volume, ['status', 'phase']) === 'Released';
      return isReleased ? '' : `${claimRef?.namespace}/${claimRef?.name}`;
    });
    // Of several defaults the newest counts, and one with no date is yet to be made.
    const createdAt = ({ metadata }: KubeObject): string => String(metadata?.creationTimestamp ?? 'later');
    const [newest] = objects
      .filter(isDefaultClass)
      .sort((left, right) => compareText(createdAt(right), createdAt(left)));
    this.defaultClass = newest && nameOf(newest);
  }

  /** `template` is what a controller makes the claim from, if it does not exist yet. */
  named(namespace: string, name: string, template?: PersistentVolumeClaimSpec): Claim {
    const key = `${namespace}/${name}`;
    return remember(this.resolved, key, () => {
      const copies = (this.objects.get(key) ?? []).map((copy) => specOf<PersistentVolumeClaimSpec>(copy));
      const spec = copies.find(({ volumeName }) => volumeName) ?? copies[0] ?? template;
      const volume = spec?.volumeName ? this.find('PersistentVolume', spec.volumeName) : this.reserved.get(key)?.[0];
      const access = { name, isForOnePod: spec?.accessModes?.includes('ReadWriteOncePod') };
      if (volume) return { ...access, ...this.boundTo(volume, name) };
      if (!spec) return { name, doubt: `PersistentVolumeClaim ${name} is not in the input` };
      if (spec.volumeName) return { ...access, doubt: `PersistentVolume ${spec.volumeName} is not in the input` };
      return { ...access, ...this.unbound(spec, name) };
    });
  }

  private find(kind: string, name: string): KubeObject | undefined {
    return this.objects.get(`${kind}/${name}`)?.[0];
  }

  private attaches(driver: string): boolean {
    const required = valueAt(this.find('CSIDriver', driver), ['spec', 'attachRequired']);
    return required === undefined ? !skipsAttaching(driver) : required === true;
  }

  private nodesOf(selector: NodeSelector | undefined): ReadonlySet<ClusterNode> | undefined {
    const matching = (): Set<ClusterNode> =>
      new Set(this.nodes.all.filter((node) => !unmetTerms(selector as NodeSelector, node)));
    return selector && remember(this.nodeSets, JSON.stringify(selector), matching);
  }

  private boundTo(volume: KubeObject, name: string): Partial<Claim> {
    const spec = specOf<VolumeSpec>(volume);
    const isMounted = MOUNTED_SOURCES.some((source) => valueAt(spec, [source]));
    return {
      nodes: this.nodesOf(selectorOf(volume)),
      limit: `the volume of claim ${name} is on another node or in another zone`,
      attachesOnce: !sharesNodes(spec.accessModes) && !isMounted && this.attaches(spec.csi?.driver ?? ''),
    };
  }

  private unbound(spec: PersistentVolumeClaimSpec, name: string): Partial<Claim> {
    const className = spec.storageClassName ?? this.defaultClass;
    const storageClass = this.find('StorageClass', className ?? '');
    const volumes = this.volumesByClass.get(className ?? '') ?? [];
    const free = volumes.filter((volume) => canBind(spec, volume));
    if (free.length > 0) return this.boundToOneOf(free, name);
    const attachesOnce = !sharesNodes(spec.accessModes) && this.attaches(String(storageClass?.provisioner));
    if (className === undefined)
      return { attachesOnce, doubt: `claim ${name} needs the default StorageClass, which is not in the input` };
    if (className === '' || storageClass?.provisioner === NO_PROVISIONER)
      return { doubt: `claim ${name} needs a free PersistentVolume, and none in the input suits it` };
    if (!storageClass) return { attachesOnce, doubt: `StorageClass ${className} is not in the input` };

    const nodeSelectorTerms = (storageClass.allowedTopologies as TopologyTerms | undefined)?.map((term) => ({
      matchExpressions: term.matchLabelExpressions?.map((each) => ({ ...each, operator: 'In' })),
    }));
    const allowed = {
      nodes: this.nodesOf(nodeSelectorTerms?.length ? { nodeSelectorTerms } : undefined),
      limit: `the allowedTopologies of StorageClass ${className} leave the node out`,
      isImmediate: storageClass.volumeBindingMode !== 'WaitForFirstConsumer',
    };
    const topology = topologyOfClass(storageClass, volumes[0]) ?? (sharesNodes(spec.accessModes) ? 'none' : undefined);
    if (topology === undefined) {
      const doubt = `it is not known which nodes can use a volume of StorageClass ${className}, which the annotation ${VOLUME_TOPOLOGY} (node, zone or none) would tell`;
      return { ...allowed, attachesOnce, topologyDoubt: doubt, ...(allowed.isImmediate && { doubt }) };
    }
    const domains = topology === 'none' ? undefined : this.nodes.domainsOf(topology === 'node' ? EACH_NODE : ZONE);
    const isMoot = domains?.idOf.every((id) => id === domains.idOf[0]);
    return { ...allowed, attachesOnce: attachesOnce && topology !== 'node', topology: isMoot ? undefined : domains };
  }

  /** It is known which volume a claim gets only if that makes no difference. */
  private boundToOneOf(free: readonly KubeObject[], name: string): Partial<Claim> {
    const volume = free.find((each) => !this.taken.has(each));
    const areAlike = new Set(free.map((each) => this.nodesOf(selectorOf(each)))).size === 1;
    if (!volume) return { doubt: `other claims may take every PersistentVolume that suits claim ${name}` };
    this.taken.add(volume);
    if (areAlike) return this.boundTo(volume, name);
    return { doubt: `it is not known which of ${free.length} free PersistentVolumes claim ${name} gets` };
  }
}
