/** Compiles the API server's schemas with Ajv ahead of time, so that a run pays only for the kinds that it meets. */
import { mkdirSync, writeFileSync } from 'node:fs';
import Ajv, { _, type KeywordCxt } from 'ajv';
import standalone from 'ajv/dist/standalone';
import { transformSync } from 'esbuild';
import type { Definition } from '../src/checks/schema/definitions';
import DEFINITIONS from '../src/checks/schema/definitions.generated.json';
import { CUSTOM_DEFINITIONS } from '../src/checks/schema/evidence';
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
function jsonSchemaOf(definition: Definition, nullable: boolean, optional: readonly string[] = []): object {
  const typed = (...types: string[]): object => ({ type: nullable ? [...types, 'null'] : types });
  const { $ref, type, format, items, properties, additionalProperties, open } = definition;
  if ($ref) {
    const [scalar, target = {}] = [SCALARS[$ref], ALL[$ref]];
    if (scalar) return { ...scalar, ...typed(...scalar.type) };
    return target.properties ? { ...typed('object'), definition: $ref } : jsonSchemaOf(target, nullable);
  }
  if (!type) return {};
  const required = definition.required?.filter((field) => !optional.includes(field));
  const fields = Object.entries(properties ?? {}).map(([name, field]) => [
    name,
    jsonSchemaOf(field, !required?.includes(name)),
  ]);
  return {
    ...typed(type),
    ...(format === 'int32' && { minimum: -(2 ** 31), maximum: 2 ** 31 - 1 }),
    ...(format === 'byte' && { pattern: '^[A-Za-z0-9+/\\r\\n]*(?:=[\\r\\n]*){0,2}$' }),
    ...(items && { items: jsonSchemaOf(items, !items.$ref && !items.properties) }),
    ...(additionalProperties && { additionalProperties: jsonSchemaOf(additionalProperties, true) }),
    ...(properties && {
      properties: Object.fromEntries(fields),
      required,
      ...(!open && { additionalProperties: false }),
    }),
  };
}

/** In place of `$ref`, which would compile all that a kind can hold. This loads a part when an object has it. */
function referToDefinition({ gen, data, schema, it }: KeywordCxt): void {
  const validate = gen.const('part', _`(parts[${schema}] ??= validatorFor(${schema}))`);
  gen.if(_`!${validate}(${data})`, () => {
    gen.assign(_`vErrors`, _`under(vErrors, ${validate}.errors, instancePath + ${it.errorPath})`);
    gen.assign(_`errors`, _`vErrors.length`);
  });
}

const LOADER = `
const sources = require('./validators.json');
const loaded = new Map();
function validatorFor(name) {
  let validate = loaded.get(name);
  if (!validate && Object.hasOwn(sources, name)) {
    const module = {};
    new Function('module', 'validatorFor', 'parts', 'under', sources[name])(module, validatorFor, {}, under);
    loaded.set(name, (validate = module.exports));
  }
  return validate;
}
function under(errors, found, path) {
  errors ??= [];
  for (const error of found) errors.push({ ...error, instancePath: path + error.instancePath });
  return errors;
}
exports.validatorFor = validatorFor;
`;

export function buildValidators(directory: string): void {
  const ajv = new Ajv({
    allErrors: true,
    messages: false,
    strictTypes: false,
    validateSchema: false,
    code: { source: true },
  });
  ajv.addKeyword({ keyword: 'definition', type: 'object', schemaType: 'string', code: referToDefinition });
  const sources = Object.entries(ALL)
    .filter(([, { properties }]) => properties)
    .map(([name, definition]) => {
      const code = standalone(ajv, ajv.compile(jsonSchemaOf(definition, false, OPTIONAL_IN_FACT[name])));
      // A place in our own schema tells users nothing.
      return [name, transformSync(code.replace(/schemaPath:"[^"]*"/g, 'schemaPath:""'), { minify: true }).code];
    });
  mkdirSync(directory, { recursive: true });
  writeFileSync(`${directory}/validators.json`, JSON.stringify(Object.fromEntries(sources)));
  writeFileSync(`${directory}/definitions.json`, JSON.stringify(DEFINITIONS));
  writeFileSync(`${directory}/validators.js`, LOADER);
}
