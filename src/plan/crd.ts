/** What a change to a CustomResourceDefinition means for those who write its objects. */
import { groupBy } from '../model/collections';
import { describe, type KubeObject, specOf } from '../model/object';
import { plural, quote } from '../model/text';
import type { Change } from './change';
import { fingerprintOf, isEqual, isMap, own } from './equal';

type Schema = Record<string, unknown>;

/** Of the ways to break users, the one that is common enough to be counted when a plan is long. */
export const STRICTER = 'validated more strictly';

const mapOf = (value: unknown): Schema => (isMap(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const show = (value: unknown): string =>
  value == null ? 'unset' : typeof value === 'string' && value !== '' ? value : quote(value);

function missingFrom(others: unknown, values: unknown): unknown[] {
  const known = new Set(listOf(others).map(fingerprintOf));
  return listOf(values).filter((value) => !known.has(fingerprintOf(value)));
}

const typeOf = (schema: Schema): unknown => (schema['x-kubernetes-int-or-string'] ? 'integer or string' : schema.type);
const keepsUnknown = (schema: Schema): boolean =>
  Boolean(schema['x-kubernetes-preserve-unknown-fields'] || schema.additionalProperties);

function acceptsType(before: unknown, after: unknown): boolean {
  if (after === undefined || before === after) return true;
  return after === 'integer or string'
    ? before === 'integer' || before === 'string'
    : before === 'integer' && after === 'number';
}

/** Whether a keyword that has changed can now refuse a value that it accepted. */
function isStricter(keyword: string, before: unknown, after: unknown): boolean {
  if (keyword === 'nullable') return before === true;
  if (after == null || after === false) return false;
  if (/^min(?:imum|Length|Items|Properties)$/.test(keyword))
    return Number(after) > Number(before ?? (keyword === 'minimum' ? -Infinity : 0));
  if (/^max(?:imum|Length|Items|Properties)$/.test(keyword)) return Number(after) < Number(before ?? Infinity);
  if (keyword === 'x-kubernetes-list-type') return after !== 'atomic';
  if (keyword === 'x-kubernetes-validations') {
    const rulesOf = (list: unknown): unknown[] => listOf(list).map((each) => mapOf(each).rule);
    return missingFrom(rulesOf(before), rulesOf(after)).length > 0;
  }
  return /^(?:pattern|format|multipleOf|uniqueItems|exclusiveM\w+|(?:all|any|one)Of|not|x-kubernetes-list-map-keys)$/.test(
    keyword,
  );
}

/** These are compared in ways of their own. */
const STRUCTURE = ['properties', 'items', 'additionalProperties', 'description'];

class CrdComparison {
  readonly breaks: { readonly what: string; readonly where: string; readonly detail?: string }[] = [];
  readonly counts = { fields: 0, descriptions: 0, others: 0 };

  add(what: string, where: string, detail?: string): void {
    this.breaks.push({ what, where, detail });
  }

  compareVersions(before: unknown, after: unknown): void {
    const successors = groupBy(listOf(after).map(mapOf), ({ name }) => name);
    for (const version of listOf(before).map(mapOf)) {
      const [name, successor] = [show(version.name), successors.get(version.name)?.[0]];
      if (!successor) {
        this.add('version removed', name);
        continue;
      }
      if (version.served && !successor.served) this.add('version no longer served', name);
      if (version.storage && !successor.storage) this.add('no longer the storage version', name);
      for (const subresource of missingFrom(
        ...([successor, version].map((each) => Object.keys(mapOf(each.subresources))) as [string[], string[]]),
      ))
        this.add('subresource removed', `${name} ${subresource}`);
      const [earlier, later] = [version, successor].map(({ schema }) => mapOf(schema).openAPIV3Schema);
      this.compareSchemas(mapOf(earlier), mapOf(later), name, '');
    }
  }

  private compareSchemas(before: Schema, after: Schema, version: string, path: string): void {
    if (isEqual(before, after)) return;
    const pathOf = (name: unknown): string => (path ? `${path}.${name}` : String(name));
    const where = `${version} ${path}`.trimEnd();
    if (!acceptsType(typeOf(before), typeOf(after))) {
      this.add('type changed', where, `${show(typeOf(before))} → ${show(typeOf(after))}`);
      return;
    }
    if (before.description !== after.description) this.counts.descriptions++;
    this.compareKeywords(before, after, where);

    const [earlier, later] = [mapOf(before.properties), mapOf(after.properties)];
    for (const name of missingFrom(before.required, after.required)) {
      // The server fills in a default before it validates.
      if (mapOf(own(later, String(name))).default === undefined)
        this.add('newly required', `${version} ${pathOf(name)}`);
    }
    this.counts.fields += missingFrom(Object.keys(earlier), Object.keys(later)).length;
    for (const [name, schema] of Object.entries(earlier)) {
      const successor =
        own(later, name) ?? (isMap(after.additionalProperties) ? after.additionalProperties : undefined);
      if (successor) this.compareSchemas(mapOf(schema), mapOf(successor), version, pathOf(name));
      else if (keepsUnknown(after)) this.counts.others++;
      else this.add('field removed', `${version} ${pathOf(name)}`);
    }
    if (after.items) this.compareSchemas(mapOf(before.items), mapOf(after.items), version, `${path}[]`);
    if (keepsUnknown(before) && !keepsUnknown(after)) this.add('unknown fields are now dropped', where);
    else if (keepsUnknown(before))
      this.compareSchemas(mapOf(before.additionalProperties), mapOf(after.additionalProperties), version, pathOf('*'));
  }

  private compareKeywords(before: Schema, after: Schema, where: string): void {
    const changed = Object.keys({ ...before, ...after }).filter(
      (keyword) => !STRUCTURE.includes(keyword) && !isEqual(before[keyword], after[keyword]),
    );
    const stricter = changed.filter((keyword) => isStricter(keyword, before[keyword], after[keyword]));
    if (stricter.length > 0) this.add(STRICTER, where, stricter.join(', '));
    for (const keyword of changed) {
      const lost = keyword === 'enum' && after.enum ? missingFrom(after.enum, before.enum) : undefined;
      if (lost?.length) this.add('enum narrowed', where, `without ${lost.map(show).join(', ')}`);
      else if (lost && !before.enum)
        this.add('enum narrowed', where, `only ${listOf(after.enum).map(show).join(', ')}`);
      else if (keyword === 'default' && before.default !== undefined)
        this.add('default changed', where, `${show(before.default)} → ${show(after.default)}`);
      else if (keyword !== 'required' && !stricter.includes(keyword)) this.counts.others++;
      else if (keyword === 'required' && missingFrom(after.required, before.required).length > 0) this.counts.others++;
    }
  }
}

/** The default that a CRD declares for a field of one of its objects. `fields` leaves list items out. */
export function declaredDefault(crd: KubeObject, { apiVersion }: KubeObject, fields: readonly string[]): unknown {
  const version = listOf(specOf<Schema>(crd).versions)
    .map(mapOf)
    .find(({ name }) => String(apiVersion).endsWith(`/${name}`));
  let schema = mapOf(mapOf(version?.schema).openAPIV3Schema);
  for (const field of fields) {
    while (isMap(schema.items)) schema = schema.items;
    schema = mapOf(own(mapOf(schema.properties), field) ?? schema.additionalProperties);
  }
  return schema.default;
}

/** Whether `crdChanges` accounts for a change to this field. */
export function isInSchema(fields: readonly string[]): boolean {
  return fields[1] === 'versions' && fields[2] === 'schema';
}

/** Each thing that can break users, and one count of the rest of the schemas. */
export function crdChanges(before: KubeObject, after: KubeObject, hasSchemaChanged: boolean): Change[] {
  const comparison = new CrdComparison();
  comparison.compareVersions(specOf<Schema>(before).versions, specOf<Schema>(after).versions);
  const base = { category: 'update', object: describe(after) } as const;
  comparison.breaks.sort((left, right) => Number(left.what === STRICTER) - Number(right.what === STRICTER));
  const breaks = comparison.breaks.map(({ what, where, detail }): Change => {
    const item = detail ? `${where} (${detail})` : where;
    return { ...base, summary: `${what}: ${item}`, importance: 'breaking', field: what, item };
  });
  const { fields, descriptions, others } = comparison.counts;
  const counts = [
    fields > 0 && `${plural(fields, 'field')} added`,
    descriptions > 0 && `${plural(descriptions, 'description')} changed`,
    others > 0 && plural(others, 'other change'),
  ].filter(Boolean);
  if (counts.length === 0 && hasSchemaChanged && breaks.length === 0) counts.push('changes that refuse no object');
  return counts.length > 0
    ? [...breaks, { ...base, summary: `schema: ${counts.join(', ')}`, field: 'schema' }]
    : breaks;
}
