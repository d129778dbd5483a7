import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { OutputFile } from '../synth/output-file';

/** Set by the build from the code that writes YAML, so that no entry outlives a change to it. */
declare const WRITER_VERSION: string | undefined;

const cacheFile = (root: string): string => join(root, 'node_modules/.cache/cdk8s-fleet/renderings');

/** An entry says "this text is the rendering of this content", which stays true wherever either is found. */
export function cacheEntryOf({ content }: OutputFile, text: string): string {
  return hash(
    'sha1',
    `${typeof WRITER_VERSION === 'string' && WRITER_VERSION}${hash('sha1', content)}${hash('sha1', text)}`,
    'base64',
  );
}

export function readCache(root: string): string[] {
  try {
    return readFileSync(cacheFile(root), 'utf8').split('\n');
  } catch {
    return [];
  }
}

export function writeCache(root: string, entries: Iterable<string>): void {
  try {
    mkdirSync(dirname(cacheFile(root)), { recursive: true });
    writeFileSync(cacheFile(root), [...entries].join('\n'));
  } catch {
    // The cache only saves time.
  }
}
