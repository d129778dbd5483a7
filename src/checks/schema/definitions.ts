import type { FieldPath } from '../../model/object';

/** A schema as the API server publishes it. */
export interface Definition {
  readonly $ref?: string;
  readonly type?: string;
  readonly format?: string;
  readonly required?: readonly string[];
  readonly items?: Definition;
  readonly properties?: Readonly<Record<string, Definition>>;
  readonly additionalProperties?: Definition;
  /** Fields beyond `properties` are allowed. */
  readonly open?: boolean;
}

/** Loaded late, since only an unknown field needs them. */
export const definitions = (): Readonly<Record<string, Definition>> => require('#definitions');

/** The fields that are allowed at a place in an object. */
export function fieldsAt(root: string, path: FieldPath): string[] {
  const resolve = (schema: Definition | undefined): Definition | undefined =>
    schema?.$ref ? definitions()[schema.$ref] : schema;
  const schema = path.reduce(
    (parent, step) => resolve(parent?.items ?? parent?.additionalProperties ?? parent?.properties?.[step]),
    definitions()[root],
  );
  return Object.keys(schema?.properties ?? {});
}

export function isFieldAnywhere(name: string): boolean {
  return Object.values(definitions()).some(({ properties }) => properties && Object.hasOwn(properties, name));
}
