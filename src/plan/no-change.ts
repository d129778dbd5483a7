/** Differences in a manifest that make none in the cluster. */
import type { KubeObject } from '../model/object';
import { amountOf } from '../model/quantity';
import { builtInKindOf } from '../model/scope';
import { declaredDefault } from './crd';
import { defaultAt } from './defaults';
import type { FieldChange } from './diff';
import { isEqual, isMap } from './equal';
import { isSetByCluster } from './live';

/** The CRD of a custom resource, before and after, where the input has it. */
export type Definitions = readonly [before?: KubeObject, after?: KubeObject];

const QUANTITY = /\bresources\.(?:requests|limits)\.|^spec\.(?:hard|capacity|limits\.\w+)\.|\.emptyDir\.sizeLimit$/;

/** In a built-in kind, these say something by being there. */
const MEANS_SOMETHING_EMPTY = [
  // A volume's type.
  /\.volumes\.[^.]+$/,
  // An empty selector matches everything, and an absent one nothing.
  /(?:label|scope)Selector$|\.selector$/,
  /\.(?:from|to)\.(?:pod|namespace)Selector$|ffinity\..*\.namespaceSelector$/,
  /\.nodeAffinity\.required\w*$|^spec\.paramRef\b|^aggregationRule$/,
  // Parts of a CRD.
  /\.subresources\.|\.openAPIV3Schema\.(?:.*\.)?(?:default|not|items|additionalProperties|properties\.[^.]+)$/,
];

/** A custom kind may give any empty value a meaning, as in `selfSigned: {}`, but these are Kubernetes' own types. */
const MEANS_NOTHING_EMPTY =
  /(?:^|\.)(?:metadata|labels|annotations|finalizers|matchLabels|matchExpressions|resources|requests|limits|affinity|tolerations|topologySpreadConstraints|securityContext|imagePullSecrets|env|envFrom|volumes|volumeMounts)$|^spec$/;

function isEmptyAsUnset(path: string, value: object, object: KubeObject): boolean {
  if (!builtInKindOf(object)) return MEANS_NOTHING_EMPTY.test(path);
  if (Array.isArray(value)) return !path.endsWith('.default');
  // A Service's selector is a plain map.
  return (
    (object.kind === 'Service' && path === 'spec.selector') ||
    !MEANS_SOMETHING_EMPTY.some((pattern) => pattern.test(path))
  );
}

/** Whether the cluster holds the same either way: a default spelled out, `1000m` for `1`, `{}` for nothing. */
export function isNoChange(change: FieldChange, earlier: KubeObject, later: KubeObject, crds: Definitions): boolean {
  const { fields, parents, before, after, form } = change;
  if (form) return false;
  const path = fields.join('.');
  // The two are compared because they are one object.
  if (path === 'metadata.namespace') return true;
  if (before != null && after != null) {
    if (path.startsWith('metadata.annotations.'))
      return isSetByCluster(change, earlier) && isSetByCluster(change, later);
    return QUANTITY.test(path) && amountOf('cpu', String(before)) === amountOf('cpu', String(after));
  }
  const value = before ?? after;
  const [having, lacking] = before == null ? [later, earlier] : [earlier, later];
  if (isSetByCluster(change, having)) return true;
  // An empty item is still an item: as a NetworkPolicy's rule, it allows everything.
  if (!parents) return false;
  const side = before == null ? 0 : 1;
  const crd = crds[side] ?? crds[1 - side];
  const standard = builtInKindOf(lacking)
    ? defaultAt(path, parents[side], lacking)
    : crd && declaredDefault(crd, lacking, fields);
  // A map is asked about only once none of its fields has turned out to be a change.
  const isEmpty = isMap(value) || isEqual(value, []);
  if (crd && standard !== undefined) return isEqual(value, standard) || (isMap(value) && isEqual(standard, {}));
  return isEmpty ? isEmptyAsUnset(path, value as object, later) : isEqual(value, standard);
}
