import { styleText } from 'node:util';
import type { ThreadOptions } from '../pipeline/threads';

export const EXIT = { fine: 0, errors: 1, usage: 2 } as const;

/** Users' text must not move the cursor or change colours. */
export function plain(text: string): string {
  return text.replace(
    /(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function paint(style: 'red' | 'yellow' | 'cyan' | 'bold' | 'dim', text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, plain(text)) : plain(text);
}

export function indent(text: string, spaces: number): string {
  return plain(text).replace(/^/gm, ' '.repeat(spaces));
}

const LIST_WIDTH = 150;

/** `lead a, b, c` on as many lines as it takes. */
export function wrapList(lead: string, items: readonly string[]): string[] {
  const lines = [lead];
  for (const [index, item] of items.entries()) {
    const text = index < items.length - 1 ? `${item},` : item;
    const line = `${lines.at(-1)} ${text}`;
    if (line.length > LIST_WIDTH && index > 0) lines.push(`    ${text}`);
    else lines[lines.length - 1] = line;
  }
  return lines;
}

/** Kept from before `reserveStandardOutput`. */
export const writeOutput: (text: string, done?: () => void) => unknown = process.stdout.write.bind(process.stdout);

/** Sends what the user's code logs to standard error, so that it cannot corrupt JSON, SARIF, HTML or Markdown. */
export function reserveStandardOutput(): void {
  process.stdout.write = process.stderr.write.bind(process.stderr);
}

export function print(text: string): void {
  if (text !== '') writeOutput(`${text}\n`);
}

export async function flushOutput(): Promise<void> {
  await new Promise<void>((done) => writeOutput('', done));
  await new Promise((done) => process.stderr.write('', done));
}

const LOG_EVERY_MS = 5000;

/** Runs `work`, and shows its progress once it takes long: one line on a terminal, and a line now and then in a log. */
export async function withProgress<Result>(
  threads: number | undefined,
  work: (options: ThreadOptions) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  const overwrite = (text: string): unknown => stderr.write(`\r\u001b[K${text}`);
  let loggedAt = 0;
  const onProgress = (done: number, total: number): void => {
    const text = `Rendered ${done} of ${total} clusters`;
    if (stderr.isTTY && performance.now() > 500) overwrite(text);
    else if (performance.now() - loggedAt > LOG_EVERY_MS) {
      loggedAt = performance.now();
      stderr.write(`${text}\n`);
    }
  };
  try {
    return await work({ threads, onProgress });
  } finally {
    if (stderr.isTTY) overwrite('');
  }
}
