import { isRecord } from '../model/collections';
import { Hidden } from './secrets';

export const own = (record: Record<string, unknown>, key: string): unknown =>
  Object.hasOwn(record, key) ? record[key] : undefined;

export const isMap = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && !(value instanceof Hidden);

export function isEqual(before: unknown, after: unknown): boolean {
  if (before === after || before == null || after == null) return (before ?? null) === (after ?? null);
  if (before instanceof Hidden) return before.equals(after);
  if (Array.isArray(before))
    return (
      Array.isArray(after) &&
      before.length === after.length &&
      before.every((item, index) => isEqual(item, after[index]))
    );
  if (!isRecord(before) || !isRecord(after) || after instanceof Hidden) return false;
  for (const key in before) if (!isEqual(before[key], own(after, key))) return false;
  for (const key in after) if (!Object.hasOwn(before, key) && after[key] != null) return false;
  return true;
}

/** Equal for equal values, whatever the order of their keys. */
export function fingerprintOf(value: unknown): string {
  return (
    JSON.stringify(value, (_, field) =>
      isMap(field)
        ? Object.fromEntries(
            Object.entries(field)
              .filter(([, each]) => each != null)
              .sort(([left], [right]) => (left < right ? -1 : 1)),
          )
        : field,
    ) ?? ''
  );
}
