import type { ErrorObject } from 'ajv';
import { isRecord, uniqueBy, valueAt } from '../../model/collections';
import type { FieldPath, KubeObject } from '../../model/object';
import type { Problem } from '../../model/problem';
import { quote } from '../../model/text';

export interface SchemaProblem extends Problem {
  /** The field is not in the schema. The rest of the object can still be read. */
  readonly unknownField?: true;
}

function pathOf(object: KubeObject, pointer: string): FieldPath {
  const path: (string | number)[] = [];
  for (const token of pointer.split('/').slice(1)) {
    path.push(Array.isArray(valueAt(object, path)) ? Number(token) : token.replaceAll('~1', '/').replaceAll('~0', '~'));
  }
  return path;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
};

function describeValue(object: KubeObject, value: unknown): string {
  if (value === undefined) return 'empty';
  if (Array.isArray(value) || isRecord(value)) return Array.isArray(value) ? 'a list' : 'a map';
  return object.kind === 'Secret' ? `a ${typeof value}` : quote(value);
}

function problemOf(object: KubeObject, { instancePath, keyword, params, message }: ErrorObject): SchemaProblem {
  const path = pathOf(object, instancePath);
  const value = valueAt(object, path);
  const mustBe = (expected: string): SchemaProblem => ({
    path,
    message: `is ${describeValue(object, value)}, but must be ${expected}`,
  });
  switch (keyword) {
    case 'additionalProperties':
      return { path: [...path, params.additionalProperty], message: 'is not a known field', unknownField: true };
    case 'required':
      return { path: [...path, params.missingProperty], message: 'is required' };
    case 'type': {
      const types = [params.type].flat().flatMap((type: string) => type.split(','));
      const needsQuotes = types.includes('string') && ['number', 'boolean'].includes(typeof value);
      return mustBe(
        types.flatMap((type) => TYPE_NAMES[type] ?? []).join(' or ') + (needsQuotes ? ': put it in quotes' : ''),
      );
    }
    case 'enum':
      return mustBe(`one of ${params.allowedValues.join(', ')}`);
    case 'pattern':
      if (params.pattern.includes('KMGTPE')) return mustBe('a quantity such as 500m, 2 or 128Mi');
      return mustBe(params.pattern.includes('A-Za-z0-9+/') ? 'base64' : `a match for ${params.pattern}`);
    default:
      if (params.comparison) return mustBe(`${params.comparison} ${params.limit}`);
      return { path, message: message ?? `breaks the schema's ${keyword}` };
  }
}

/** Ajv's errors in our words, one for each field. */
export function problemsOf(object: KubeObject, errors: readonly ErrorObject[] | null | undefined): SchemaProblem[] {
  const decisive = (errors ?? []).filter(({ schemaPath }) => !/\/(?:anyOf|oneOf)\/\d/.test(schemaPath));
  return uniqueBy(
    decisive.map((error) => problemOf(object, error)),
    ({ path }) => JSON.stringify(path),
  );
}
