/** An object that names its namespace on one side only is taken for one object, as after `helm install -n`. */
import { groupBy, isRecord } from '../model/collections';
import { describe, groupKindOf, type KubeObject, nameOf, namespaceOf } from '../model/object';
import { type ObjectFile, objectsIn } from '../model/object-file';
import { Scopes } from '../model/scope';
import type { Change } from './change';

export interface InferredNamespaces {
  /** One for each such object, since only the user knows where it was applied. */
  readonly changes: readonly Change[];
  /** The file, with a namespace on the objects that are taken to be in one. */
  spellOut(file: ObjectFile): ObjectFile;
}

const inNamespace = (object: KubeObject, namespace: string): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, namespace },
});

/** Undefined if no object gains or loses its namespace. */
export function inferNamespaces(
  before: readonly ObjectFile[],
  after: readonly ObjectFile[],
): InferredNamespaces | undefined {
  const [earlier, later] = [objectsIn(before), objectsIn(after)];
  const scopes = new Scopes([...earlier, ...later]);
  const onlyIn = (objects: readonly KubeObject[], others: readonly KubeObject[]) => {
    const known = new Set(others.map((object) => scopes.identityOf(object)));
    const alone = objects.filter((object) => !known.has(scopes.identityOf(object)));
    return groupBy(alone, (object) => `${groupKindOf(object)}/${nameOf(object)}`);
  };
  const arrived = onlyIn(later, earlier);
  const namespaces = new Map<KubeObject, string>();
  const changes: Change[] = [];
  for (const [key, [one, ...moreGone]] of onlyIn(earlier, later)) {
    const [other, ...moreArrived] = arrived.get(key) ?? [];
    if (!other || moreGone.length + moreArrived.length > 0) continue;
    const [unnamed, named] = scopes.lacksNamespace(one) ? [one, other] : [other, one];
    if (!scopes.lacksNamespace(unnamed)) continue;
    const namespace = namespaceOf(named);
    namespaces.set(unnamed, namespace);
    const values = named === other ? `unset → ${namespace}` : `${namespace} → unset`;
    changes.push({
      category: 'update',
      object: describe(named),
      summary: `metadata.namespace: ${values} (no change if it is applied to ${namespace}; say where with --namespace)`,
      field: 'metadata.namespace',
      importance: 'high',
    });
  }
  if (changes.length === 0) return undefined;

  // If they all agree, the other objects that name none are there too, and references among them still hold.
  const [only, another] = new Set(namespaces.values());
  const spelledOut = (object: KubeObject): KubeObject => {
    const isOfRelease = !another && isRecord(object.metadata) && scopes.lacksNamespace(object);
    const namespace = namespaces.get(object) ?? (isOfRelease ? only : undefined);
    return namespace ? inNamespace(object, namespace) : object;
  };
  return {
    changes,
    spellOut: ({ name, text, isGenerated, objects }) => ({
      name,
      text,
      isGenerated,
      objects: objects.map(spelledOut),
      lineOf: () => undefined,
    }),
  };
}
