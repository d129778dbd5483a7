/** Parses what a chart or a base gives. A document that has been seen before gives the same frozen objects. */
import { LRUCache } from 'lru-cache';
import { UNREADABLE } from '../checks/rule';
import type { Cache } from '../files/cache';
import { ManifestFile } from '../files/manifest-file';
import { FleetError } from '../model/error';
import { freeze } from '../model/frozen';
import { LARGE_CHARACTERS, sha256OfText } from '../model/large-text';
import type { KubeObject } from '../model/object';
import { isCrd } from '../model/scope';
import type { Program } from './programs';

const MAX_CHARACTERS_KEPT = 48_000_000;

interface Parsed {
  readonly text: string;
  readonly objects: readonly KubeObject[];
}

const parsed = new LRUCache<string, Parsed>({
  maxSize: MAX_CHARACTERS_KEPT,
  sizeCalculation: (_, text) => text.length + 1,
});

function parse(text: string, program: Program): readonly KubeObject[] {
  const file = new ManifestFile('', text);
  const problem = file.findings.find(({ rule }) => rule === UNREADABLE)?.message;
  if (!problem && file.passedOver === 0) return file.objects;
  const source = /^# Source: (.+)/m.exec(text)?.[1] ?? `The output of ${program}`;
  throw new FleetError(`${source}: ${problem ?? 'It holds a document that is not a Kubernetes object.'}`);
}

/** Large CRDs are most of what charts give, and they hold no secret. */
function objectsOf(text: string, program: Program, cache: Cache): readonly KubeObject[] {
  if (text.length < LARGE_CHARACTERS) return parse(text, program);
  const key = ['objects', sha256OfText(text)];
  const known = cache.get<KubeObject[]>(key);
  const objects = known ?? parse(text, program);
  if (!known && objects.every(isCrd)) cache.set(key, objects);
  return objects;
}

function documentOf(slice: string, program: Program, cache: Cache): Parsed {
  const known = parsed.get(slice);
  if (known) return known;
  // A copy, since a slice would keep the whole output in memory.
  const text = Buffer.from(slice).toString();
  const document = { text, objects: objectsOf(text, program, cache).map(freeze) };
  parsed.set(text, document);
  return document;
}

/** What a program gave. A failure is kept as a value, so that it too is met only once. */
export type Loaded =
  { readonly documents: readonly string[]; readonly objects: readonly KubeObject[] } | { readonly failure: string };

export function load(texts: readonly string[], program: Program, cache: Cache): Loaded {
  try {
    const documents = texts.map((text) => documentOf(text, program, cache));
    return { documents: documents.map(({ text }) => text), objects: documents.flatMap(({ objects }) => objects) };
  } catch (error) {
    if (error instanceof FleetError) return { failure: error.message };
    throw error;
  }
}

export function objectsOrThrow(loaded: Loaded): readonly KubeObject[] {
  if ('failure' in loaded) throw new FleetError(loaded.failure);
  return loaded.objects;
}
