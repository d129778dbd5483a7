import { sum } from '../model/collections';
import { Dist } from '../release/dist-folder';
import type { RenderedFile } from '../release/rendered-file';
import type { Task, Threads } from './threads';

export interface FileChange {
  readonly path: string;
  readonly action: 'added' | 'changed' | 'removed';
}

/** New contents, end to end in memory that threads share and that the garbage collector does not have to move. */
export interface Batch {
  readonly bytes: SharedArrayBuffer;
  readonly files: readonly { readonly path: string; readonly size: number }[];
}

export function batchOf(rendered: readonly RenderedFile[]): Batch {
  const files = rendered.map(({ path, text }) => ({ path, size: Buffer.byteLength(text) }));
  const bytes = new SharedArrayBuffer(sum(files, ({ size }) => size));
  const buffer = Buffer.from(bytes);
  rendered.reduce((offset, { text }) => offset + buffer.write(text, offset), 0);
  return { bytes, files };
}

export const stageTask: Task<undefined, Batch, never> = {
  name: 'stage',
  start({ project }) {
    const dist = new Dist(project.source.root);
    return ({ bytes, files }) => {
      let offset = 0;
      for (const { path, size } of files) {
        dist.stage(path, new Uint8Array(bytes, offset, size));
        offset += size;
      }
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
  const written = changes.filter(({ action }) => action !== 'removed').map(({ path }) => path);
  confirm();
  try {
    await threads.map(
      stageTask,
      undefined,
      batches.filter(({ files }) => files.length > 0),
    );
    confirm();
  } catch (error) {
    for (const path of written) dist.unstage(path);
    throw error;
  }
  for (const path of written) dist.commit(path);
  for (const { path, action } of changes) if (action === 'removed') dist.remove(path);
}
