import { createHash } from 'node:crypto';

/** Short enough for a name. */
export function contentHash(content: string): string {
  return sha256([content]).slice(0, 10);
}

/** Of several parts, which cannot run into one another. */
export function sha256(parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const [index, part] of parts.entries()) hash.update(index > 0 ? `\0${part.length}\0` : '').update(part);
  return hash.digest('hex');
}
