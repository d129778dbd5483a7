import { oncePerFrozen } from '../model/frozen';
import type { FieldPath, KubeObject } from '../model/object';
import type { ObjectFile } from '../model/object-file';
import { lineOf } from '../yaml/locate';
import { documentsOf, type Piece } from '../yaml/split';
import { DIST, HEADER } from './layout';
import type { Manifest } from './manifest';

/** A file to write. `objects` may be left empty for one that is copied as text. */
export type OutputFile = Pick<RenderedFile, 'path' | 'text' | 'objects'>;

const textOf = (manifests: readonly Manifest[]): string =>
  `${HEADER}\n${manifests.map(({ text }) => text).join('---\n')}`;
/** Clusters that share a CRD then share its file's text too. */
const textAlone = oncePerFrozen((manifest: Manifest) => textOf([manifest]));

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
    const [only] = manifests;
    this.text = only && manifests.length === 1 ? textAlone(only) : textOf(manifests);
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
