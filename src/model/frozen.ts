/** Clusters share the objects that a chart gives them all. Those are frozen, so what follows from one holds for good. */
import { remember } from './collections';

/** Only what is frozen here counts: a caller's own `Object.freeze` may be shallow. */
const frozen = new WeakSet<object>();

function deepFreeze<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  for (const child of Object.values(value)) deepFreeze(child);
  return Object.freeze(value);
}

export function freeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) frozen.add(deepFreeze(value));
  return value;
}

export function isFrozen(object: object): boolean {
  return frozen.has(object);
}

/** Computes once for each frozen object, and freezes the result in turn. For any other object it computes each time. */
export function oncePerFrozen<Key extends object, Result>(compute: (object: Key) => Result): (object: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (object) => (frozen.has(object) ? remember(results, object, () => freeze(compute(object))) : compute(object));
}
