// Plain JavaScript, because starting a compiler to learn that there is nothing to compile would double a small run.
const { spawnSync } = require('node:child_process');
const { readdirSync, statSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
const modified = (...path) => statSync(join(root, ...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Builds lib/ again if its source has changed. */
module.exports = function freshBuild() {
  const built = modified('lib/digest');
  const isStale = ['src', 'constructs', 'scripts'].some((folder) =>
    readdirSync(join(root, folder), { recursive: true }).some((path) => modified(folder, path) > built),
  );
  if (!isStale) return;
  const { status } = spawnSync(process.execPath, [require.resolve('ts-node/dist/bin'), 'scripts/build.ts'], {
    cwd: root,
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) process.exit(1);
};
