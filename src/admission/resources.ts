/** A pod's resources, as LimitRanges and quotas count them. */
import type { Container, PodSpec, ResourceRequirements } from '../model/kubernetes.generated';
import type { KubeObject } from '../model/object';
import type { Workload } from '../model/workload';
import { Admission } from '../placement/admission';
import { requestsOf } from '../placement/demands';

export type Side = 'requests' | 'limits';

/** A limit with no request is also the request. */
export function quantitiesOf(
  resources: ResourceRequirements | undefined,
  side: Side,
): ResourceRequirements['limits'] & {} {
  return side === 'limits' ? (resources?.limits ?? {}) : { ...resources?.limits, ...resources?.requests };
}

/** Each LimitRange in turn fills in what is still missing. */
export function withDefaults({ kind, namespace, pod }: Workload, limitRanges: readonly KubeObject[]): PodSpec {
  return limitRanges.reduce((spec, range) => new Admission([range]).admit({ kind, namespace, pod: spec }), pod);
}

/** For the whole pod, without its overhead. Limits add up in the same way as requests. */
export function totalsOf(pod: PodSpec, side: Side): Map<string, number> {
  if (side === 'requests') return requestsOf(pod.overhead ? { ...pod, overhead: undefined } : pod);
  const limited = ({ name, restartPolicy, resources }: Container): Container => ({
    name,
    restartPolicy,
    resources: { requests: resources?.limits },
  });
  return requestsOf({
    containers: pod.containers.map(limited),
    initContainers: pod.initContainers?.map(limited),
    resources: pod.resources && { requests: pod.resources.limits },
  });
}
