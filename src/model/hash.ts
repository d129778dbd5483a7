import { createHash } from 'node:crypto';

/** Short enough for a name. */
export function contentHash(content: string): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 10);
}
