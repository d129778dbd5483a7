import { oncePerLargeText } from '../model/large-text';
import { Dist, type Listing } from '../release/dist-folder';
import { STAGED } from '../release/layout';
import type { OutputFile } from '../release/rendered-file';
import type { Task, Threads } from './threads';

export interface FileChange {
  readonly path: string;
  readonly action: 'added' | 'changed' | 'removed';
}

/** New contents, in memory that threads share and that the garbage collector does not have to move. */
export type Batch = readonly { readonly path: string; readonly bytes: Uint8Array }[];

/** Texts share buffers, since making one costs more than filling it. */
const BUFFER_BYTES = 4 * 2 ** 20;
let room: Buffer = Buffer.alloc(0);

function share(text: string): Uint8Array {
  const length = Buffer.byteLength(text);
  if (length > room.length) room = Buffer.from(new SharedArrayBuffer(Math.max(length, BUFFER_BYTES)));
  const bytes = room.subarray(0, room.write(text));
  room = room.subarray(length);
  return bytes;
}

const shareOnce = oncePerLargeText(share);

export function batchOf(files: readonly OutputFile[]): Batch {
  return files.map(({ path, text }) => ({ path, bytes: shareOnce(text) }));
}

/** What is moved into place for a file: the file itself or, which is quicker, all of a new folder at the top of dist. */
function entryOf(path: string, top: Listing): string {
  const [folder = path] = path.split('/', 1);
  return top.has(folder) ? path : folder;
}

export const stageTask: Task<Listing, Batch, never> = {
  name: 'stage',
  isQuiet: true,
  start({ project }, top) {
    const dist = new Dist(project.source.root);
    return async (batch) => {
      for (const { path, bytes } of batch) await dist.stage(path, entryOf(path, top), bytes);
      return undefined;
    };
  },
};

/** Every file is staged before any is moved into place, so a full disk leaves dist as it was. `confirm` may still call it off. */
export async function writeChanges(
  dist: Dist,
  changes: readonly FileChange[],
  batches: readonly Batch[],
  threads: Threads,
  confirm: () => void,
): Promise<void> {
  const top = dist.top();
  const entries = new Set(changes.filter(({ action }) => action !== 'removed').map(({ path }) => entryOf(path, top)));
  confirm();
  // A killed run's folder may hold files that this one does not write.
  for (const entry of entries) if (top.has(entry + STAGED)) dist.unstage(entry);
  try {
    await threads.map(
      stageTask,
      top,
      batches.filter(({ length }) => length > 0),
    );
    confirm();
  } catch (error) {
    try {
      for (const entry of entries) dist.unstage(entry);
    } catch {
      // The first failure is the one to report, and the next run removes what is left.
    }
    throw error;
  }
  for (const entry of entries) dist.commit(entry);
  for (const { path, action } of changes) if (action === 'removed') dist.remove(path);
}
