import { groupBy, valueAt } from '../../model/collections';
import { describe, type FieldPath, groupOf, isFromCluster, type KubeObject } from '../../model/object';
import type { ObjectIndex } from '../../model/object-index';
import { CLUSTER_ROLE } from '../../model/rbac';
import { hookOf, isAppliedServerSide } from '../../model/sync-options';
import { isApplied } from '../../model/sync-order';
import type { Workload } from '../../model/workload';
import { AUTOSCALERS, objectReferencesOf } from '../../references/of-objects';
import { applicationsAimingAt, hasOption, ignores, selfHeals } from '../application';
import { appliedWorkloadsOf } from '../derived';
import type { BuiltInRule } from '../rule';

/** A field that will not be in the cluster as it is in Git. */
interface Drift {
  readonly object: KubeObject;
  readonly field: FieldPath;
  /** The field managers that change it. */
  readonly managers: readonly string[];
  readonly cause: string;
  readonly remedy: string;
  /** The API server refuses it under server-side apply, whatever is ignored. */
  readonly failsServerSide?: boolean;
}

function ignoring(object: KubeObject, field: FieldPath): string {
  return `Or add { group: '${groupOf(object)}', kind: '${object.kind}', jsonPointers: ['/${field.join('/')}'] } to ignoreDifferences.`;
}

function* autoscaledReplicas(index: ObjectIndex): Iterable<Drift> {
  const field = ['spec', 'replicas'];
  for (const autoscaler of AUTOSCALERS.flatMap((kind) => index.ofKind(kind))) {
    const [target] = objectReferencesOf(autoscaler);
    const [object] = target ? index.named(target.groupKind, target.name, target.namespace) : [];
    const replicas = valueAt(object, field);
    if (!object || !index.isSent(object) || typeof replicas !== 'number') continue;
    const bound = (name: string): unknown => valueAt(autoscaler, ['spec', name]);
    const isPinned = replicas === (bound('minReplicas') ?? 1) && replicas === bound('maxReplicas');
    // A HorizontalPodAutoscaler leaves alone what is scaled to zero.
    if (isPinned || (replicas === 0 && autoscaler.kind === 'HorizontalPodAutoscaler')) continue;
    yield {
      object,
      field,
      managers: ['kube-controller-manager', 'keda'],
      cause: `It sets replicas to ${replicas}, and ${describe(autoscaler)} changes that`,
      remedy: `Leave replicas out. ${ignoring(object, field)}`,
    };
  }
}

function* aggregatedRules(index: ObjectIndex): Iterable<Drift> {
  for (const object of index.all(CLUSTER_ROLE)) {
    if (!object.aggregationRule || !object.rules || !index.isSent(object)) continue;
    yield {
      object,
      field: ['rules'],
      managers: ['clusterrole-aggregation-controller', 'kube-controller-manager'],
      cause: 'It has both aggregationRule and rules, and the cluster overwrites the rules',
      remedy: `Leave rules out, also if it is empty. ${ignoring(object, ['rules'])}`,
    };
  }
}

function* repeatedVariables({ object, pod, templatePath }: Workload): Iterable<Drift> {
  for (const list of ['initContainers', 'containers'] as const) {
    for (const [position, { name: container, env }] of pod[list]?.entries() ?? []) {
      if (!env || new Set(env.map(({ name }) => name)).size === env.length) continue;
      for (const [name, entries] of groupBy(env.entries(), ([, variable]) => variable.name)) {
        const [, second] = entries;
        if (!second) continue;
        yield {
          object,
          field: [...templatePath, 'spec', list, position, 'env', second[0]],
          managers: [],
          cause: `Container ${container} sets variable ${name} more than once, and an update merges variables by name`,
          remedy: 'Set it once. The last value is the one in effect.',
          failsServerSide: true,
        };
      }
    }
  }
}

export const syncLoop: BuiltInRule = {
  id: 'sync-loop',
  remedy: 'Leave the field out, or list it in ignoreDifferences.',
  *check(context) {
    const { index } = context;
    const drifts = [...autoscaledReplicas(index), ...aggregatedRules(index)];
    for (const workload of appliedWorkloadsOf(context)) drifts.push(...repeatedVariables(workload));
    for (const { object, field, managers, cause, remedy, failsServerSide } of drifts) {
      const origin = context.originOf(object);
      const own = origin && context.applicationOf(origin);
      const applications = own ? [own] : applicationsAimingAt(object, index);
      const finding = { object, field, remedy };
      if (failsServerSide && isAppliedServerSide(object, own && hasOption(own, 'ServerSideApply=true'))) {
        yield { ...finding, severity: 'error', message: `${cause}. Server-side apply refuses it.` };
        continue;
      }
      // Hooks are no part of the sync status.
      if (!isApplied(object) || hookOf(object) !== undefined || isFromCluster(object)) continue;
      if (applications.some((application) => ignores(application, object, field, managers))) continue;
      const loops = own !== undefined && selfHeals(own);
      const outcome = loops ? 'Self-heal will sync it again and again' : 'Argo CD will keep finding it OutOfSync';
      yield { ...finding, severity: loops ? 'error' : 'warning', message: `${cause}. ${outcome}.` };
    }
  },
};
