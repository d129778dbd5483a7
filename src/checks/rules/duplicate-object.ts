import type { KubeObject } from '../../model/object';
import { hookOf } from '../../model/sync-options';
import type { BuiltInRule } from '../rule';

export const duplicateObject: BuiltInRule = {
  id: 'duplicate-object',
  remedy:
    'Define the object once, or rename one of them. Argo CD would apply only one, or let the two overwrite each other.',
  *check({ objects, scopes, originOf }) {
    const seen = new Map<string, KubeObject>();
    for (const object of objects) {
      // A hook lives only for its phase, so charts repeat one for each phase.
      const phase = hookOf(object) ?? '';
      const identity = scopes.identityOf(object) + (phase && ` ${phase}`);
      const first = seen.get(identity);
      if (!first) seen.set(identity, object);
      else if (object.metadata?.name) {
        const [own, other] = [originOf(object), originOf(first)];
        const elsewhere = other?.file.name && other.file !== own?.file ? `; the other is in ${other.file.name}` : '';
        const message =
          own?.environment && other?.environment && own.environment !== other.environment
            ? `It is rendered twice for one cluster: environment ${other.environment} has the same server${elsewhere}.`
            : `It is defined twice for one cluster${elsewhere}.`;
        yield { severity: 'error', object, message };
      }
    }
  },
};
