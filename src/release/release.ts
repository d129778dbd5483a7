import type { Finding } from '../checks/rule';
import { gather } from '../model/collections';
import type { ObjectFile } from '../model/object-file';

/** What one environment sends to its cluster. Anyone's YAML is a release with no environment and one nameless component. */
export interface Release<File extends ObjectFile = ObjectFile> {
  readonly environment?: string;
  /** Each component's files, in the order of the components' names. */
  readonly components: ReadonlyMap<string, readonly File[]>;
  /** The environment's project, then its Applications. */
  readonly applications?: File;
  /** Those hold nothing of the user's but validated names, so they need no checking. */
  readonly hasStockApplications?: boolean;
  /** About the source that it was rendered from. */
  readonly findings?: readonly Finding[];
}

export function looseRelease(files: readonly ObjectFile[]): Release {
  return { components: new Map([['', files]]) };
}

export function componentFilesOf<File extends ObjectFile>({ components }: Pick<Release<File>, 'components'>): File[] {
  return gather(components.values(), (files) => files);
}

export function filesOf<File extends ObjectFile>(release: Release<File>): File[] {
  return [...componentFilesOf(release), ...(release.applications ? [release.applications] : [])];
}
