import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { type Finding, UNREADABLE } from '../checks/rule';
import { isRecord, uniqueBy } from '../model/collections';
import { UsageError } from '../model/error';
import { objectsIn } from '../model/object-file';
import { Scopes } from '../model/scope';
import { STAGED } from '../release/layout';
import { ManifestFile, unreadable } from './manifest-file';
import { readStandardInput, readText, STANDARD_INPUT } from './text-file';

export interface Input {
  readonly files: readonly ManifestFile[];
  /** Files that could not be read, in whole or in part, and other faults of their text. */
  readonly findings: readonly Finding[];
  /** How many files in folders were not manifests. */
  readonly passedOver: number;
}

interface Source {
  readonly path: string;
  readonly location: string;
  /** The user named this very file, so it has to hold manifests. */
  readonly isNamed: boolean;
}

/** Every file under a folder, in order. Git's own and those of an unfinished write are left out, and by default so is `node_modules`. */
export function filesUnder(folder: string, { withPackages = false } = {}): string[] {
  const ignore = ['**/.git/**', `**/*${STAGED}/**`, ...(withPackages ? [] : ['**/node_modules/**'])];
  return globSync('**', { cwd: folder, dot: true, ignore }).sort();
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function sourcesAt(path: string, root: string): Source[] {
  const location = resolve(root, path);
  if (path === STANDARD_INPUT || !isFolder(location)) return [{ path, location, isNamed: true }];
  return filesUnder(location).map((file) => ({
    path: join(path, file),
    location: join(location, file),
    isNamed: false,
  }));
}

function realPathOf({ location }: Source): string {
  try {
    return realpathSync.native(location);
  } catch {
    return location;
  }
}

/** Reads files, folders and standard input. One bad file does not stop the rest. */
export async function readPaths(paths: readonly string[]): Promise<Input> {
  const [piped] = await Promise.allSettled(paths.includes(STANDARD_INPUT) ? [readStandardInput()] : []);
  return readFiles(paths, '.', () => {
    if (piped?.status === 'fulfilled') return piped.value;
    throw piped?.reason;
  });
}

/** Paths start at `root`. */
export function readFiles(paths: readonly string[], root: string, standardInput = (): string => ''): Input {
  const files: ManifestFile[] = [];
  const findings: Finding[] = [];
  let passedOver = 0;
  for (const { path, location, isNamed } of uniqueBy(
    paths.flatMap((each) => sourcesAt(each, root)),
    realPathOf,
  )) {
    const name = path === STANDARD_INPUT ? '<stdin>' : path.replaceAll('\\', '/');
    if (!isNamed && !/\.(?:ya?ml|json)$/i.test(path)) {
      passedOver++;
      continue;
    }
    try {
      const text = path === STANDARD_INPUT ? standardInput() : readText(location);
      const file = new ManifestFile(name, text);
      const isBroken = file.findings.length > 0 && (isNamed || /\b(?:apiVersion|kind)["']?\s*:/.test(text));
      if (file.objects.length > 0 || isBroken || file.isGenerated) {
        files.push(file);
        findings.push(...file.findings);
      } else passedOver++;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      findings.push(unreadable(name, error.message));
    }
  }
  return { files, findings, passedOver };
}

/** As kubectl's `--namespace` does. The objects have just been read, so they are changed in place and keep their lines. */
export function defaultNamespace(input: Input, namespace: string | undefined): Input {
  if (namespace === undefined) return input;
  const objects = objectsIn(input.files);
  const scopes = new Scopes(objects);
  for (const object of objects) {
    if (isRecord(object.metadata) && scopes.lacksNamespace(object)) Object.assign(object.metadata, { namespace });
  }
  return input;
}

/** A failed `helm template` in a pipe gives no objects, and that must not pass for a clean result. */
export function requireObjects(input: Input, paths: readonly string[]): Input {
  if (input.files.length > 0 || input.findings.length > 0) return input;
  throw new UsageError(
    `There are no Kubernetes objects in ${paths.map((path) => (path === STANDARD_INPUT ? 'standard input' : path)).join(', ')}.`,
  );
}

export function hasUnreadable(findings: readonly Finding[]): boolean {
  return findings.some(({ rule }) => rule === UNREADABLE);
}

/** For commands whose answer would be wrong with a file missing. */
export function requireReadable(input: Input): Input {
  const problems = input.findings.filter(({ rule }) => rule === UNREADABLE);
  if (problems.length === 0) return input;
  throw new UsageError(
    problems.map(({ file, line, message }) => `${file}${line ? `:${line}` : ''}: ${message}`).join('\n'),
  );
}
