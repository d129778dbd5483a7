import { LRUCache } from 'lru-cache';
import { secretFieldsOf } from '../checks/rules/plaintext-secret';
import type { Cache, CacheKey } from '../files/cache';
import { LARGE_CHARACTERS, sha256OfText } from '../model/large-text';
import type { Loaded } from './documents';

/** A large document has an entry of its own, since most outputs of a chart share it. */
type StoredDocument = string | { readonly digest: string };

const MAX_CHARACTERS_KEPT = 24_000_000;

/** What programs printed in earlier runs, document by document. */
export class StoredOutputs {
  /** The large documents that the cache is known to have, by their digest. */
  private readonly large = new LRUCache<string, string>({
    maxSize: MAX_CHARACTERS_KEPT,
    sizeCalculation: ({ length }) => length,
  });

  constructor(private readonly cache: Cache) {}

  get(key: CacheKey): string[] | undefined {
    const documents = this.cache
      .get<StoredDocument[]>(['output', ...key])
      ?.map((document) => (typeof document === 'string' ? document : this.documentWith(document.digest)));
    return documents?.every((text) => text !== undefined) ? documents : undefined;
  }

  /** Keeps no failure, and nothing of an output that holds a secret. */
  set(key: CacheKey, loaded: Loaded): void {
    if ('failure' in loaded || loaded.objects.some((object) => secretFieldsOf(object).length > 0)) return;
    const documents = loaded.documents.map((text): StoredDocument => {
      if (text.length < LARGE_CHARACTERS) return text;
      const digest = sha256OfText(text);
      if (this.documentWith(digest) === undefined) this.cache.set(['document', digest], text);
      this.large.set(digest, text);
      return { digest };
    });
    this.cache.set(['output', ...key], documents);
  }

  private documentWith(digest: string): string | undefined {
    const text = this.large.get(digest) ?? this.cache.get<string>(['document', digest]);
    if (text !== undefined) this.large.set(digest, text);
    return text;
  }
}
