import { valuesAt } from './collections';
import { type KubeObject, nameOf } from './object';

export const CLAIM = '/PersistentVolumeClaim';

/** A StatefulSet's claim templates. Other kinds have none. */
export function claimTemplatesOf(object: KubeObject): KubeObject[] {
  if (object.kind !== 'StatefulSet') return [];
  return valuesAt(object, ['spec', 'volumeClaimTemplates', '*']).map(([template]) => template as KubeObject);
}

/** Tells by its name whether a claim comes from a template of one of these objects. */
export function templateClaimMatcher(objects: readonly KubeObject[]): (claimName: string) => boolean {
  const stems = new Set(
    objects.flatMap((object) => claimTemplatesOf(object).map((template) => `${nameOf(template)}-${nameOf(object)}-`)),
  );
  return (claimName) => stems.has(claimName.replace(/\d+$/, ''));
}
