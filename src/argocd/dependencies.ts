import { isOpenShiftKind, kindsServedBy } from '../model/api-versions';
import { isKind, type KubeObject, nameOf, namespaceOf } from '../model/object';
import { builtInKindOf, type Scopes } from '../model/scope';
import { isSkipped } from '../model/sync-options';

/** Whether a component's objects need a CRD or a namespace that it does not bring itself, and that the platform lacks. */
export function dependsOnOthers(
  objects: readonly KubeObject[],
  scopes: Scopes,
  createdNamespace: string | undefined,
): boolean {
  const ownKinds = kindsServedBy(objects);
  const ownNamespaces = [createdNamespace, ...objects.filter((object) => isKind(object, '', 'Namespace')).map(nameOf)];
  const needsCrd = (object: KubeObject): boolean =>
    !builtInKindOf(object) && !ownKinds.includes(`${object.apiVersion}/${object.kind}`) && !isOpenShiftKind(object);
  // An operator's namespace may be called `openshift-*` too, so of the platform's only Kubernetes' own are certain.
  const needsNamespace = (object: KubeObject): boolean =>
    scopes.isNamespaced(object) !== false &&
    !ownNamespaces.includes(namespaceOf(object)) &&
    !/^(?:default|kube-system)$/.test(namespaceOf(object));
  return objects.some((object) => !isSkipped(object) && (needsCrd(object) || needsNamespace(object)));
}
