import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Loader, type Message, type Plugin, stop, transform } from 'esbuild';
import { FleetError, UsageError } from '../model/error';
import { type Bundle, ENTRY } from './evaluate';

/** In source, or as esbuild rewrites it. */
const ASKS_FOR_ITS_PATH = /__dirname|__filename|import[._]meta/;

/** In a bundle every module would share one folder. This gives each its own back, so that it can read the files beside it. */
const keepModulePaths: Plugin = {
  name: 'keep-module-paths',
  setup({ onLoad }) {
    onLoad({ filter: /\.[cm]?[jt]s$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const loader = extname(path).slice(-2) as Loader;
      if (!ASKS_FOR_ITS_PATH.test(source)) return { contents: source, loader };
      const [file, folder, url] = [path, dirname(path), pathToFileURL(path).href].map((value) =>
        JSON.stringify(value),
      ) as [string, string, string];
      const define = {
        __filename: file,
        __dirname: folder,
        'import.meta.filename': file,
        'import.meta.dirname': folder,
        'import.meta.url': url,
      };
      const { code } = await transform(source, { loader, define, sourcefile: path, sourcemap: 'inline' });
      return { contents: code, loader: 'js' };
    });
  },
};

export function requireEntry(root: string): void {
  if (!existsSync(join(root, ENTRY)))
    throw new UsageError(
      `There is no ${ENTRY} here. Run this in the fleet's folder, or start one with \`cdk8s-fleet init\`.`,
    );
}

async function compile(root: string, plugins: Plugin[]): Promise<Bundle> {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [ENTRY],
    outfile: 'fleet.js',
    write: false,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'cjs',
    target: `node${process.versions.node}`,
    keepNames: true,
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'silent',
    plugins,
  });
  const textOf = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
  return { root, code: textOf('.js'), map: textOf('.map') };
}

function describeFailure({ location, text }: Message): string {
  if (!location) return text;
  // esbuild quotes the token that it stopped at, which in a data file may be a password.
  return `${location.file}:${location.line}: ${location.file.endsWith('.json') ? 'It is not valid JSON.' : text}`;
}

/** Compiles the fleet's own source. Packages stay outside, and load from the project's node_modules. */
export async function bundleFleet(root: string): Promise<Bundle> {
  try {
    // With no plugin, esbuild needs nothing from this thread, which meanwhile loads cdk8s.
    const bundle = await compile(root, []);
    return ASKS_FOR_ITS_PATH.test(bundle.code) ? await compile(root, [keepModulePaths]) : bundle;
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    throw new FleetError(errors.map(describeFailure).join('\n'));
  } finally {
    void stop();
  }
}
