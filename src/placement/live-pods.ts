import { groupBy } from '../model/collections';
import { type KubeObject, namespaceOf } from '../model/object';
import { isLastingPod, isLivePod, ownerFinder, topOwnerOf } from '../model/running-pods';
import { type Workload, workloadKey } from '../model/workload';

/** The Pods that a dump or an inventory shows, by whose they are. */
export interface LivePods {
  /** Those among the objects, by their workload. A Pod with no such controller is its own workload. */
  readonly owned: ReadonlyMap<Workload | undefined, readonly KubeObject[]>;
  /** Those among the objects whose workload is not. */
  readonly unowned: readonly KubeObject[];
  /** Those that only the inventory knows of. Its pods of the input's workloads are left out, as those are placed afresh. */
  readonly others: readonly KubeObject[];
}

export function livePodsOf(
  objects: readonly KubeObject[],
  evidence: readonly KubeObject[],
  workloads: readonly Workload[],
): LivePods {
  const [given, known] = [objects.filter(isLivePod), evidence.filter(isLastingPod)];
  if (given.length + known.length === 0) return { owned: new Map(), unowned: [], others: [] };
  const ownerOf = ownerFinder(workloads);
  const owned = groupBy(given, ownerOf);
  const keyOf = (pod: KubeObject): string => workloadKey(namespaceOf(pod), topOwnerOf(pod));
  const seen = new Set(given.map(keyOf));
  return {
    owned,
    unowned: owned.get(undefined) ?? [],
    others: known.filter((pod) => !ownerOf(pod) && !seen.has(keyOf(pod))),
  };
}
