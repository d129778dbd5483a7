import { remember } from './collections';
import type { ObjectMeta } from './kubernetes.generated';
import { asText } from './text';

export type Labels = Readonly<Record<string, string>>;

/** A Kubernetes object as plain data, in the API's own spelling. */
export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata?: ObjectMeta;
  readonly [field: string]: unknown;
}

/** A copy that the user's function may change. */
// biome-ignore lint/suspicious/noExplicitAny: A patch reaches into kinds that have no types here.
export type EditableObject = Record<string, any>;

export type TypeMeta = Pick<KubeObject, 'apiVersion' | 'kind'>;

export type FieldPath = readonly (string | number)[];

/** Every rule asks for these, and a fleet has few different ones. Texts that are made once are also quicker to look up. */
const groups = new Map<string, { readonly name: string; readonly kinds: Map<string, string> }>();

function groupEntryOf({ apiVersion }: TypeMeta): { name: string; kinds: Map<string, string> } {
  // An object that has been read from a file may have lost it.
  const text = typeof apiVersion === 'string' ? apiVersion : '';
  return (
    groups.get(text) ??
    remember(groups, text, () => ({ name: text.slice(0, Math.max(0, text.indexOf('/'))), kinds: new Map() }))
  );
}

export function groupOf(object: TypeMeta): string {
  return groupEntryOf(object).name;
}

/** `apps/Deployment`; the core group is empty, as in `/Service`. */
export function groupKindOf(object: TypeMeta): string {
  const { name, kinds } = groupEntryOf(object);
  return kinds.get(object.kind) ?? remember(kinds, object.kind, () => `${name}/${object.kind}`);
}

export function isKind(object: KubeObject, group: string, kind: string): boolean {
  return object.kind === kind && groupOf(object) === group;
}

export function nameOf({ metadata }: KubeObject): string {
  return asText(metadata?.name ?? metadata?.generateName ?? '');
}

/** Where a namespaced object ends up. */
export function namespaceOf(object: KubeObject): string {
  return asText(object.metadata?.namespace || 'default');
}

/** Whether it was read from a cluster, and so holds what controllers have written. */
export function isFromCluster({ metadata }: KubeObject): boolean {
  return Boolean(metadata?.uid);
}

export function annotationOf(object: KubeObject, key: string): string | undefined {
  const value = object.metadata?.annotations?.[key];
  return typeof value === 'string' ? value : undefined;
}

export function withAnnotations(object: KubeObject, annotations: Labels): KubeObject {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata?.annotations, ...annotations } },
  };
}

/** The spec, in the shape that the caller has reason to expect. */
export function specOf<Spec>(object: KubeObject): Partial<Spec> {
  return (object.spec ?? {}) as Partial<Spec>;
}

/** `Deployment/shop/web`, or `ClusterRole/reader`: how findings, waivers and plans name an object. */
export function describe(object: KubeObject): string {
  const namespace = object.metadata?.namespace;
  return `${asText(object.kind ?? '?')}/${namespace ? `${asText(namespace)}/` : ''}${nameOf(object)}`;
}

export function describePath(path: FieldPath): string {
  return path.map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${step}`)).join('');
}

/** Kubernetes reads a label with no value as the empty string. */
export function readLabels(labels: Labels | null | undefined): Labels {
  if (!labels) return {};
  for (const key in labels) {
    if (labels[key] === null)
      return Object.fromEntries(Object.entries(labels).map(([name, value]) => [name, value ?? '']));
  }
  return labels;
}

export function labelOf(labels: Labels, key: string): string | undefined {
  const value = labels[key];
  // A label may be called `constructor`.
  return typeof value === 'string' ? value : undefined;
}

/** The items of a `List`, or of a typed list such as `NodeList`, whose items the API server leaves untyped. */
export function itemsOf(object: KubeObject): unknown[] | undefined {
  const { apiVersion, kind, items } = object;
  if (typeof kind !== 'string' || !kind.endsWith('List')) return undefined;
  if (!Array.isArray(items)) return kind === 'List' && items == null ? [] : undefined;
  return kind === 'List' ? items : items.map((item) => ({ apiVersion, kind: kind.slice(0, -'List'.length), ...item }));
}
