import { groupBy } from '../model/collections';
import { Dist, type Listing } from './dist-folder';
import { committedFiles } from './git';
import { ownerOf } from './layout';
import { type StoredFile, StoredRelease, storedReleases } from './read';

/** dist on disk, an environment at a time. */
export class StoredDist {
  readonly folder: Dist;
  private readonly applications: Map<string | undefined, [string, 'file' | 'folder' | 'link'][]>;
  private head?: { readonly files: readonly StoredFile[]; readonly releases: ReadonlyMap<string, StoredRelease> };

  /** `argoCdListing` is everything under Argo CD's folder, which is listed once for all threads. */
  constructor(
    private readonly root: string,
    readonly argoCdListing: Listing,
  ) {
    this.folder = new Dist(root);
    // By environment, since a file changes folder when the fleet grows into shards.
    this.applications = groupBy(argoCdListing, ([path]) => ownerOf(path)?.environment);
  }

  /** Those that have Applications. */
  get environments(): string[] {
    return [...this.applications.keys()].filter((name) => name !== undefined);
  }

  /** With an empty `listing`, it has only the Applications. */
  release(name: string, listing = this.folder.list(name)): StoredRelease {
    const files = this.folder.filesIn(new Map([...listing, ...(this.applications.get(name) ?? [])]));
    return new StoredRelease(
      name,
      files.filter(({ path }) => ownerOf(path)),
    );
  }

  /** Argo CD's objects and the stages' records at HEAD, for when they are gone from the disk. */
  get committed(): NonNullable<StoredDist['head']> {
    if (!this.head) {
      const files = committedFiles(this.root);
      this.head = { files, releases: storedReleases(files) };
    }
    return this.head;
  }
}
