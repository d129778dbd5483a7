import { oncePerLargeText } from '../model/large-text';
import { Dist } from '../release/dist-folder';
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

export const stageTask: Task<undefined, Batch, never> = {
  name: 'stage',
  isQuiet: true,
  start({ project }) {
    const dist = new Dist(project.source.root);
    return async (batch) => {
      for (const { path, bytes } of batch) await dist.stage(path, bytes);
      return undefined;
    };
  },
};

export const commitTask: Task<undefined, string, never> = {
  name: 'commit',
  isQuiet: true,
  start({ project }) {
    const dist = new Dist(project.source.root);
    return (path) => void dist.commit(path);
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
  const written = changes.filter(({ action }) => action !== 'removed').map(({ path }) => path);
  confirm();
  try {
    await threads.map(
      stageTask,
      undefined,
      batches.filter(({ length }) => length > 0),
    );
    confirm();
  } catch (error) {
    for (const path of written) dist.unstage(path);
    throw error;
  }
  await threads.map(commitTask, undefined, written);
  for (const { path, action } of changes) if (action === 'removed') dist.remove(path);
}
