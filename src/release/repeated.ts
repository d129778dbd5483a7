/** Most of an environment's objects are those of the one before it. Shared, they are written and validated only once. */
import { freeze, isFrozen } from '../model/frozen';
import type { KubeObject } from '../model/object';

/** By component. */
let previous: ReadonlyMap<string, readonly KubeObject[]> = new Map();

/** The order of keys counts, since it shows in the text. */
function isWrittenAlike(left: unknown, right: unknown): boolean {
  if (typeof left !== 'object' || typeof right !== 'object' || !left || !right) return left === right;
  if (Array.isArray(left) || Array.isArray(right)) {
    return (
      Array.isArray(left) &&
      Array.isArray(right) &&
      left.length === right.length &&
      left.every((item, index) => isWrittenAlike(item, right[index]))
    );
  }
  const keys = Object.keys(right);
  let index = 0;
  for (const key in left)
    if (key !== keys[index++] || !isWrittenAlike(left[key as never], right[key as never])) return false;
  return index === keys.length;
}

/** An environment's objects, by component. Each that the last call had in the same place is replaced by that one, frozen. */
export function shareRepeated(
  components: readonly (readonly [name: string, objects: readonly KubeObject[]])[],
): ReadonlyMap<string, readonly KubeObject[]> {
  previous = new Map(
    components.map(([name, objects]) => [
      name,
      objects.map((object, index) => {
        const earlier = previous.get(name)?.[index];
        if (!earlier || isFrozen(object) || !isWrittenAlike(earlier, object)) return object;
        return isFrozen(earlier) ? earlier : freeze(earlier);
      }),
    ]),
  );
  return previous;
}
