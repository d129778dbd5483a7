import { claimTemplatesOf } from '../model/claims';
import type { PersistentVolumeClaimSpec, PodSpec } from '../model/kubernetes.generated';
import { type KubeObject, nameOf, specOf } from '../model/object';
import { podSpecOf } from '../model/running-pods';
import type { Workload } from '../model/workload';
import type { Claim, Claims } from './claims';
import type { ClusterNode } from './nodes';

/** The claims that a workload's pods mount. */
export interface PodVolumes {
  /** Those that every pod mounts. */
  readonly shared: readonly Claim[];
  /** By ordinal, those that one pod has for itself. Empty if no pod has any. */
  readonly perPod: readonly (readonly Claim[])[];
  readonly all: readonly Claim[];
  readonly doubt?: string;
  /** Why it is not known where a pod can go once its volume exists. */
  readonly topologyDoubt?: string;
}

interface StatefulSetSpec {
  readonly ordinals: { readonly start?: number };
}

const NO_VOLUMES: PodVolumes = { shared: [], perPod: [], all: [] };
const MAX_PODS_WITH_CLAIMS = 10_000;

export function firstOrdinalOf({ object }: Workload): number {
  return specOf<StatefulSetSpec>(object).ordinals?.start ?? 0;
}

export function firstUnusable(claims: readonly Claim[], node: ClusterNode): Claim | undefined {
  return claims.find(({ nodes }) => nodes && !nodes.has(node));
}

function withDoubts(shared: readonly Claim[], perPod: readonly (readonly Claim[])[]): PodVolumes {
  const all = [...shared, ...perPod.flat()];
  return {
    shared,
    all,
    perPod: perPod.some((claims) => claims.length > 0) ? perPod : [],
    doubt: all.find(({ doubt }) => doubt)?.doubt,
    topologyDoubt: all.find(({ topologyDoubt }) => topologyDoubt)?.topologyDoubt,
  };
}

function mountedBy(pod: PodSpec, { kind, namespace, name }: Workload, claims: Claims, except: string[] = []): Claim[] {
  return (pod.volumes ?? []).flatMap(({ name: volume, persistentVolumeClaim, ephemeral }) => {
    if (except.includes(volume)) return [];
    if (persistentVolumeClaim) return claims.named(namespace, persistentVolumeClaim.claimName);
    if (!ephemeral?.volumeClaimTemplate) return [];
    // Each pod gets a new volume, so only the limits of its class count.
    const claim = claims.named(namespace, `${volume} of ${kind} ${name}`, ephemeral.volumeClaimTemplate.spec);
    const doubt =
      claim.isImmediate && claim.topology ? `its ephemeral volume ${volume} may be made anywhere` : undefined;
    return { name: volume, nodes: claim.nodes, limit: claim.limit, doubt: claim.doubt ?? doubt };
  });
}

/** `claimsOf` is called only if there are claims, since most workloads have none. */
export function volumesOf(workload: Workload, claimsOf: () => Claims): PodVolumes {
  const { object, namespace, name, pod, replicas } = workload;
  const templates = claimTemplatesOf(object);
  if (templates.length === 0 && !pod.volumes?.some((volume) => volume.persistentVolumeClaim || volume.ephemeral))
    return NO_VOLUMES;
  if (templates.length > 0 && replicas > MAX_PODS_WITH_CLAIMS)
    return { ...NO_VOLUMES, doubt: `more than ${MAX_PODS_WITH_CLAIMS} of its pods have claims` };
  const claims = claimsOf();
  const perPod = Array.from({ length: templates.length > 0 ? replicas : 0 }, (_, index) =>
    templates.map((template) =>
      claims.named(
        namespace,
        `${nameOf(template)}-${name}-${firstOrdinalOf(workload) + index}`,
        specOf<PersistentVolumeClaimSpec>(template),
      ),
    ),
  );
  return withDoubts(mountedBy(pod, workload, claims, templates.map(nameOf)), perPod);
}

/** For a workload that is known only by its pods. */
export function volumesOfPods(workload: Workload, pods: readonly KubeObject[], claims: Claims): PodVolumes {
  const mounted = pods.map((pod) => mountedBy(podSpecOf(pod), workload, claims));
  const shared = (mounted[0] ?? []).filter((claim) => mounted.every((each) => each.includes(claim)));
  return withDoubts(
    shared,
    mounted.map((each) => each.filter((claim) => !shared.includes(claim))),
  );
}
