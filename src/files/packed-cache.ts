/** Many small values in a few of the cache's entries. A file for each would cost a good part of what it saves. */
import type { Cache, CacheKey } from './cache';

/** Each value as JSON, by the digest of its key. */
type Pack = Map<string, string>;

const PACK_CHARACTERS = 2 ** 20;
/** Each run that learns something adds a pack, and each run reads them all. */
const MAX_PACKS = 64;
const SLOTS = Array.from({ length: MAX_PACKS }, (_, slot): CacheKey => ['pack', String(slot)]);

/** For values that JSON can hold. Several threads and runs may use one cache at once. */
export class PackedCache {
  private known?: Pack;
  private unsaved: Pack = new Map();
  private unsavedCharacters = 0;
  /** The slots were all taken, and have been cleared. What this run uses is saved again. */
  private isRepacking = false;

  constructor(private readonly cache: Cache) {}

  get<Value>(key: CacheKey): Value | undefined {
    const text = this.textAt(this.cache.digestOf(key));
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** Later runs know the value only after `save`. */
  remember<Value>(key: CacheKey, compute: () => Value): Value {
    const digest = this.cache.digestOf(key);
    if (digest === undefined) return compute();
    const text = this.textAt(digest);
    const value = text === undefined ? compute() : JSON.parse(text);
    if (text === undefined || this.isRepacking) this.add(digest, text ?? JSON.stringify(value));
    return value;
  }

  save(): void {
    if (this.unsaved.size === 0) return;
    this.cache.setFirstFree(SLOTS, this.unsaved);
    [this.unsaved, this.unsavedCharacters] = [new Map(), 0];
  }

  private add(digest: string, text: string): void {
    this.unsaved.set(digest, text);
    this.unsavedCharacters += text.length;
    if (this.unsavedCharacters >= PACK_CHARACTERS) this.save();
  }

  private textAt(digest: string | undefined): string | undefined {
    if (!this.known) {
      const packs = SLOTS.map((slot) => this.cache.get<Pack>(slot));
      this.known = new Map(packs.flatMap((pack) => [...(pack ?? [])]));
      this.isRepacking = !packs.includes(undefined);
      for (const slot of this.isRepacking ? SLOTS : []) this.cache.delete(slot);
    }
    return digest === undefined ? undefined : this.known.get(digest);
  }
}
