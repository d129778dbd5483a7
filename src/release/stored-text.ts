/** Turns dist's bytes into text. Most clusters have the same large files, and each of those is decoded once. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { interned, LARGE_CHARACTERS } from '../model/large-text';
import { normalizeText } from './layout';

const MAX_BYTES_KEPT = 24_000_000;

/** By their length. */
const decoded = new LRUCache<number, { readonly bytes: Buffer; readonly text: string }>({
  maxSize: MAX_BYTES_KEPT,
  sizeCalculation: (_, length) => length,
});

export function textOf(bytes: Buffer): string {
  const known = decoded.get(bytes.length);
  if (known?.bytes.equals(bytes)) return known.text;
  const text = interned(normalizeText(bytes.toString()));
  if (bytes.length >= LARGE_CHARACTERS) decoded.set(bytes.length, { bytes: Buffer.from(bytes), text });
  return text;
}

/** One for all files, since fresh memory costs more than the reading. */
let buffer = Buffer.alloc(0);

export function readStoredText(path: string): string {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    if (size > buffer.length) buffer = Buffer.allocUnsafeSlow(size);
    let length = 0;
    for (let read = 1; read > 0 && length < size; length += read)
      read = readSync(file, buffer, length, size - length, null);
    return textOf(buffer.subarray(0, length));
  } finally {
    closeSync(file);
  }
}
