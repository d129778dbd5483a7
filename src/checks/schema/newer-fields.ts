import { isRecord, remember } from '../../model/collections';
import type { FieldPath, KubeObject } from '../../model/object';
import { builtInKindOf } from '../../model/scope';
import { FIELDS_SINCE, NEWEST_MINOR } from '../../model/served';
import { type Definition, definitions } from './definitions';

export interface NewerField {
  readonly path: FieldPath;
  readonly since: number;
}

/** What to do at a field: report it, or look inside. */
type Step = { readonly since: number } | { readonly inner: Steps; readonly isMap: boolean };
type Steps = Map<string, Step>;

const targetOf = (field: Definition): string | undefined => (field.items ?? field.additionalProperties ?? field).$ref;

/** For each schema that can hold a field newer than `minor`, only the fields that lead to one. */
function stepsFor(minor: number): Map<string, Steps> {
  const bySchema = new Map<string, Steps>();
  const users = new Map<string | undefined, [schema: string, field: string, isMap: boolean][]>();
  for (const [schema, { properties = {} }] of Object.entries(definitions())) {
    for (const [name, field] of Object.entries(properties)) {
      const since = FIELDS_SINCE[schema]?.[name] ?? 0;
      if (since > minor) remember(bySchema, schema, (): Steps => new Map()).set(name, { since });
      else remember(users, targetOf(field), () => []).push([schema, name, field.additionalProperties !== undefined]);
    }
  }
  // A map's loop also visits what is added during it.
  for (const [target, inner] of bySchema) {
    for (const [schema, name, isMap] of users.get(target) ?? [])
      remember(bySchema, schema, (): Steps => new Map()).set(name, { inner, isMap });
  }
  return bySchema;
}

const stepsByMinor = new Map<number, Map<string, Steps>>();

function collect(value: unknown, steps: Steps, path: FieldPath, found: NewerField[]): void {
  if (Array.isArray(value))
    for (let index = 0; index < value.length; index++) collect(value[index], steps, [...path, index], found);
  if (!isRecord(value)) return;
  for (const name in value) {
    const step = steps.get(name);
    const child = step && value[name];
    if (!step || child == null) continue;
    if ('since' in step) found.push({ path: [...path, name], since: step.since });
    else if (!step.isMap) collect(child, step.inner, [...path, name], found);
    else for (const [key, item] of Object.entries(child)) collect(item, step.inner, [...path, name, key], found);
  }
}

/** The fields of a built-in object that a server of this minor version does not know. */
export function newerFieldsOf(object: KubeObject, minor: number): NewerField[] {
  const found: NewerField[] = [];
  const schema = minor < NEWEST_MINOR ? builtInKindOf(object)?.definition : undefined;
  const steps = schema && remember(stepsByMinor, minor, () => stepsFor(minor)).get(schema);
  if (steps) collect(object, steps, [], found);
  return found;
}
