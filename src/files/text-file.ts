import { readFileSync, statSync } from 'node:fs';
import { messageOf, UsageError } from '../model/error';

/** Above the dump of a cluster of 5,000 nodes. */
export const MAX_FILE_BYTES = 400 * 2 ** 20;
export const STANDARD_INPUT = '-';

const utf8 = new TextDecoder('utf-8', { fatal: true });

function refuseIfLarge(bytes: number): void {
  if (bytes > MAX_FILE_BYTES)
    throw new UsageError(`it is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB: split it`);
}

function decode(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new UsageError('it is not UTF-8: save it as UTF-8 (Windows PowerShell writes UTF-16)');
  }
}

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
};

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Throws a UsageError whose message is only the reason. */
export function readText(path: string): string {
  try {
    refuseIfLarge(statSync(path).size);
    return decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(REASONS[codeOf(error) ?? ''] ?? messageOf(error));
  }
}

export async function readStandardInput(): Promise<string> {
  if (process.stdin.isTTY) throw new UsageError('it is a terminal: pipe something in, or name a file');
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin) {
    bytes += chunk.length;
    refuseIfLarge(bytes);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks));
}
