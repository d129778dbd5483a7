/** Results of earlier runs, by a digest of all that decided them. Whatever goes wrong here is only a miss. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { sum } from '../model/collections';
import { UsageError } from '../model/error';
import { sha256 } from '../model/hash';
import { DIST } from '../release/layout';
import { buildDigest } from './package-paths';
import { codeOf } from './text-file';

const DEFAULT_FOLDER = 'node_modules/.cache/cdk8s-fleet';
const MAX_BYTES = 256 * 2 ** 20;
/** One for each first digit of a name. A write has to look only at its own. */
const SHARDS = 16;
/** What a file takes on disk, however small. */
const BLOCK_BYTES = 4096;
const DIGEST_LENGTH = 64;
const ENTRY_NAME = /^[\da-f]{64}$/;

export type CacheKey = readonly string[];

interface Place {
  readonly name: string;
  readonly shard: string;
  readonly path: string;
}

/** Where a project keeps its cache. Undefined if the user has switched it off. */
export function cacheFolderOf(root: string): string | undefined {
  const setting = process.env.FLEET_CACHE || DEFAULT_FOLDER;
  if (setting === 'off') return undefined;
  const folder = resolve(root, setting);
  if ((folder + sep).startsWith(resolve(root, DIST) + sep))
    throw new UsageError(`FLEET_CACHE is ${setting}, which is in ${DIST}. Name a folder outside it, or give "off".`);
  return folder;
}

function unlessItFails<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Removes the entries that were used longest ago, until the rest take at most `limit` bytes. Gives what they take. */
function trim(shard: string, limit: number): number {
  const entries = readdirSync(shard)
    .filter((name) => ENTRY_NAME.test(name))
    .flatMap((name) => {
      const stats = statSync(join(shard, name), { throwIfNoEntry: false });
      return stats ? { name, bytes: stats.size + BLOCK_BYTES, usedAt: Math.max(stats.atimeMs, stats.mtimeMs) } : [];
    });
  let total = sum(entries, ({ bytes }) => bytes);
  for (const { name, bytes } of entries.sort((left, right) => left.usedAt - right.usedAt)) {
    if (total <= limit) break;
    rmSync(join(shard, name), { force: true });
    total -= bytes;
  }
  return total;
}

/** With no folder, it keeps nothing. Several threads and runs may use one folder at once. */
export class Cache {
  /** Of each shard that has been written to. */
  private readonly bytesIn = new Map<string, number>();

  constructor(
    private readonly folder: string | undefined,
    private readonly maxBytes = MAX_BYTES,
  ) {}

  get<Value>(key: CacheKey): Value | undefined {
    return this.read(this.placeOf(key));
  }

  /** An entry that is there already stays. */
  set(key: CacheKey, value: unknown): void {
    this.write(this.placeOf(key), value);
  }

  /** Under the first key that has no entry, if there is one. */
  setFirstFree(keys: readonly CacheKey[], value: unknown): void {
    keys.some((key) => {
      const place = this.placeOf(key);
      return place && !existsSync(place.path) && this.write(place, value);
    });
  }

  delete(key: CacheKey): void {
    const place = this.placeOf(key);
    if (place) unlessItFails(() => rmSync(place.path));
  }

  /** Undefined if the cache is off. */
  digestOf(key: CacheKey): string | undefined {
    return this.placeOf(key)?.name;
  }

  remember<Value>(key: CacheKey, compute: () => Value): Value {
    const place = this.placeOf(key);
    const known = this.read<Value>(place);
    if (known !== undefined) return known;
    const value = compute();
    this.write(place, value);
    return value;
  }

  private read<Value>(place: Place | undefined): Value | undefined {
    if (!place) return undefined;
    const { path, name } = place;
    return unlessItFails(() => {
      if (!statSync(path, { throwIfNoEntry: false })) return undefined;
      const entry = readFileSync(path);
      const content = entry.subarray(DIGEST_LENGTH);
      if (entry.toString('latin1', 0, DIGEST_LENGTH) === sha256([name, content])) return deserialize(content) as Value;
      rmSync(path);
      return undefined;
    });
  }

  /** False only if the place is taken. */
  private write(place: Place | undefined, value: unknown): boolean {
    if (!place) return true;
    try {
      const content = serialize(value);
      const entry = Buffer.concat([Buffer.from(sha256([place.name, content])), content]);
      if (this.makeRoom(place.shard, entry.length + BLOCK_BYTES))
        writeFileSync(place.path, entry, { flag: 'wx', mode: 0o600 });
      return true;
    } catch (error) {
      return codeOf(error) !== 'EEXIST';
    }
  }

  private placeOf(key: CacheKey): Place | undefined {
    if (this.folder === undefined) return undefined;
    const name = sha256([buildDigest(), ...key]);
    const shard = this.folder + sep + name[0];
    return { name, shard, path: shard + sep + name };
  }

  /** False for an entry that could never fit. */
  private makeRoom(shard: string, bytes: number): boolean {
    const limit = this.maxBytes / SHARDS;
    if (bytes > limit / 2) return false;
    let used = this.bytesIn.get(shard);
    // The folder may be where Git does not ignore it.
    if (used === undefined && mkdirSync(shard, { recursive: true })) writeFileSync(join(shard, '.gitignore'), '*\n');
    used ??= trim(shard, Infinity);
    // Down to half, so that the next writes need not list it again.
    if (used + bytes > limit) used = trim(shard, limit / 2);
    this.bytesIn.set(shard, used + bytes);
    return true;
  }
}
