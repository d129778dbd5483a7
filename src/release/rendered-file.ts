import type { KubeObject } from '../model/object';
import { HEADER } from './layout';
import type { Manifest } from './manifest';

/** One file of dist. */
export interface OutputFile {
  readonly path: string;
  readonly objects: readonly KubeObject[];
  readonly text: string;
}

export function outputFile(path: string, manifests: readonly Manifest[]): OutputFile {
  return {
    path,
    objects: manifests.map(({ object }) => object),
    text: `${HEADER}\n${manifests.map(({ text }) => text).join('---\n')}`,
  };
}
