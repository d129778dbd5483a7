/**
 * Runs what scripts/build-validators.ts has compiled. Ajv checks each field's value, and this picks the fields. A
 * definition has many fields and an object few, so that is much quicker than one function that looks for them all.
 */
import type { ErrorObject, ValidateFunction } from 'ajv';
import { isRecord, remember } from '../../model/collections';

interface CompiledField {
  /** The index of its source. Fields of one type share it. */
  readonly source: number;
  /** Any value with this `typeof` is valid. */
  readonly anyOfType: string | null;
  /** What a map in this field must meet. */
  readonly definition: string | null;
}

export interface CompiledDefinition {
  readonly required: readonly string[];
  readonly fields: Readonly<Record<string, CompiledField>>;
  readonly open?: boolean;
}

interface LoadedDefinition {
  readonly required: readonly string[];
  readonly fields: ReadonlyMap<string, CompiledField>;
  readonly open?: boolean;
}

const { definitions, sources } = require('#validators') as {
  definitions: Readonly<Record<string, CompiledDefinition>>;
  sources: readonly string[];
};
const loaded = new Map<string, LoadedDefinition>();
const validators = new Array<ValidateFunction | undefined>(sources.length);

function load(name: string): LoadedDefinition {
  const { required, fields, open } = definitions[name] as CompiledDefinition;
  return remember(loaded, name, () => ({ required, fields: new Map(Object.entries(fields)), open }));
}

function compile(index: number): ValidateFunction {
  const module = {} as { exports: ValidateFunction };
  new Function('module', 'errorsIn', 'under', sources[index] as string)(module, errorsIn, under);
  validators[index] = module.exports;
  return module.exports;
}

/** `errors`, with those that were found in the value at `path`. */
function under(errors: ErrorObject[] | undefined, found: readonly ErrorObject[], path: string): ErrorObject[] {
  const all = errors ?? [];
  for (const error of found) all.push({ ...error, instancePath: path + error.instancePath });
  return all;
}

function errorOf(keyword: string, params: ErrorObject['params']): ErrorObject[] {
  return [{ keyword, params, instancePath: '', schemaPath: '' }];
}

function errorsOfValue(value: unknown, { source }: CompiledField): ErrorObject[] | undefined {
  const validate = validators[source] ?? compile(source);
  return validate(value) ? undefined : (validate.errors ?? []);
}

export function hasDefinition(name: string): boolean {
  return Object.hasOwn(definitions, name);
}

/** As Ajv reports them. Undefined if there are none. */
export function errorsIn(map: Readonly<Record<string, unknown>>, definition: string): ErrorObject[] | undefined {
  const { required, fields, open } = loaded.get(definition) ?? load(definition);
  let errors: ErrorObject[] | undefined;
  for (const key of required)
    if (map[key] === undefined) errors = under(errors, errorOf('required', { missingProperty: key }), '');
  for (const key in map) {
    const field = fields.get(key);
    const value = map[key];
    if (!field) {
      if (!open) errors = under(errors, errorOf('additionalProperties', { additionalProperty: key }), '');
    } else if (value !== undefined && typeof value !== field.anyOfType) {
      const found =
        field.definition && isRecord(value) ? errorsIn(value, field.definition) : errorsOfValue(value, field);
      if (found) errors = under(errors, found, `/${key}`);
    }
  }
  return errors;
}
