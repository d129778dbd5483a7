/** The references of objects that run no pods. Several of these kinds have no schema here, so any shape may come. */
import { CLAIM } from '../model/claims';
import { isRecord, valueAt, valuesAt } from '../model/collections';
import { type FieldPath, groupKindOf, type KubeObject, namespaceOf } from '../model/object';
import type { ObjectIndex } from '../model/object-index';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from '../model/rbac';
import { SERVICE_ACCOUNT } from './of-pods';
import type { Reference } from './reference';

export const SERVICE = '/Service';
export const STORAGE_CLASS = 'storage.k8s.io/StorageClass';
export const AUTOSCALERS = ['autoscaling/HorizontalPodAutoscaler', 'keda.sh/ScaledObject'];

export interface BackendReference extends Reference {
  /** A name is that of a Service's port. A number is its `port` or, for a Route, its `targetPort`. */
  readonly port?: string | number;
}

const text = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

function recordsAt(object: KubeObject, ...paths: string[]): [Record<string, unknown>, FieldPath][] {
  return paths
    .flatMap((path) => valuesAt(object, path.split('.')))
    .filter((found): found is [Record<string, unknown>, FieldPath] => isRecord(found[0]));
}

function reference(
  from: KubeObject,
  field: FieldPath,
  groupKind: string,
  name: unknown,
  namespace?: string,
): Reference[] {
  return typeof name === 'string' && name ? [{ from, field, groupKind, name, namespace }] : [];
}

function backend(
  from: KubeObject,
  field: FieldPath,
  name: unknown,
  port: unknown,
  namespace?: unknown,
): BackendReference[] {
  return reference(from, field, SERVICE, name, text(namespace) ?? namespaceOf(from)).map((each) => ({
    ...each,
    port: typeof port === 'number' ? port : text(port),
  }));
}

function ofIngress(ingress: KubeObject): BackendReference[] {
  return recordsAt(ingress, 'spec.defaultBackend.service', 'spec.rules.*.http.paths.*.backend.service').flatMap(
    ([{ name, port }, field]) => {
      const wanted = valueAt(port, ['number']) || valueAt(port, ['name']);
      // To AWS's load balancer controller, the name is then that of an action.
      return wanted === 'use-annotation' ? [] : backend(ingress, field, name, wanted);
    },
  );
}

const isService = ({ kind, group }: Record<string, unknown>): boolean => (kind || 'Service') === 'Service' && !group;

function ofRoute(route: KubeObject): BackendReference[] {
  const port = valueAt(route, ['spec', 'port', 'targetPort']);
  return recordsAt(route, 'spec.to', 'spec.alternateBackends.*').flatMap(([target, field]) =>
    isService(target) && target.weight !== 0 ? backend(route, field, target.name, port) : [],
  );
}

function ofGatewayRoute(route: KubeObject): BackendReference[] {
  return recordsAt(route, 'spec.rules.*.backendRefs.*').flatMap(([target, field]) =>
    isService(target) && target.weight !== 0 ? backend(route, field, target.name, target.port, target.namespace) : [],
  );
}

function ofBinding(binding: KubeObject): Reference[] {
  const namespace = binding.kind === 'RoleBinding' ? namespaceOf(binding) : undefined;
  const roles = recordsAt(binding, 'roleRef').flatMap(([{ kind, name }, field]) =>
    kind === 'Role' ? reference(binding, field, ROLE, name, namespace) : reference(binding, field, CLUSTER_ROLE, name),
  );
  const accounts = recordsAt(binding, 'subjects.*').flatMap(([subject, field]) =>
    subject.kind === 'ServiceAccount'
      ? reference(binding, field, SERVICE_ACCOUNT, subject.name, text(subject.namespace) ?? namespace)
      : [],
  );
  return [...roles, ...accounts];
}

export function scaleTargetOf(autoscaler: KubeObject): Reference[] {
  return recordsAt(autoscaler, 'spec.scaleTargetRef').flatMap(([{ apiVersion, kind, name }, field]) => {
    const target = { apiVersion: text(apiVersion) ?? 'apps/v1', kind: text(kind) ?? 'Deployment' };
    return reference(autoscaler, field, groupKindOf(target), name, namespaceOf(autoscaler));
  });
}

function ofClaim(claim: KubeObject): Reference[] {
  const field = ['spec', 'storageClassName'];
  return reference(claim, field, STORAGE_CLASS, valueAt(claim, field));
}

const BY_KIND: readonly (readonly [groupKind: string, read: (object: KubeObject) => BackendReference[]])[] = [
  ['networking.k8s.io/Ingress', ofIngress],
  ['route.openshift.io/Route', ofRoute],
  ['gateway.networking.k8s.io/HTTPRoute', ofGatewayRoute],
  ['gateway.networking.k8s.io/GRPCRoute', ofGatewayRoute],
  [ROLE_BINDING, ofBinding],
  [CLUSTER_ROLE_BINDING, ofBinding],
  [CLAIM, ofClaim],
  ...AUTOSCALERS.map((groupKind) => [groupKind, scaleTargetOf] as const),
];

export function objectReferencesIn(index: ObjectIndex): BackendReference[] {
  return BY_KIND.flatMap(([groupKind, read]) => index.ofKind(groupKind).filter(index.isSent).flatMap(read));
}
