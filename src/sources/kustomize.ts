import { existsSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { readDocuments } from '../files/documents';
import { filesUnder, isFolder } from '../files/read-paths';
import { isRecord, walk } from '../model/collections';
import { FleetError, UsageError } from '../model/error';
import { sha256 } from '../model/hash';
import type { Run } from './programs';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Fields that may name another kustomization, and those among them that may name a plugin's settings. */
const PLUGIN_FIELDS = ['generators', 'transformers', 'validators'];
const BASE_FIELDS = ['resources', 'bases', 'components', ...PLUGIN_FIELDS];
/** Fields, at any depth, that name a file. */
const FILE_FIELDS = [
  ...BASE_FIELDS,
  'crds',
  'configurations',
  'patchesStrategicMerge',
  'path',
  'paths',
  'files',
  'envs',
  'env',
  'repo',
];
/** What Kustomize takes for a URL or a Git repository. A generator's file may follow a key. */
const REMOTE = /^(?:[\w.-]+=)?(?:git::)?(?:[a-z]+:\/\/|[\w-]+@[\w.-]+[:/]|github\.com[:/])\S*$/i;

function refuseRemote(name: string, document: unknown): void {
  walk(document, (value, path) => {
    const field = path.findLast((step) => typeof step === 'string');
    if (typeof value !== 'string' || !FILE_FIELDS.includes(String(field)) || !REMOTE.test(value)) return;
    // Only the host and the path, since a URL may hold a token.
    const shown = value.replace(/\/\/[^/]*@/, '//').replace(/\?.*/, '');
    throw new FleetError(
      `${name} names ${shown}, and synth never uses the network. Copy it into the project, and name it by its path.`,
    );
  });
}

function kustomizationIn(folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find(existsSync);
}

/** The folder of a kustomization and of each that it builds on. Kustomize reads no file outside these. */
function foldersOf(root: string, start: string): string[] {
  const folders = new Set([resolve(root, start)]);
  for (const folder of folders) {
    const file = kustomizationIn(folder);
    if (!file)
      throw new UsageError(
        `There is no kustomization.yaml in ${relative(root, folder) || '.'}. Its path starts at the project's root.`,
      );
    const [kustomization] = readDocuments(root, relative(root, file));
    refuseRemote(relative(root, file), kustomization);
    for (const field of BASE_FIELDS) {
      const entries = isRecord(kustomization) ? [kustomization[field] ?? []].flat().map(String) : [];
      // An entry of several lines is written in place.
      for (const path of entries.filter((entry) => !entry.includes('\n')).map((entry) => resolve(folder, entry))) {
        if (isFolder(path)) folders.add(path);
        else if (PLUGIN_FIELDS.includes(field) && existsSync(path))
          refuseRemote(relative(root, path), readDocuments(root, relative(root, path)));
      }
    }
  }
  return [...folders];
}

function digestOf(root: string, path: string): string {
  const contents = foldersOf(root, path).flatMap((folder) => {
    // At the project's root, the packages would be most of what there is to read.
    const withPackages = readFileSync(kustomizationIn(folder) as string).includes('node_modules');
    return filesUnder(folder, { withPackages }).flatMap((file) => [
      relative(root, join(folder, file)),
      readFileSync(join(folder, file)),
    ]);
  });
  return sha256([path, ...contents]);
}

export function kustomizeRun(root: string, path: string): Run {
  const key = digestOf(root, path);
  return {
    program: 'kustomize',
    key,
    prepare: () => ({ args: ['build', resolve(root, path)] }),
    // A file may have been saved while it ran.
    isRepeatable: () => digestOf(root, path) === key,
  };
}
