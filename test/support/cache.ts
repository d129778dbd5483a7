import { readFileSync } from 'node:fs';

export const CACHE = 'node_modules/.cache/cdk8s-fleet';

export const entriesOf = (project) =>
  Object.keys(project.filesIn(CACHE))
    .filter((path) => !path.endsWith('.gitignore'))
    .map((path) => `${CACHE}/${path}`);

/** V8 writes some texts with two bytes for each character. */
export const cacheText = (project) => Object.values(project.filesIn(CACHE)).join('').replaceAll('\0', '');

const DAMAGES = [
  (bytes) => bytes.subarray(0, bytes.length >> 1),
  (bytes) => Buffer.from(bytes.map((byte, index) => (index === bytes.length - 9 ? byte ^ 1 : byte))),
  () => '',
  (_, other) => other,
  (bytes) => bytes,
];

/** Cuts entries short, flips a bit, empties them, or gives one another's content. `offset` decides which gets what. */
export function damageCache(project, offset) {
  const paths = entriesOf(project);
  const contents = paths.map((path) => readFileSync(project.path(path)));
  for (const [index, path] of paths.entries())
    project.write(path, DAMAGES[(index + offset) % DAMAGES.length](contents[index], contents.at(index - 1)));
}
