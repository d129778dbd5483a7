import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { filesUnder, isFolder } from '../../files/read-paths';
import { groupBy, isRecord } from '../../model/collections';
import { messageOf, UsageError } from '../../model/error';
import { sha256 } from '../../model/hash';
import { readYaml } from '../../yaml/read';
import { type Files, pack, unpack } from './archive';

/** A chart as it is stored: an archive, or the files of a folder. */
export type StoredChart = Buffer | Files;

const isSubchartArchive = (path: string): boolean => /^(?:charts\/[^/]+\/)*charts\/[^/]+\.tgz$/.test(path);

export const isTemplate = (path: string): boolean => /^(?:charts\/[^/]+\/)*templates\//.test(path);

/** The same chart in the same form, with each of its templates and its subcharts' rewritten. */
export function withTemplates(stored: StoredChart, rewrite: (template: string) => string): StoredChart {
  const files = new Map(
    Array.from(Buffer.isBuffer(stored) ? unpack(stored) : stored, ([path, bytes]) => {
      if (isSubchartArchive(path)) return [path, withTemplates(bytes, rewrite) as Buffer];
      // Latin-1 gives every byte back as it was.
      return [path, isTemplate(path) ? Buffer.from(rewrite(bytes.toString('latin1')), 'latin1') : bytes];
    }),
  );
  return Buffer.isBuffer(stored) ? pack(files) : files;
}

/** With each subchart's archive opened into a folder, which Helm reads alike. */
function withSubchartsOpen(files: Files): Files {
  return new Map(
    [...files].flatMap(([path, bytes]) =>
      isSubchartArchive(path)
        ? Array.from(
            withSubchartsOpen(unpack(bytes)),
            ([inner, content]) => [`${path.slice(0, -'.tgz'.length)}/${inner}`, content] as const,
          )
        : [[path, bytes] as const],
    ),
  );
}

/** What is in a chart or a subchart. */
export class ChartContents {
  /** Its own templates, as one text. */
  readonly templates: string;
  readonly valuesText: string;
  readonly defaults: Record<string, unknown>;
  /** By the key under which each takes its values. */
  readonly subcharts = new Map<string, ChartContents>();
  private readonly metadata: Record<string, unknown>;

  constructor(readonly files: Files) {
    const mapIn = (text: string): Record<string, unknown> =>
      readYaml(text, () => {})
        .map(({ value }) => value)
        .find(isRecord) ?? {};
    this.templates = [...files]
      .flatMap(([path, bytes]) => (path.startsWith('templates/') ? bytes.toString() : []))
      .join('\n');
    this.valuesText = String(files.get('values.yaml') ?? '');
    this.defaults = mapIn(this.valuesText);
    this.metadata = mapIn(String(files.get('Chart.yaml') ?? ''));
    const dependencies = [this.metadata.dependencies].flat().filter(isRecord);
    const nested = [...files].filter(([path]) => /^charts\/[^/]+\//.test(path));
    for (const own of groupBy(nested, ([path]) => path.split('/')[1]).values()) {
      const subchart = new ChartContents(
        new Map(own.map(([path, bytes]) => [path.split('/').slice(2).join('/'), bytes])),
      );
      const { name } = subchart.metadata;
      const keys = dependencies.filter((each) => each.name === name).map(({ alias }) => alias ?? name);
      for (const key of keys.length > 0 ? keys : [name]) this.subcharts.set(String(key), subchart);
    }
  }

  /** Itself, and its subcharts at any depth. */
  get family(): ChartContents[] {
    return [this, ...[...this.subcharts.values()].flatMap(({ family }) => family)];
  }
}

/** A chart in the project: a folder or an archive. */
export class Chart {
  readonly location: string;
  /** Of an archive, its SHA-256, as its repository gives it. */
  readonly digest: string;
  readonly stored: StoredChart;
  private opened?: ChartContents;

  constructor(
    root: string,
    readonly path: string,
  ) {
    const location = resolve(root, path);
    this.location = location;
    if (!existsSync(isFolder(location) ? join(location, 'Chart.yaml') : location)) {
      throw new UsageError(
        `There is no chart at ${path}. Its path starts at the project's root, and \`cdk8s-fleet vendor\` fetches charts.`,
      );
    }
    const stored = isFolder(location)
      ? new Map(filesUnder(location, { withPackages: true }).map((file) => [file, readFileSync(join(location, file))]))
      : readFileSync(location);
    this.digest = sha256(stored instanceof Map ? [...stored].flat() : [stored]);
    this.stored = stored;
  }

  get contents(): ChartContents {
    try {
      this.opened ??= new ChartContents(
        withSubchartsOpen(Buffer.isBuffer(this.stored) ? unpack(this.stored) : this.stored),
      );
      return this.opened;
    } catch (error) {
      throw new UsageError(`${this.path} cannot be read as a chart: ${messageOf(error)}.`);
    }
  }
}
