import { existsSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { gitText } from '../files/git';
import { packagePath, templatePath } from '../files/package-paths';
import { readText } from '../files/text-file';
import { isRecord } from '../model/collections';
import { messageOf, UsageError } from '../model/error';
import { DIST } from '../release/layout';
import { ENTRY } from './evaluate';

export interface Scaffold {
  readonly steps: { readonly action: 'created' | 'updated' | 'kept'; readonly path: string }[];
  /** What the user has to see to. */
  readonly notes: string[];
}

type Fields = Record<string, string>;
type PackageJson = Partial<Record<'scripts' | 'dependencies' | 'devDependencies' | 'peerDependencies', Fields>> & {
  version?: string;
};

const SCRIPTS = { synth: 'cdk8s-fleet synth', fleet: 'cdk8s-fleet' };
const EXAMPLE_REPO = 'https://git.example.com/platform/gitops.git';

function readPackage(path: string): { manifest: PackageJson; text: string } {
  try {
    const text = readText(path);
    const manifest = JSON.parse(text);
    if (!isRecord(manifest)) throw new Error('it is not a JSON object');
    return { manifest, text };
  } catch (error) {
    throw new UsageError(`package.json cannot be read: ${messageOf(error)}. Nothing was written.`);
  }
}

/** Where this copy came from, so that the project installs the same one. `npx` records that as any project does. */
function ownSource({ version }: PackageJson): string {
  if (basename(packagePath('..')) !== 'node_modules') return `file:${packagePath()}`;
  const installer = packagePath('../../package.json');
  const { dependencies, devDependencies } = existsSync(installer)
    ? readPackage(installer).manifest
    : ({} as PackageJson);
  const source = { ...dependencies, ...devDependencies }['cdk8s-fleet'] ?? `^${version}`;
  return source.replace(/^file:(.*)/, (_, path) => `file:${resolve(dirname(installer), path)}`);
}

/** Adds what is missing, and changes nothing that is there. */
function extendPackage(root: string, scaffold: Scaffold): void {
  const path = join(root, 'package.json');
  const name = basename(root)
    .toLowerCase()
    .replace(/[^a-z0-9-]+/g, '-')
    .replace(/^-+|^$|^cdk8s-fleet$/, 'fleet');
  const { manifest, text } = existsSync(path)
    ? readPackage(path)
    : { manifest: { name, private: true } as PackageJson, text: '' };
  const own = readPackage(packagePath('package.json')).manifest;
  const missing = Object.entries({ 'cdk8s-fleet': ownSource(own), ...own.peerDependencies }).filter(
    ([dependency]) => !manifest.dependencies?.[dependency] && !manifest.devDependencies?.[dependency],
  );
  const extended = {
    ...manifest,
    scripts: {
      ...manifest.scripts,
      ...Object.fromEntries(Object.entries(SCRIPTS).filter(([script]) => !manifest.scripts?.[script])),
    },
    ...(missing.length > 0 && { devDependencies: { ...manifest.devDependencies, ...Object.fromEntries(missing) } }),
  };
  if (!extended.scripts.synth?.includes('cdk8s-fleet'))
    scaffold.notes.push('Your own synth script is kept. Render the fleet with `npx cdk8s-fleet synth`.');
  const isChanged = JSON.stringify(extended) !== JSON.stringify(manifest);
  const written = `${JSON.stringify(extended, undefined, /^[ \t]+/m.exec(text)?.[0] ?? 2)}\n`;
  if (isChanged) writeFileSync(path, text.includes('\r\n') ? written.replaceAll('\n', '\r\n') : written);
  scaffold.steps.push({ action: isChanged ? (text ? 'updated' : 'created') : 'kept', path: 'package.json' });
}

/** Starts a small fleet in a folder. It overwrites nothing. */
export function scaffoldFleet(root: string): Scaffold {
  const scaffold: Scaffold = { steps: [], notes: [] };
  mkdirSync(root, { recursive: true });
  extendPackage(root, scaffold);
  const prefix = gitText(root, 'rev-parse', '--show-prefix') ?? '';
  // A remote may hold a token, which must not end up in the source.
  const remote = gitText(root, 'remote', 'get-url', 'origin')
    ?.replace(/^(https?:\/\/)[^/]*@/, '$1')
    .replace(/[?#].*/, '');
  const values: Fields = {
    REPO_URL: remote ?? EXAMPLE_REPO,
    DIST_PATH: posix.join(prefix, DIST),
    FOLDER: prefix.replace(/\/$/, '') || '.',
  };
  const repositoryRoot = join(root, '../'.repeat(prefix.split('/').length - 1));
  const files = [
    ['index.ts.txt', join(root, ENTRY)],
    ['dev.ts.txt', join(root, 'environments/dev.ts')],
    ['dev-inventory.yaml', join(root, 'environments/inventory/dev.yaml')],
    ['tsconfig.json.txt', join(root, 'environments/tsconfig.json')],
    ['gitignore.txt', join(root, '.gitignore')],
    ['workflow.yml.txt', join(repositoryRoot, '.github/workflows/fleet.yml')],
  ] as const;
  const hasFleet = existsSync(join(root, ENTRY));
  for (const [template, target] of files) {
    const path = relative(root, target).replaceAll('\\', '/');
    if (lstatSync(target, { throwIfNoEntry: false })) scaffold.steps.push({ action: 'kept', path });
    else if (!(hasFleet && path.startsWith('environments/'))) {
      mkdirSync(dirname(target), { recursive: true });
      // A JSON string is also a string to TypeScript and to YAML.
      writeFileSync(
        target,
        readFileSync(templatePath(template), 'utf8').replace(/__([A-Z_]+)__/g, (_, key) => JSON.stringify(values[key])),
        { flag: 'wx' },
      );
      scaffold.steps.push({ action: 'created', path });
    }
  }
  if (!remote && !hasFleet) scaffold.notes.push(`Set repoUrl in ${ENTRY}.`);
  if (gitText(root, 'check-ignore', `${DIST}/any`))
    scaffold.notes.push(`Git ignores ${DIST}, but Argo CD reads it from Git. Take it out of .gitignore.`);
  return scaffold;
}
