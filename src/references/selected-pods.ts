import { groupBy, remember } from '../model/collections';
import { type KubeObject, type Labels, labelOf, namespaceOf, readLabels, specOf } from '../model/object';
import type { Workload } from '../model/workload';

export interface ServiceSpec {
  readonly type: string;
  readonly clusterIP: string;
  readonly selector: Labels;
  readonly ports: readonly { name?: string; port: number; protocol?: string; targetPort?: number | string }[];
}

/** Labels that controllers put on pods, and templates lack. */
const ADDED_LABEL =
  /^(?:(?:statefulset|apps|batch)\.kubernetes\.io\/.*|(?:rollouts-)?pod-template-hash|controller-revision-hash|controller-uid|job-name|deploymentconfig)$/;

/** What a Service demands of a pod template. Undefined if it has no use for pods. */
export function templateSelectorOf(service: KubeObject): [key: string, value: string][] | undefined {
  const { type, selector } = specOf<ServiceSpec>(service);
  const entries = Object.entries(readLabels(selector)).filter(([key]) => !ADDED_LABEL.test(key));
  return type !== 'ExternalName' && entries.length > 0 ? entries : undefined;
}

/** Finds the workloads behind Services, without trying each pair. */
export class SelectedPods {
  private readonly byNamespace: ReadonlyMap<string, readonly Workload[]>;
  private readonly byLabel = new Map<string, Map<string | undefined, Workload[]>>();

  constructor(workloads: readonly Workload[]) {
    this.byNamespace = groupBy(workloads, ({ namespace }) => namespace);
  }

  inNamespace(namespace: string): readonly Workload[] {
    return this.byNamespace.get(namespace) ?? [];
  }

  of(service: KubeObject): Workload[] {
    const namespace = namespaceOf(service);
    const selector = templateSelectorOf(service) ?? [];
    const [fewest = []] = selector
      .map(([key, value]) => this.withLabel(namespace, key).get(value) ?? [])
      .sort((left, right) => left.length - right.length);
    return fewest.filter(({ podLabels }) => selector.every(([key, value]) => labelOf(podLabels, key) === value));
  }

  private withLabel(namespace: string, key: string): Map<string | undefined, Workload[]> {
    return remember(this.byLabel, `${namespace} ${key}`, () =>
      groupBy(this.inNamespace(namespace), ({ podLabels }) => labelOf(podLabels, key)),
    );
  }
}
