import { sum } from '../model/collections';
import { LARGE_CHARACTERS, oncePerLargeText } from '../model/large-text';
import { Dist } from '../release/dist-folder';
import type { OutputFile } from '../release/rendered-file';
import type { Task, Threads } from './threads';

export interface FileChange {
  readonly path: string;
  readonly action: 'added' | 'changed' | 'removed';
}

/** New contents, in memory that threads share and that the garbage collector does not have to move. */
export type Batch = readonly { readonly path: string; readonly bytes: Uint8Array }[];

/** One buffer for all, since making one costs more than filling it. */
function share(texts: readonly string[]): Uint8Array[] {
  const buffer = Buffer.from(new SharedArrayBuffer(sum(texts, (text) => Buffer.byteLength(text))));
  let end = 0;
  return texts.map((text) => {
    const start = end;
    end += buffer.write(text, start);
    return buffer.subarray(start, end);
  });
}

const isLarge = ({ text }: OutputFile): boolean => text.length >= LARGE_CHARACTERS;
const shareLarge = oncePerLargeText((text) => share([text])[0]);

export function batchOf(files: readonly OutputFile[]): Batch {
  const small = share(files.filter((file) => !isLarge(file)).map(({ text }) => text)).values();
  return files.map((file) => ({
    path: file.path,
    bytes: (isLarge(file) ? shareLarge(file.text) : small.next().value) as Uint8Array,
  }));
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
