/** A ratio counts only if both sides have done the same job. */
import { deepStrictEqual, ok } from 'node:assert';
import { loadAll } from 'js-yaml';
import { isRecord, nonEmpty } from '../src/model/collections';
import { COMPARE_OPTIONS, SYNC_OPTIONS } from '../src/model/keys';
import type { KubeObject } from '../src/model/object';
import { isTestHook } from '../src/model/workload';
import type { Workspace } from './workspace';

const sortKeys = (_: string, value: unknown): unknown => (isRecord(value) ? Object.entries(value).sort() : value);

export function objectsIn(workspace: Workspace, files: readonly string[]): KubeObject[] {
  return files.flatMap((file) => loadAll(workspace.read(file)).filter(Boolean) as KubeObject[]);
}

/** In a form and an order that any renderer's objects share. */
export function canonical(objects: readonly KubeObject[]): string[] {
  return objects.map((object) => JSON.stringify(object, sortKeys)).sort();
}

export function confirmSame(ours: readonly KubeObject[], theirs: readonly KubeObject[]): void {
  ok(ours.length > 0);
  deepStrictEqual(canonical(ours), canonical(theirs));
}

/** Without what we change on purpose: test hooks, Argo CD's options, and whether the namespace is spelled out. */
export function asFromChart(objects: readonly KubeObject[], namespace: string): KubeObject[] {
  return objects
    .filter((object) => !isTestHook(object))
    .map((object) => {
      const { annotations: all, ...metadata } = object.metadata ?? {};
      const { [SYNC_OPTIONS]: _sync, [COMPARE_OPTIONS]: _compare, ...annotations } = all ?? {};
      return { ...object, metadata: { namespace, ...metadata, ...nonEmpty({ annotations }) } };
    });
}
