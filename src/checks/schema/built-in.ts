import { groupKindOf, type KubeObject } from '../../model/object';
import { BUILT_IN_KINDS, builtInKindOf } from '../../model/scope';
import { problemsOf, type SchemaProblem } from './errors';
import { errorsIn, hasDefinition } from './validators';

export type { SchemaProblem };

const NONE: readonly SchemaProblem[] = [];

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
  const definition = definitionOf(object) ?? groupKindOf(object);
  const errors = errorsIn(object, hasDefinition(definition) ? definition : '*');
  return errors ? problemsOf(object, errors) : NONE;
}
