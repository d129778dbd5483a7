/// <reference path="./validators.d.ts" />
import { validatorFor } from '#validators';
import { groupKindOf, type KubeObject } from '../../model/object';
import { BUILT_IN_KINDS, builtInKindOf } from '../../model/scope';
import { problemsOf, type SchemaProblem } from './errors';

export type { SchemaProblem };

const NONE: readonly SchemaProblem[] = [];

/** Versions that the API server has stopped serving, with the minor that dropped them and their successor. */
export const REMOVED_VERSIONS: ReadonlyMap<string, readonly [minor: number, successor: string]> = new Map([
  ['extensions/v1beta1', [22, 'apps/v1 or networking.k8s.io/v1']],
  ['apps/v1beta1', [16, 'apps/v1']],
  ['apps/v1beta2', [16, 'apps/v1']],
  ['apiextensions.k8s.io/v1beta1', [22, 'apiextensions.k8s.io/v1']],
  ['apiregistration.k8s.io/v1beta1', [22, 'apiregistration.k8s.io/v1']],
  ['rbac.authorization.k8s.io/v1beta1', [22, 'rbac.authorization.k8s.io/v1']],
  ['scheduling.k8s.io/v1beta1', [22, 'scheduling.k8s.io/v1']],
  ['batch/v1beta1', [25, 'batch/v1']],
  ['policy/v1beta1', [25, 'policy/v1']],
  ['autoscaling/v2beta1', [25, 'autoscaling/v2']],
  ['autoscaling/v2beta2', [26, 'autoscaling/v2']],
  ['networking.k8s.io/v1beta1 Ingress', [22, 'networking.k8s.io/v1']],
  ['storage.k8s.io/v1beta1 CSIDriver', [22, 'storage.k8s.io/v1']],
  ['storage.k8s.io/v1beta1 StorageClass', [22, 'storage.k8s.io/v1']],
  ['admissionregistration.k8s.io/v1beta1 MutatingWebhookConfiguration', [22, 'admissionregistration.k8s.io/v1']],
  ['admissionregistration.k8s.io/v1beta1 ValidatingWebhookConfiguration', [22, 'admissionregistration.k8s.io/v1']],
]);

/** Kinds that rules read in any version, so that each version needs the shape of the current one. */
const READ_IN_ANY_VERSION = new Map(
  BUILT_IN_KINDS.filter(({ apiVersion }) => /^(?:(?:apps|batch|policy|node\.k8s\.io)\/)?v1$/.test(apiVersion)).map(
    (known) => [groupKindOf(known), known.definition],
  ),
);

export function definitionOf(object: KubeObject): string | undefined {
  return builtInKindOf(object)?.definition ?? READ_IN_ANY_VERSION.get(groupKindOf(object));
}

/** What the API server's schemas say against an object. Of a custom resource they know little more than the metadata. */
export function schemaProblemsOf(object: KubeObject): readonly SchemaProblem[] {
  for (const field of ['apiVersion', 'kind']) {
    if (typeof object[field] !== 'string' || object[field] === '') return [{ path: [field], message: 'is required' }];
  }
  const validate = validatorFor(definitionOf(object) ?? groupKindOf(object)) ?? validatorFor('*');
  return !validate || validate(object) ? NONE : problemsOf(object, validate.errors);
}
