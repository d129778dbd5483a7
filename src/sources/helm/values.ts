import type { Values } from '../../fleet/imports';
import { isRecord, walk, withoutUndefined } from '../../model/collections';
import { FleetError } from '../../model/error';
import { describePath } from '../../model/object';
import { quote } from '../../model/text';
import { faultIn } from '../../yaml/write';

export type ValueMap = Record<string, unknown>;

/** As Helm merges files: maps key by key, and anything else is replaced. A null stays, and later removes the chart's default. */
function merge(base: ValueMap, over: ValueMap): ValueMap {
  const merged = Object.entries(over).map(([key, value]) => {
    const earlier = base[key];
    return [key, isRecord(value) && isRecord(earlier) ? merge(earlier, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

function checked(layer: unknown, name: string): ValueMap {
  if (!isRecord(layer))
    throw new FleetError(`${name} must be a map of values, but is ${Array.isArray(layer) ? 'a list' : quote(layer)}.`);
  walk(layer, (value, path) => {
    const isInstance =
      isRecord(value) && !['Object', undefined].includes(Object.getPrototypeOf(value)?.constructor.name);
    const fault = isInstance ? `is a ${value.constructor.name}. Give plain data` : faultIn(value);
    if (fault) throw new FleetError(`${describePath([name, ...path])} ${fault}.`);
  });
  return withoutUndefined(layer);
}

/** `documentsAt` reads a values file. */
export function mergeValues(values: Values, documentsAt: (path: string) => readonly unknown[]): ValueMap {
  const layers = [values]
    .flat()
    .flatMap((layer) =>
      typeof layer === 'string'
        ? documentsAt(layer).map((document) => checked(document, layer))
        : [checked(layer, 'values')],
    );
  return layers.reduce(merge, {});
}
