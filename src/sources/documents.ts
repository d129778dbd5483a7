/** Parses what a chart, a base or a file holds. A document that has been seen before gives the same frozen objects. */
import { LRUCache } from 'lru-cache';
import { UNREADABLE } from '../checks/rule';
import { ManifestFile } from '../files/manifest-file';
import { FleetError } from '../model/error';
import { freeze } from '../model/frozen';
import type { KubeObject } from '../model/object';
import { documentsOf } from '../yaml/split';
import type { Output, Program } from './programs';

const MAX_CHARACTERS_KEPT = 48_000_000;

const parsed = new LRUCache<string, readonly KubeObject[]>({
  maxSize: MAX_CHARACTERS_KEPT,
  sizeCalculation: (_, text) => text.length + 1,
});

function objectsOf(document: string, program: Program): readonly KubeObject[] {
  const known = parsed.get(document);
  if (known) return known;
  // A copy, since a slice would keep the whole output in memory.
  const text = Buffer.from(document).toString();
  const file = new ManifestFile('', text);
  const problem = file.findings.find(({ rule }) => rule === UNREADABLE)?.message;
  if (problem || file.passedOver > 0) {
    const source = /^# Source: (.+)/m.exec(text)?.[1] ?? `The output of ${program}`;
    throw new FleetError(`${source}: ${problem ?? 'It holds a document that is not a Kubernetes object.'}`);
  }
  parsed.set(text, file.objects.map(freeze));
  return file.objects;
}

/** What a program gave. A failure is kept as a value, so that it too is met only once. */
export type Loaded = { readonly objects: readonly KubeObject[] } | { readonly failure: string };

export function readOutput(output: Output, program: Program): Loaded {
  if ('failure' in output)
    return { failure: `${program} failed: ${output.failure.replace(/^Error: |\s*Use --debug flag.*$/gm, '').trim()}` };
  try {
    return { objects: documentsOf(output.text).flatMap(({ text }) => objectsOf(text, program)) };
  } catch (error) {
    if (error instanceof FleetError) return { failure: error.message };
    throw error;
  }
}

export function objectsOrThrow(loaded: Loaded): readonly KubeObject[] {
  if ('failure' in loaded) throw new FleetError(loaded.failure);
  return loaded.objects;
}
