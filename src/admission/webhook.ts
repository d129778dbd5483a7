/** A webhook that fails closed and covers its own server's pods: once they are down, none can be made. */
import { NAMESPACE_NAME } from '../model/keys';
import type { LabelSelector } from '../model/kubernetes.generated';
import { describe, type KubeObject, type Labels, readLabels } from '../model/object';
import type { ObjectIndex } from '../model/object-index';
import { builtInKindOf } from '../model/scope';
import { requirementsOf } from '../model/selector';
import type { Workload } from '../model/workload';
import { firstUnmet, selectorMatches } from '../placement/match';
import { SERVICE } from '../references/of-objects';
import { SelectedPods } from '../references/selected-pods';
import type { Refusal } from './refusal';

const WEBHOOK_KINDS = ['Mutating', 'Validating'].map(
  (type) => `admissionregistration.k8s.io/${type}WebhookConfiguration`,
);

interface Webhook {
  readonly name: string;
  readonly failurePolicy?: string;
  readonly clientConfig: { readonly service?: { readonly name: string; readonly namespace: string } };
  readonly rules?: readonly (Partial<Record<'apiGroups' | 'apiVersions' | 'operations' | 'resources', string[]>> & {
    readonly scope?: string;
  })[];
  readonly namespaceSelector?: LabelSelector;
  readonly objectSelector?: LabelSelector;
  readonly matchConditions?: readonly unknown[];
}

function interceptsPods({ rules }: Webhook): boolean {
  const has = (list: readonly string[] | undefined, ...wanted: string[]): boolean =>
    list?.some((item) => item === '*' || wanted.includes(item)) ?? false;
  return (rules ?? []).some(
    ({ apiGroups, apiVersions, operations, resources, scope }) =>
      has(apiGroups, '') &&
      has(apiVersions, 'v1') &&
      has(operations, 'CREATE') &&
      has(resources, 'pods', 'pods/*', '*/*') &&
      scope !== 'Cluster',
  );
}

function refusalOf(
  configuration: KubeObject,
  webhook: Webhook,
  namespace: string,
  labels: Labels | undefined,
): Refusal | undefined {
  const requirements = requirementsOf(webhook.namespaceSelector);
  // A namespace that is not in the input is taken not to have opted in.
  if (firstUnmet({ ...labels, [NAMESPACE_NAME]: namespace }, requirements)) return undefined;
  const mayHaveOptedOut = !labels && requirements.some(({ key }) => key !== NAMESPACE_NAME);
  const unless = webhook.matchConditions?.length
    ? ', unless its matchConditions leave them out'
    : mayHaveOptedOut && `, unless a label of namespace ${namespace} leaves them out`;
  return {
    certainty: unless ? 'undecided' : 'sure',
    reason: `they serve webhook ${webhook.name} of ${describe(configuration)}, which fails closed and must itself admit them${unless || ''}`,
    remedy: `Leave namespace ${namespace} out with the webhook's namespaceSelector, or set failurePolicy to Ignore.`,
  };
}

export function webhookRefusalsIn(index: ObjectIndex, workloads: readonly Workload[]): Map<Workload, Refusal> {
  const refusals = new Map<Workload, Refusal>();
  let pods: SelectedPods | undefined;
  for (const configuration of WEBHOOK_KINDS.flatMap((kind) => index.ofKind(kind)).filter(builtInKindOf)) {
    for (const webhook of (configuration.webhooks ?? []) as Webhook[]) {
      const { name, namespace } = webhook.clientConfig.service ?? {};
      if (!name || !namespace || webhook.failurePolicy === 'Ignore' || !interceptsPods(webhook)) continue;
      pods ??= new SelectedPods(workloads);
      const [service] = index.named(SERVICE, name, namespace);
      const servers = service ? pods.of(service) : [];
      // One server that needs no admission can start, and admit the others.
      if (!servers.every(({ podLabels }) => selectorMatches(webhook.objectSelector ?? {}, podLabels))) continue;
      const [home] = index.named('/Namespace', namespace);
      const refusal = refusalOf(configuration, webhook, namespace, home && readLabels(home.metadata?.labels));
      for (const server of servers)
        if (refusal && refusals.get(server)?.certainty !== 'sure') refusals.set(server, refusal);
    }
  }
  return refusals;
}
