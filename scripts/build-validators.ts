/** Compiles the API server's schemas with Ajv ahead of time, so that a run pays only for the kinds that it meets. */
import { mkdirSync, writeFileSync } from 'node:fs';
import Ajv, { _, type KeywordCxt } from 'ajv';
import standalone from 'ajv/dist/standalone';
import { transformSync } from 'esbuild';
import type { Definition } from '../src/checks/schema/definitions';
import DEFINITIONS from '../src/checks/schema/definitions.generated.json';
import { CUSTOM_DEFINITIONS } from '../src/checks/schema/evidence';
import type { CompiledDefinition } from '../src/checks/schema/validators';
import { mapValues, remember } from '../src/model/collections';
import { QUANTITY } from '../src/model/quantity';

/** Listed as required, but the server accepts them absent: their zero value is valid, or they have a default. */
const OPTIONAL_IN_FACT: Readonly<Record<string, readonly string[]>> = {
  'apiextensions.v1.CustomResourceDefinitionVersion': ['served', 'storage'],
  'apps.v1.ControllerRevision': ['revision'],
  'batch.v1.PodFailurePolicy': ['rules'],
  'batch.v1.PodFailurePolicyOnPodConditionsPattern': ['status'],
  'core.v1.HTTPHeader': ['value'],
  'core.v1.ISCSIPersistentVolumeSource': ['lun'],
  'core.v1.ISCSIVolumeSource': ['lun'],
  'core.v1.LimitRangeSpec': ['limits'],
  'core.v1.PreferredSchedulingTerm': ['preference'],
  'core.v1.Sysctl': ['value'],
  'discovery.v1.EndpointSlice': ['endpoints'],
  'rbac.v1.RoleRef': ['apiGroup'],
  'resource.v1.DeviceClass': ['spec'],
  'scheduling.v1.PriorityClass': ['value'],
  'storage.v1.CSIDriver': ['spec'],
  'storage.v1.CSINodeSpec': ['drivers'],
  'storage.v1.TokenRequest': ['audience'],
};

const SCALARS: Readonly<Record<string, { type: string[]; pattern?: string }>> = {
  'api.resource.Quantity': { type: ['string', 'number'], pattern: QUANTITY.source },
  'util.intstr.IntOrString': { type: ['string', 'integer'] },
  'pkg.runtime.RawExtension': { type: ['object', 'array', 'string', 'number', 'boolean'] },
};

const ALL: Readonly<Record<string, Definition>> = { ...DEFINITIONS, ...CUSTOM_DEFINITIONS };

/** Go reads null as "not set", so it is allowed wherever absence is. */
function jsonSchemaOf(definition: Definition, nullable: boolean): object {
  const typed = (...types: string[]): object => ({ type: nullable ? [...types, 'null'] : types });
  const { $ref, type, format, items, properties, additionalProperties } = definition;
  if ($ref) {
    const [scalar, target = {}] = [SCALARS[$ref], ALL[$ref]];
    if (scalar) return { ...scalar, ...typed(...scalar.type) };
    return target.properties ? { ...typed('object'), definition: $ref } : jsonSchemaOf(target, nullable);
  }
  if (!type) return {};
  return {
    ...typed(type),
    ...(format === 'int32' && { minimum: -(2 ** 31), maximum: 2 ** 31 - 1 }),
    ...(format === 'byte' && { pattern: '^[A-Za-z0-9+/\\r\\n]*(?:=[\\r\\n]*){0,2}$' }),
    ...(items && { items: jsonSchemaOf(items, !items.$ref && !items.properties) }),
    ...(additionalProperties && { additionalProperties: jsonSchemaOf(additionalProperties, true) }),
    // Only our own definitions have such maps without a name, and they are all open.
    ...(properties && { properties: mapValues(properties, (field) => jsonSchemaOf(field, true)) }),
  };
}

/** In place of `$ref`, which would compile all that a kind can hold. This loads a part when an object has it. */
function referToDefinition({ gen, data, schema, it }: KeywordCxt): void {
  const found = gen.const('found', _`errorsIn(${data}, ${schema})`);
  gen.if(found, () => {
    gen.assign(_`vErrors`, _`under(vErrors, ${found}, instancePath + ${it.errorPath})`);
    gen.assign(_`errors`, _`vErrors.length`);
  });
}

export function buildValidators(directory: string): void {
  const ajv = new Ajv({
    allErrors: true,
    messages: false,
    strictTypes: false,
    validateSchema: false,
    code: { source: true },
  });
  ajv.addKeyword({ keyword: 'definition', type: 'object', schemaType: 'string', code: referToDefinition });
  const sources: string[] = [];
  const indexes = new Map<string, number>();
  const compile = (schema: object): number =>
    remember(indexes, JSON.stringify(schema), () => {
      // A place in our own schema tells users nothing.
      const code = standalone(ajv, ajv.compile(schema)).replace(/schemaPath:"[^"]*"/g, 'schemaPath:""');
      return sources.push(transformSync(code, { minify: true }).code) - 1;
    });
  const compiled: Record<string, CompiledDefinition> = {};
  for (const [name, { properties, required: listed = [], open }] of Object.entries(ALL)) {
    if (!properties) continue;
    const required = listed.filter((field) => !OPTIONAL_IN_FACT[name]?.includes(field));
    const fields = mapValues(properties, (field, key) => ({
      source: compile(jsonSchemaOf(field, !required.includes(key))),
      anyOfType: (field.type === 'string' && field.format !== 'byte') || field.type === 'boolean' ? field.type : null,
      definition: field.$ref && !SCALARS[field.$ref] && ALL[field.$ref]?.properties ? field.$ref : null,
    }));
    compiled[name] = { required, fields, open };
  }
  mkdirSync(directory, { recursive: true });
  writeFileSync(`${directory}/validators.json`, JSON.stringify({ definitions: compiled, sources }));
  writeFileSync(`${directory}/definitions.json`, JSON.stringify(DEFINITIONS));
}
