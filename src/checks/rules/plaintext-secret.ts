import { isKind } from '../../model/object';
import { listSome } from '../../model/text';
import type { BuiltInRule } from '../rule';

export const plaintextSecret: BuiltInRule = {
  id: 'plaintext-secret',
  remedy: 'Keep secrets out of Git: render an ExternalSecret or a SealedSecret, or create the Secret in the cluster.',
  *check({ objects, isRendered }) {
    for (const object of objects) {
      if (!isKind(object, '', 'Secret')) continue;
      const entries = ['data', 'stringData'].flatMap((field) => Object.entries(object[field] ?? {}));
      const keys = entries.filter(([, value]) => value).map(([key]) => key);
      if (keys.length === 0) continue;
      yield {
        severity: isRendered(object) ? 'error' : 'warning',
        object,
        message: `Anyone who reads this file can read ${listSome(keys)}.`,
      };
    }
  },
};
