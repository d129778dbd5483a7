import { LRUCache } from 'lru-cache';
import { remember } from '../model/collections';
import { isFrozen, oncePerFrozen } from '../model/frozen';
import { interned } from '../model/large-text';
import type { FieldPath, KubeObject } from '../model/object';
import type { ObjectFile } from '../model/object-file';
import { lineOf } from '../yaml/locate';
import { documentsOf, type Piece } from '../yaml/split';
import { DIST, HEADER } from './layout';
import type { Manifest } from './manifest';

/** A file to write. `objects` may be left empty for one that is copied as text. */
export type OutputFile = Pick<RenderedFile, 'path' | 'text' | 'objects'>;

const MAX_CHARACTERS_KEPT = 24_000_000;

const sharedTexts = new LRUCache<string, string>({
  maxSize: MAX_CHARACTERS_KEPT,
  sizeCalculation: ({ length }) => length,
});
let lastId = 0;
const idOf = oncePerFrozen((_: Manifest) => ++lastId);

/** Clusters that share all of a file's objects share its text too. */
function textOf(manifests: readonly Manifest[]): string {
  const join = (): string => interned(`${HEADER}\n${manifests.map(({ text }) => text).join('---\n')}`);
  return manifests.every(isFrozen)
    ? remember<string, string>(sharedTexts, manifests.map((each) => idOf(each)).join(), join)
    : join();
}

/** One file of dist, as it is to be written. */
export class RenderedFile implements ObjectFile {
  readonly isGenerated = true;
  readonly objects: readonly KubeObject[];
  readonly text: string;
  private pieces?: ReadonlyMap<KubeObject | undefined, Piece>;

  constructor(
    readonly path: string,
    manifests: readonly Manifest[],
    readonly secretRemedy?: ObjectFile['secretRemedy'],
  ) {
    this.objects = manifests.map(({ object }) => object);
    this.text = textOf(manifests);
  }

  get name(): string {
    return `${DIST}/${this.path}`;
  }

  lineOf(object: KubeObject, field: FieldPath = []): number | undefined {
    const piece = this.piecesByObject().get(object);
    return piece && lineOf(piece, field);
  }

  /** Spares a reader of an earlier version of this file the documents that have not changed. */
  objectsByText(): Map<string, KubeObject | undefined> {
    return new Map(Array.from(this.piecesByObject(), ([object, { text }]) => [text, object]));
  }

  private piecesByObject(): ReadonlyMap<KubeObject | undefined, Piece> {
    this.pieces ??= new Map(documentsOf(this.text).map((piece, index) => [this.objects[index], piece]));
    return this.pieces;
  }
}
