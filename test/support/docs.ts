import { readFileSync } from 'node:fs';
import { CHECKOUT } from './project';

export const readDoc = (path) => readFileSync(`${CHECKOUT}/${path}`, 'utf8');

/** The fenced blocks of some Markdown, in order. */
export function blocksIn(text) {
  return Array.from(text.matchAll(/^```(\w+)\n(.*?)\n```$/gms), ([, language, code]) => ({ language, code }));
}

/** A block that starts with a comment naming its file. */
function fileIn(code) {
  const [, path, body] = /^\/\/ (\S+)\n(.*)$/s.exec(code);
  return { path, body };
}

/** `...` stands for lines that a block leaves out. */
export const partsOf = (code) => code.split('\n...\n');

/** Writes a `ts` block, or applies a `diff` block, as a reader would. */
export function applyBlock(project, { language, code }) {
  const { path, body } = fileIn(code);
  if (language === 'ts') project.write(path, `${body}\n`);
  else {
    for (const hunk of partsOf(body)) {
      const without = (sign) =>
        hunk
          .split('\n')
          .flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1)))
          .join('\n');
      project.replace(path, without('+'), without('-'));
    }
  }
}
