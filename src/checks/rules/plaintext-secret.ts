import { isRecord, remember, valueAt, walk } from '../../model/collections';
import { oncePerFrozen } from '../../model/frozen';
import { describePath, type FieldPath, groupOf, type KubeObject } from '../../model/object';
import type { ObjectFile } from '../../model/object-file';
import { isCrd } from '../../model/scope';
import { mayHoldSecret, SECRET_FIELDS } from '../../model/secrets';
import { listSome } from '../../model/text';
import { readYaml } from '../../yaml/read';
import type { BuiltInRule } from '../rule';

/** Templates and policies hold Secrets whose values are filled in on the cluster. */
const PLACEHOLDER = /\{\{.+\}\}|\$\{.+\}|\$\(.+\)/s;

function secretPathsOf(object: Record<string, unknown>): readonly FieldPath[] {
  if (object.kind !== 'Secret') return SECRET_FIELDS.get(object.kind) ?? [];
  if (groupOf(object as KubeObject) !== '') return [];
  // A Kyverno rule wraps the Secret's fields in one more `data`.
  const base = ['data', 'stringData'].some((field) => isRecord(valueAt(object, ['data', field]))) ? ['data'] : [];
  return ['data', 'stringData'].flatMap((field) => {
    const entries = valueAt(object, [...base, field]);
    return Object.keys(isRecord(entries) ? entries : {}).map((key) => [...base, field, key]);
  });
}

/** The fields that hold a secret: the object's own, a nested object's, or a text that holds such an object. */
function secretsIn(root: unknown, isEmbedded = false): FieldPath[] {
  const found: FieldPath[] = [];
  walk(root, (value, path) => {
    if (typeof value === 'string' && mayHoldSecret(value)) {
      const holdsOne = readYaml(value, () => {}).some(
        (document) => typeof document.value === 'object' && secretsIn(document.value, true).length > 0,
      );
      if (holdsOne) found.push([...path]);
    }
    for (const field of isRecord(value) ? secretPathsOf(value) : []) {
      const secret = String(valueAt(value, field) ?? '');
      const isFilledInLater = (isEmbedded || path.length > 0) && PLACEHOLDER.test(secret);
      if (secret !== '' && !isFilledInLater) found.push([...path, ...field]);
    }
  });
  return found;
}

/** A CRD's schema only describes secrets. */
export const secretFieldsOf = oncePerFrozen((object: KubeObject) => (isCrd(object) ? [] : secretsIn(object)));

export const plaintextSecret: BuiltInRule = {
  id: 'plaintext-secret',
  remedy: 'Keep secrets out of Git: render an ExternalSecret or a SealedSecret, or create the Secret in the cluster.',
  *check({ objects, isRendered, originOf }) {
    const suspect = new Map<ObjectFile | undefined, boolean>();
    for (const object of objects) {
      const file = originOf(object)?.file;
      if (isCrd(object) || !remember(suspect, file, () => !file?.text || mayHoldSecret(file.text))) continue;
      const paths = secretFieldsOf(object);
      if (paths.length === 0) continue;
      yield {
        severity: isRendered(object) ? 'error' : 'warning',
        object,
        field: paths[0],
        message: `Anyone who reads this file can read ${listSome(paths.map(describePath))}.`,
        remedy:
          object.kind === 'Route'
            ? 'Keep the key in a Secret outside Git, and name that in spec.tls.externalCertificate.'
            : file?.secretRemedy?.(object),
      };
    }
  },
};
