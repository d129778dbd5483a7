import { groupBy, merged, remember, valueAt } from '../model/collections';
import { PROJECT_NODE_SELECTOR } from '../model/keys';
import type { Container, PodSpec, ResourceRequirements, Toleration } from '../model/kubernetes.generated';
import { annotationOf, type KubeObject, type Labels, nameOf, namespaceOf, readLabels, specOf } from '../model/object';
import type { Workload } from '../model/workload';

type Quantities = ResourceRequirements['requests'];

interface RuntimeClass {
  readonly scheduling?: Pick<PodSpec, 'nodeSelector' | 'tolerations'>;
  readonly overhead?: { readonly podFixed?: Quantities };
}

interface LimitRange {
  readonly limits: readonly {
    type: string;
    default?: Quantities;
    defaultRequest?: Quantities;
    max?: Quantities;
    min?: Quantities;
  }[];
}

const SYSTEM_PRIORITIES = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

const tolerate = (effect: string, conditions: readonly string[]): Toleration[] =>
  conditions.map((condition) => ({ key: `node.kubernetes.io/${condition}`, operator: 'Exists', effect }));

const OF_EVERY_POD = tolerate('NoExecute', ['not-ready', 'unreachable']);
const OF_DAEMON_PODS = tolerate('NoSchedule', ['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable']);
const OF_HOST_NETWORK_DAEMON_PODS = tolerate('NoSchedule', ['network-unavailable']);

/** What controllers and the API server add to a pod before the scheduler sees it, as far as the input tells. */
export class Admission {
  private readonly named = new Map<string, KubeObject>();
  private readonly limitRanges: Map<string, KubeObject[]>;
  private readonly defaultPriorityClass: string | undefined;

  constructor(objects: readonly KubeObject[]) {
    for (const object of objects) {
      if (!['Namespace', 'PriorityClass', 'RuntimeClass'].includes(object.kind)) continue;
      // The input comes before the inventory.
      const first = remember(this.named, `${object.kind}/${nameOf(object)}`, () => object);
      if (first.globalDefault === true) this.defaultPriorityClass ??= nameOf(object);
    }
    this.limitRanges = groupBy(
      objects.filter(({ kind }) => kind === 'LimitRange'),
      namespaceOf,
    );
  }

  /** Undefined when the Namespace is not in the input. */
  namespaceLabels(namespace: string): Labels | undefined {
    const object = this.named.get(`Namespace/${namespace}`);
    return object && readLabels(object.metadata?.labels);
  }

  /** NaN when the class is not in the input. */
  priorityOf(pod: PodSpec): { priority: number; preempts: boolean } {
    const name = pod.priorityClassName || this.defaultPriorityClass;
    const object = name ? this.named.get(`PriorityClass/${name}`) : undefined;
    const priority = pod.priority ?? (name ? (SYSTEM_PRIORITIES.get(name) ?? Number(object?.value)) : 0);
    return {
      priority,
      preempts: !Number.isNaN(priority) && (pod.preemptionPolicy ?? object?.preemptionPolicy) !== 'Never',
    };
  }

  runtimeClassOf({ runtimeClassName }: PodSpec): RuntimeClass | undefined {
    return this.named.get(`RuntimeClass/${runtimeClassName}`) as RuntimeClass | undefined;
  }

  admit({ kind, namespace, pod }: Pick<Workload, 'kind' | 'namespace' | 'pod'>): PodSpec {
    const runtimeClass = pod.runtimeClassName ? this.runtimeClassOf(pod) : undefined;
    const isDaemon = kind === 'DaemonSet';
    return merged(this.withDefaultResources(namespace, pod), {
      overhead: pod.overhead ?? runtimeClass?.overhead?.podFixed,
      nodeSelector: merged(
        merged(this.projectSelector(namespace), runtimeClass?.scheduling?.nodeSelector),
        pod.nodeSelector,
      ),
      tolerations: [
        ...(pod.tolerations ?? []),
        ...(runtimeClass?.scheduling?.tolerations ?? []),
        ...OF_EVERY_POD,
        ...(isDaemon ? OF_DAEMON_PODS : []),
        ...(isDaemon && pod.hostNetwork ? OF_HOST_NETWORK_DAEMON_PODS : []),
      ],
    });
  }

  private projectSelector(namespace: string): Labels | undefined {
    const object = this.named.get(`Namespace/${namespace}`);
    const selector = object && annotationOf(object, PROJECT_NODE_SELECTOR);
    return selector
      ? Object.fromEntries(selector.split(',').map((pair) => pair.split('=').map((part) => part.trim())))
      : undefined;
  }

  private withDefaultResources(namespace: string, pod: PodSpec): PodSpec {
    const range = this.limitRanges
      .get(namespace)
      ?.flatMap((object) => specOf<LimitRange>(object).limits ?? [])
      .find(({ type }) => type === 'Container');
    if (!range) return pod;
    const limits = { ...range.max, ...range.default };
    const fill = (container: Container): Container => {
      const own = (field: string): Quantities => valueAt(container, ['resources', field]) as Quantities;
      const requests = { ...range.min, ...limits, ...range.defaultRequest, ...own('limits'), ...own('requests') };
      return { ...container, resources: { limits: { ...limits, ...own('limits') }, requests } };
    };
    return { ...pod, containers: pod.containers.map(fill), initContainers: pod.initContainers?.map(fill) };
  }
}
