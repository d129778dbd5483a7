import { remember, walk } from '../../model/collections';
import { oncePerFrozen } from '../../model/frozen';
import { describePath, type FieldPath, type KubeObject } from '../../model/object';
import type { ObjectFile } from '../../model/object-file';
import { isCrd } from '../../model/scope';
import { listSome } from '../../model/text';
import { holdsUnsetValue, mayHoldUnsetValue } from '../../model/unset-value';
import type { BuiltInRule } from '../rule';

const unsetPathsOf = oncePerFrozen((object: KubeObject): FieldPath[] => {
  const paths: FieldPath[] = [];
  walk(object, (value, path) => {
    if ([value, path.at(-1)].some((text) => typeof text === 'string' && holdsUnsetValue(text))) paths.push([...path]);
  });
  return paths;
});

export const unsetValue: BuiltInRule = {
  id: 'unset-value',
  remedy: 'Set the variable that this text is made from, or throw when it is unset. Waive this if the word is meant.',
  *check({ objects, originOf }) {
    const suspect = new Map<ObjectFile, boolean>();
    for (const object of objects) {
      const file = originOf(object)?.file;
      // A CRD's descriptions and enums use the word as English.
      if (!file || isCrd(object) || !remember(suspect, file, () => !file.text || mayHoldUnsetValue(file.text)))
        continue;
      const paths = unsetPathsOf(object);
      if (paths.length === 0) continue;
      yield {
        severity: file.isGenerated ? 'error' : 'warning',
        object,
        field: paths[0],
        message: `A value that was undefined, or was not text, has been written into ${listSome(paths.map(describePath))}.`,
      };
    }
  },
};
