import { basename, resolve } from 'node:path';
import { filesUnder, isFolder, readFiles, requireObjects, requireReadable } from '../files/read-paths';
import { UsageError } from '../model/error';
import { freeze } from '../model/frozen';
import type { KubeObject } from '../model/object';
import { objectsIn } from '../model/object-file';
import { KUSTOMIZATION_NAMES } from './kustomize';

/** Plain YAML and JSON, read as `check` reads it. */
export function readManifests(root: string, paths: readonly string[]): readonly KubeObject[] {
  for (const folder of paths.filter((path) => isFolder(resolve(root, path)))) {
    const source = filesUnder(resolve(root, folder)).find((file) =>
      [...KUSTOMIZATION_NAMES, 'Chart.yaml'].includes(basename(file)),
    );
    if (source)
      throw new UsageError(
        `${folder} holds ${source}, so its files are not plain manifests. Use kustomize() or helm().`,
      );
  }
  const files = paths.flatMap((path) => requireObjects(requireReadable(readFiles([path], root)), [path]).files);
  return objectsIn(files).map(freeze);
}
