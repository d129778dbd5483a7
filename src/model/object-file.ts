import type { FieldPath, KubeObject } from './object';

/** Objects with the text that holds them, whether it was read or rendered. */
export interface ObjectFile {
  /** As a finding names it. Absent for objects that a program handed over. */
  readonly name?: string;
  readonly text: string;
  readonly objects: readonly KubeObject[];
  /** Whether cdk8s-fleet rendered it. */
  readonly isGenerated: boolean;
  /** How its source can do without a Secret. */
  readonly secretRemedy?: (secret: KubeObject) => string;
  lineOf(object: KubeObject, field?: FieldPath): number | undefined;
}

export function objectsIn(files: Iterable<ObjectFile>): KubeObject[] {
  const all: KubeObject[] = [];
  // This runs often, and `flatMap` is several times as slow.
  for (const { objects } of files) for (const object of objects) all.push(object);
  return all;
}

export function withoutText(objects: readonly KubeObject[]): ObjectFile {
  return { text: '', objects, isGenerated: false, lineOf: () => undefined };
}
