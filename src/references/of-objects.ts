/** The references of objects that run no pods. Several of these kinds have no schema here, so any shape may come. */
import { CLAIM } from '../model/claims';
import { gather, isRecord, valueAt, valuesAt } from '../model/collections';
import { type FieldPath, groupKindOf, type KubeObject, namespaceOf } from '../model/object';
import type { ObjectIndex } from '../model/object-index';
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING } from '../model/rbac';
import { SERVICE_ACCOUNT } from './of-pods';
import type { Reference } from './reference';

export const SERVICE = '/Service';
export const STORAGE_CLASS = 'storage.k8s.io/StorageClass';
export const AUTOSCALERS = ['autoscaling/HorizontalPodAutoscaler', 'keda.sh/ScaledObject'];

type Note = (field: FieldPath, groupKind: string, name: unknown, namespace?: string, port?: unknown) => void;
type Reader = (object: KubeObject, note: Note) => void;

const text = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

/** Reads each map at one of these dotted paths. */
function eachAt(
  paths: string,
  read: (fields: Record<string, unknown>, field: FieldPath, object: KubeObject, note: Note) => void,
): Reader {
  const all = paths.split(' ').map((path) => path.split('.'));
  return (object, note) => {
    for (const steps of all)
      for (const [value, field] of valuesAt(object, steps)) if (isRecord(value)) read(value, field, object, note);
  };
}

const ofIngress = eachAt(
  'spec.defaultBackend.service spec.rules.*.http.paths.*.backend.service',
  ({ name, port }, field, ingress, note) => {
    const wanted = valueAt(port, ['number']) || valueAt(port, ['name']);
    // To AWS's load balancer controller, the name is then that of an action.
    if (wanted !== 'use-annotation') note(field, SERVICE, name, namespaceOf(ingress), wanted);
  },
);

const getsTraffic = ({ kind, group, weight }: Record<string, unknown>): boolean =>
  (kind || 'Service') === 'Service' && !group && weight !== 0;

const ofRoute = eachAt('spec.to spec.alternateBackends.*', (target, field, route, note) => {
  if (getsTraffic(target))
    note(field, SERVICE, target.name, namespaceOf(route), valueAt(route, ['spec', 'port', 'targetPort']));
});

const ofGatewayRoute = eachAt('spec.rules.*.backendRefs.*', (target, field, route, note) => {
  if (getsTraffic(target)) note(field, SERVICE, target.name, text(target.namespace) ?? namespaceOf(route), target.port);
});

const ofBinding = eachAt('roleRef subjects.*', ({ kind, name, namespace }, field, binding, note) => {
  if (kind === 'ClusterRole') note(field, CLUSTER_ROLE, name);
  else if (kind === 'Role') note(field, ROLE, name, namespaceOf(binding));
  else if (kind === 'ServiceAccount') note(field, SERVICE_ACCOUNT, name, text(namespace) ?? namespaceOf(binding));
});

const ofAutoscaler = eachAt('spec.scaleTargetRef', ({ apiVersion, kind, name }, field, autoscaler, note) => {
  const target = { apiVersion: text(apiVersion) ?? 'apps/v1', kind: text(kind) ?? 'Deployment' };
  note(field, groupKindOf(target), name, namespaceOf(autoscaler));
});

const ofClaim = eachAt('spec', ({ storageClassName }, field, _, note) =>
  note([...field, 'storageClassName'], STORAGE_CLASS, storageClassName),
);

const BY_KIND = new Map<string, Reader>([
  ['networking.k8s.io/Ingress', ofIngress],
  ['route.openshift.io/Route', ofRoute],
  ['gateway.networking.k8s.io/HTTPRoute', ofGatewayRoute],
  ['gateway.networking.k8s.io/GRPCRoute', ofGatewayRoute],
  [ROLE_BINDING, ofBinding],
  [CLUSTER_ROLE_BINDING, ofBinding],
  [CLAIM, ofClaim],
  ...AUTOSCALERS.map((groupKind) => [groupKind, ofAutoscaler] as const),
]);

export function objectReferencesOf(from: KubeObject): Reference[] {
  const found: Reference[] = [];
  BY_KIND.get(groupKindOf(from))?.(from, (field, groupKind, name, namespace, port) => {
    if (typeof name === 'string' && name)
      found.push({ from, field, groupKind, name, namespace, port: typeof port === 'number' ? port : text(port) });
  });
  return found;
}

export function objectReferencesIn(index: ObjectIndex): Reference[] {
  return gather(BY_KIND.keys(), (groupKind) =>
    gather(index.ofKind(groupKind).filter(index.isSent), objectReferencesOf),
  );
}
