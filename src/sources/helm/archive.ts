import { gunzipSync, gzipSync } from 'node:zlib';

/** Helm's own limit. */
const MAX_UNPACKED_BYTES = 100 * 2 ** 20;

/** By their path within the chart. */
export type Files = ReadonlyMap<string, Buffer>;

export function unpack(archive: Buffer): Files {
  // Loaded late, since most fleets' runs open no archive.
  const { Parser } = require('tar') as typeof import('tar');
  const files = new Map<string, Buffer>();
  const parser = new Parser({
    strict: true,
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      // The first part of a path is the chart's name.
      const path = entry.path.split('/').slice(1).join('/');
      entry.on('data', (chunk) => chunks.push(chunk));
      entry.on(
        'end',
        () => entry.type === 'File' && !path.split(/[\\/]/).includes('..') && files.set(path, Buffer.concat(chunks)),
      );
    },
  });
  parser.end(gunzipSync(archive, { maxOutputLength: MAX_UNPACKED_BYTES }));
  return files;
}

const BLOCK_BYTES = 512;

/** Not compressed, since Helm is to read it once and at once. */
export function pack(files: Files): Buffer {
  const { Header, Pax } = require('tar') as typeof import('tar');
  const blocks = [...files].flatMap(([file, bytes]) => {
    const path = `chart/${file}`;
    const header = new Header({ path, size: bytes.length, type: 'File', mode: 0o644 });
    const longPath = header.encode() ? [new Pax({ path }).encode()] : [];
    return [...longPath, header.block as Buffer, bytes, Buffer.alloc(-bytes.length & (BLOCK_BYTES - 1))];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK_BYTES)]), { level: 0 });
}
