import type Ajv from 'ajv';
import type { ValidateFunction } from 'ajv';
import { isRecord, mapValues, remember, valueAt, withValueAt } from '../../model/collections';
import { oncePerFrozen } from '../../model/frozen';
import { type KubeObject, nameOf, specOf } from '../../model/object';
import type { CrdSpec } from '../../model/scope';
import { problemsOf, type SchemaProblem } from './errors';

type Schema = Record<string, unknown>;

const PLAIN_KEYWORDS = [
  'type',
  'enum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minProperties',
  'maxProperties',
];
const OBJECT_FIELDS = { apiVersion: {}, kind: {}, metadata: {} };

/** Go's expressions and JavaScript's differ at the edges. Those that might are not checked. */
function isPortable(pattern: unknown): boolean {
  try {
    return typeof pattern === 'string' && !/\\[pPAzQ]|\[:/.test(pattern) && Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
}

/** Turns a CRD's structural schema into JSON Schema. Only the structure, not `anyOf` and the like, closes an object. */
function convert(source: unknown, isStructure = true): Schema {
  if (!isRecord(source)) return {};
  const schema: Schema = Object.fromEntries(
    Object.entries(source).filter(([keyword, value]) => PLAIN_KEYWORDS.includes(keyword) && value),
  );
  for (const [bound, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (typeof source[bound] === 'number') schema[source[exclusive] ? exclusive : bound] = source[bound];
  }
  if (isPortable(source.pattern)) schema.pattern = source.pattern;
  if (source['x-kubernetes-int-or-string']) schema.type = ['integer', 'string'];
  if (source.nullable && schema.type) schema.type = [schema.type, 'null'].flat();
  for (const junctor of ['allOf', 'anyOf', 'oneOf']) {
    const branches = source[junctor];
    if (Array.isArray(branches) && branches.length > 0)
      schema[junctor] = branches.map((branch) => convert(branch, false));
  }
  if (source.items) schema.items = convert(source.items, isStructure);

  const fields = (isRecord(source.properties) ? source.properties : {}) as Record<string, Schema | undefined>;
  const properties = Object.fromEntries(
    Object.entries(fields).map(([name, field]) => [name, convert(field, isStructure)]),
  );
  schema.properties = source['x-kubernetes-embedded-resource'] ? { ...properties, ...OBJECT_FIELDS } : properties;
  if (Array.isArray(source.required)) {
    schema.required = source.required.filter((name) => fields[name]?.default === undefined && !fields[name]?.nullable);
  }
  if (source.additionalProperties) schema.additionalProperties = convert(source.additionalProperties, isStructure);
  else if (isStructure && source.type === 'object' && !source['x-kubernetes-preserve-unknown-fields'])
    schema.additionalProperties = false;
  return schema;
}

let compiler: Ajv | undefined;
const compiled = new Map<string, ValidateFunction>();
/** By the fields of `spec` that an object has. It spares the key of the map above, which is as long as the schema. */
const bySchema = new WeakMap<object, Map<string, ValidateFunction>>();
/** Clusters share a chart's custom resources, and their CRDs. */
const problemsBySchema = oncePerFrozen((_: KubeObject) => new WeakMap<object, SchemaProblem[]>());

/** A schema can take a second to compile, and most of it is about the parts of `spec` that an object does not use. */
function narrowedTo(used: readonly string[] | undefined, root: Schema): Schema {
  const path = ['properties', 'spec', 'properties'];
  const fields = valueAt(root, path);
  if (!used || !isRecord(fields)) return root;
  return withValueAt(
    root,
    path,
    mapValues(fields, (field, name) => (used.includes(name) ? field : {})),
  );
}

function compile(schema: object, used: readonly string[] | undefined): ValidateFunction {
  const root = narrowedTo(used, convert({ ...schema, 'x-kubernetes-embedded-resource': true }));
  return remember(compiled, JSON.stringify(root), () => {
    // Loaded late, since most runs meet no custom resource together with its CRD.
    const { default: Compiler } = require('ajv') as typeof import('ajv');
    compiler ??= new Compiler({
      allErrors: true,
      strict: false,
      validateSchema: false,
      meta: false,
      unicodeRegExp: false,
      logger: false,
      // It takes longer than it would ever save.
      code: { optimize: false },
    });
    const required = (root.required as string[] | undefined)?.filter((name) => name !== 'status');
    return compiler.compile({ ...root, required, properties: { ...(root.properties as Schema), status: {} } });
  });
}

/** Past this many sets of fields, the whole schema costs less. */
const MAX_NARROWED = 4;

function problemsWith(schema: object, object: KubeObject): SchemaProblem[] {
  const validators = remember(bySchema, schema, () => new Map<string, ValidateFunction>());
  const fields = Object.keys(isRecord(object.spec) ? object.spec : {});
  const used = validators.has(JSON.stringify(fields)) || validators.size < MAX_NARROWED ? fields : undefined;
  const validate = remember(validators, JSON.stringify(used ?? 'all'), () => compile(schema, used));
  // The server drops null fields before it validates.
  const pruned = JSON.parse(
    JSON.stringify(object, function (_, value) {
      return value ?? (Array.isArray(this) ? null : undefined);
    }),
  );
  return validate(pruned) ? [] : problemsOf(object, validate.errors);
}

/** Checks custom resources against their CRD. Its CEL rules are not run. */
export function crdValidator(crd: KubeObject): (object: KubeObject) => SchemaProblem[] {
  const served = specOf<CrdSpec>(crd).versions?.filter((version) => version.served) ?? [];
  return (object) => {
    const version = served.find(({ name }) => object.apiVersion.endsWith(`/${name}`));
    if (!version) {
      return [
        {
          path: ['apiVersion'],
          message: `is ${object.apiVersion}, but CRD ${nameOf(crd)} serves ${served.map(({ name }) => name).join(', ')}`,
        },
      ];
    }
    const schema = version.schema?.openAPIV3Schema;
    return schema ? remember(problemsBySchema(object), schema, () => problemsWith(schema, object)) : [];
  };
}
