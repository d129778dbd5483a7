import type { FieldPath, KubeObject } from '../model/object';

/** One object's mention of another, by name. */
export interface Reference {
  readonly from: KubeObject;
  readonly field: FieldPath;
  /** As `<group>/<Kind>`. */
  readonly groupKind: string;
  readonly name: string;
  /** Absent for a cluster-scoped kind. */
  readonly namespace?: string;
  /** A key of a ConfigMap or a Secret. */
  readonly key?: string;
  /** Of a Service. A number is its `port` or, for a Route, its `targetPort`. */
  readonly port?: string | number;
  /** `from` works without it. `unmounted` is a volume that only an injected container could need. */
  readonly slack?: 'optional' | 'unmounted';
}

export function describeTarget({ groupKind, name }: Reference): string {
  return `${groupKind.slice(groupKind.indexOf('/') + 1)} ${name}`;
}
