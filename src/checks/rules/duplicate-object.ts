import type { KubeObject } from '../../model/object';
import { hookOf } from '../../model/sync-options';
import type { Rule } from '../rule';

export const duplicateObject: Rule = {
  id: 'duplicate-object',
  remedy:
    'Define the object once, or rename one of them. Argo CD would apply only one, or let the two overwrite each other.',
  *check({ objects, scopes, fileOf }) {
    const seen = new Map<string, KubeObject>();
    for (const object of objects) {
      // A hook lives only for its phase, so charts repeat one for each phase.
      const phase = hookOf(object) ?? '';
      const identity = scopes.identityOf(object) + (phase && ` ${phase}`);
      const first = seen.get(identity);
      if (!first) seen.set(identity, object);
      else if (object.metadata?.name) {
        const file = fileOf(first);
        const elsewhere = file && file !== fileOf(object) ? `; the other is in ${file}` : '';
        yield { severity: 'error', object, message: `It is defined twice for one cluster${elsewhere}.` };
      }
    }
  },
};
