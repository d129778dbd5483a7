/** The one reader of dist: on disk, at a Git ref, or among the files that a command was given. */
import { serverOfProject } from '../argocd/project';
import { ManifestFile } from '../files/manifest-file';
import { serverKeyOf } from '../model/cluster';
import { compareText, groupBy, remember } from '../model/collections';
import type { KubeObject } from '../model/object';
import type { ObjectFile } from '../model/object-file';
import { DIST, isGenerated, ownerOf, pathInDist } from './layout';
import { componentFilesOf, filesOf, type Release } from './release';
import type { RenderedFile } from './rendered-file';

export interface StoredFile {
  /** Within dist. */
  readonly path: string;
  read(): string;
  /** Set if it has been parsed already. */
  readonly parsed?: ObjectFile;
}

export function asStored(file: ManifestFile): Required<StoredFile> {
  return { path: pathInDist(file.name), read: () => file.text, parsed: file };
}

export function asIfStored(file: RenderedFile): StoredFile {
  return { path: file.path, read: () => file.text, parsed: file };
}

/** Throws if it cannot be parsed. `current` is what the same file renders to now. */
export function parseStored({ path, read, parsed }: StoredFile, current?: RenderedFile): ObjectFile {
  if (parsed) return parsed;
  const text = read();
  return text === current?.text
    ? current
    : new ManifestFile(`${DIST}/${path}`, text, current?.objectsByText()).orThrow();
}

/** One environment as dist holds it. Nothing is read or parsed before it is needed. */
export class StoredRelease {
  readonly applications: StoredFile | undefined;
  private readonly files: ReadonlyMap<string, StoredFile>;
  private readonly comparisons = new WeakMap<object, boolean>();

  constructor(
    readonly environment: string,
    files: readonly StoredFile[],
  ) {
    this.files = new Map(files.map((file) => [file.path, file]));
    this.applications = files.find(({ path }) => !ownerOf(path)?.component);
  }

  /** The generated files of its components. */
  get componentFiles(): StoredFile[] {
    return [...this.files.values()]
      .filter((file) => file !== this.applications && (file.parsed || isGenerated(file.read())))
      .sort((left, right) => compareText(left.path, right.path));
  }

  /** Whether it holds the same files as another copy of this environment. */
  equals(other: StoredRelease): boolean {
    return (
      this.files.size === other.files.size &&
      [...this.files].every(([path, file]) => other.fileAt(path)?.read() === file.read())
    );
  }

  fileAt(path: string): StoredFile | undefined {
    return this.files.get(path);
  }

  /** Undefined if the environment's Applications are missing or unreadable. */
  get project(): KubeObject | undefined {
    const text = this.applications?.read();
    if (!text) return undefined;
    const end = text.indexOf('\n---');
    const [first] = new ManifestFile('', end < 0 ? text : text.slice(0, end + 1)).objects;
    return first?.kind === 'AppProject' ? first : undefined;
  }

  /** The key of the server that its Applications point at. */
  get server(): string | undefined {
    const { project } = this;
    const server = project && serverOfProject(project);
    return server && serverKeyOf(server);
  }

  /** Whether it holds exactly these files of components. */
  hasComponentsOf(release: Pick<Release<RenderedFile>, 'components'>): boolean {
    return remember(this.comparisons, release.components, () => {
      const files = componentFilesOf(release);
      const own = this.files.size - Number(this.applications !== undefined);
      return files.length === own && files.every(({ path, text }) => this.fileAt(path)?.read() === text);
    });
  }

  /** What is the same as in `current` is not parsed again. */
  read(current?: Release<RenderedFile>): Release {
    const rendered = new Map((current ? filesOf(current) : []).map((file) => [file.path, file]));
    const parse = (file: StoredFile): ObjectFile => parseStored(file, rendered.get(file.path));
    const components = [...groupBy(this.componentFiles, ({ path }) => ownerOf(path)?.component ?? '')]
      .sort(([left], [right]) => compareText(left, right))
      .map(([name, files]) => [name, files.map(parse)] as const);
    return {
      environment: this.environment,
      components: new Map(components),
      applications: this.applications && parse(this.applications),
    };
  }
}

/** By environment. Files that belong to none are passed over. */
export function storedReleases(files: readonly StoredFile[]): Map<string, StoredRelease> {
  const groups = [...groupBy(files, ({ path }) => ownerOf(path)?.environment)];
  return new Map(groups.flatMap(([name, own]) => (name ? [[name, new StoredRelease(name, own)] as const] : [])));
}
