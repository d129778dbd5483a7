import {
  closeSync,
  type Dirent,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFile,
  writeFileSync,
} from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { promisify } from 'node:util';
import { codeOf, MAX_FILE_BYTES } from '../files/text-file';
import { FleetError } from '../model/error';
import { LARGE_CHARACTERS, oncePerLargeText } from '../model/large-text';
import { DIST, isGenerated, STAGED } from './layout';
import type { StoredFile } from './read';
import { readStoredText } from './stored-text';

/** What is in one part of dist, by path. Links are listed and never followed. */
export type Listing = Map<string, 'file' | 'folder' | 'link'>;

export function isStaged(path: string): boolean {
  return path.endsWith(STAGED) || path.includes(`${STAGED}/`);
}

const hasConflict = oncePerLargeText((text) => text.startsWith('<<<<<<< ') || text.includes('\n<<<<<<< '));

/** dist records what Argo CD has yet to prune, and with two versions of a file it no longer does. */
export function refuseConflict(path: string, text: string): void {
  if (!hasConflict(text)) return;
  throw new FleetError(
    `${DIST}/${path} has a merge conflict. Take ${DIST} from the branch that Argo CD follows, as with ` +
      `\`git checkout origin/main -- ${DIST}\`, and run synth again.`,
  );
}

/** The folder of rendered files. Paths are relative to it. */
export class Dist {
  readonly directory: string;

  constructor(root: string) {
    this.directory = join(root, DIST);
  }

  /** The entries at the top. */
  top(): Listing {
    const stats = lstatSync(this.directory, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory())
      throw new FleetError(
        `${DIST} is ${stats.isSymbolicLink() ? 'a symbolic link' : 'a file'}, but must be a folder. Remove it.`,
      );
    return new Map(stats ? this.entriesOf('').map((entry) => [entry.name, typeOf(entry)]) : []);
  }

  /** Everything at and under one entry of the top. */
  list(name: string): Listing {
    const listing: Listing = new Map();
    const stats = lstatSync(join(this.directory, name), { throwIfNoEntry: false });
    if (stats) listing.set(name, typeOf(stats));
    for (const [path, type] of listing) {
      if (type === 'folder')
        for (const entry of this.entriesOf(path)) listing.set(`${path}/${entry.name}`, typeOf(entry));
    }
    return listing;
  }

  read(path: string): string {
    return readStoredText(join(this.directory, path));
  }

  /** The listed files. Each is read when it is first asked for, and only once. */
  filesIn(listing: Listing): StoredFile[] {
    return [...listing].flatMap(([path, type]) => {
      let text: string | undefined;
      return type === 'file' ? [{ path, read: () => (text ??= this.read(path)) }] : [];
    });
  }

  sizeOf(path: string): number {
    return lstatSync(join(this.directory, path), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Whether a listed file is ours, and so may be removed. */
  isOurs(path: string): boolean {
    return isStaged(path) || (this.sizeOf(path) <= MAX_FILE_BYTES && isGenerated(this.read(path)));
  }

  /** The text that a generated file is about to replace. Throws if something that is not ours is in the way. */
  readReplaceable(path: string, listing: Listing, stored?: StoredFile): string | undefined {
    for (let part = path; part !== '.'; part = posix.dirname(part)) {
      const type = listing.get(part);
      if (type === undefined || type === (part === path ? 'file' : 'folder')) continue;
      throw new FleetError(
        `${DIST}/${part} is a ${type === 'link' ? 'symbolic link, which is never followed' : type}, and ${DIST}/${path} has to be written. Remove it.`,
      );
    }
    const text = listing.has(path) ? (stored?.read() ?? this.read(path)) : undefined;
    if (text) refuseConflict(path, text);
    if (text && !isGenerated(text))
      throw new FleetError(
        `${DIST}/${path} lacks the header of a generated file, so it is not overwritten. Move or delete it.`,
      );
    return text;
  }

  /**
   * Writes a file beside its place. Nothing that Argo CD reads changes until `entry` is committed. That is the file
   * itself, or a new folder that holds it.
   */
  async stage(path: string, entry: string, content: Uint8Array): Promise<void> {
    const file = this.openStaged(entry + STAGED + path.slice(entry.length));
    try {
      // Node's own threads write large files side by side. For a small one, the way there costs more than it saves.
      if (content.length < LARGE_CHARACTERS) writeFileSync(file, content);
      else await promisify(writeFile)(file, content);
    } finally {
      closeSync(file);
    }
  }

  commit(entry: string): void {
    const target = join(this.directory, entry);
    renameSync(target + STAGED, target);
  }

  unstage(entry: string): void {
    rmSync(join(this.directory, entry + STAGED), { recursive: true, force: true });
    this.removeIfEmpty(posix.dirname(entry));
  }

  /** Also removes the folders that this leaves empty. */
  remove(path: string): void {
    rmSync(join(this.directory, path), { force: true });
    this.removeIfEmpty(posix.dirname(path));
  }

  removeIfEmpty(folder: string): void {
    try {
      for (let part = folder; part !== '.'; part = posix.dirname(part)) rmdirSync(join(this.directory, part));
    } catch {
      // It holds something else.
    }
  }

  private openStaged(path: string): number {
    const target = join(this.directory, path);
    mkdirSync(dirname(target), { recursive: true });
    try {
      // Exclusive, so that a link in this place is not followed.
      return openSync(target, 'wx');
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      rmSync(target);
      return this.openStaged(path);
    }
  }

  private entriesOf(path: string): Dirent[] {
    return readdirSync(join(this.directory, path), { withFileTypes: true });
  }
}

function typeOf(entry: Pick<Dirent, 'isFile' | 'isDirectory'>): 'file' | 'folder' | 'link' {
  if (entry.isFile()) return 'file';
  return entry.isDirectory() ? 'folder' : 'link';
}
