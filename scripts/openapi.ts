/** What the generators share: the shape of an API server's OpenAPI document, and the layout of their tables. */
import type { TypeMeta } from '../src/model/object';

export interface Schema {
  readonly $ref?: string;
  readonly type?: string;
  readonly format?: string;
  readonly required?: readonly string[];
  readonly items?: Schema;
  readonly properties?: Record<string, Schema>;
  readonly additionalProperties?: Schema;
}

interface Operation {
  readonly 'x-kubernetes-action'?: string;
  readonly 'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string };
  readonly parameters?: readonly { schema?: Schema }[];
}

export interface OpenApi {
  readonly info: { version: string };
  readonly paths: Record<string, { get?: Operation; post?: Operation }>;
  readonly definitions: Record<string, Schema>;
}

/** `io.k8s.api.apps.v1.Deployment` becomes `apps.v1.Deployment`. */
export const shortName = (name: string): string => name.split('.').slice(-3).join('.');

export function typeMetaOf(operation: Operation | undefined): TypeMeta | undefined {
  const { group, version, kind } = operation?.['x-kubernetes-group-version-kind'] ?? {};
  return version && kind ? { apiVersion: group ? `${group}/${version}` : version, kind } : undefined;
}

export function entryPerLine(record: Record<string, unknown>): string {
  const lines = Object.keys(record)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${JSON.stringify(record[key])}`);
  return `{\n${lines.join(',\n')}\n}`;
}
