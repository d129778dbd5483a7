/** Builds lib/: the library, the command, the worker, the node agent, the validators and the type declarations. */
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { type BuildOptions, build } from 'esbuild';
import { nativeTsc } from '../src/fleet/native-tsc';
import { sha256 } from '../src/model/hash';
import { buildValidators } from './build-validators';

const COMMON: BuildOptions = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };

async function buildAgent(): Promise<void> {
  const { outputFiles } = await build({ ...COMMON, entryPoints: ['src/reclaimer/main.ts'], write: false });
  writeFileSync('lib/reclaimer-program.json', JSON.stringify(outputFiles?.[0]?.text));
}

/** The library, the command and the worker are one bundle, so that a thread which needs two of them loads it once. */
const SHARED_ENTRY = `'use strict';
  export const library = () => require('./src/index');
  export const command = () => require('./src/cli/main');
  export const worker = () => require('./src/pipeline/worker');`;

async function buildPackage(): Promise<void> {
  const options: BuildOptions = {
    ...COMMON,
    packages: 'external',
    external: ['#*'],
    // `require` is quicker to start than the loader of ES modules.
    supported: { 'dynamic-import': false },
  };
  await build({ ...options, stdin: { contents: SHARED_ENTRY, resolveDir: '.' }, outfile: 'lib/shared.js' });
  await build({ ...options, entryPoints: ['src/release/lock-holder.ts'], outdir: 'lib' });
  // By name, since that is how an ES module learns what it can import.
  const exported = Object.keys(require('../lib/shared.js').library()).map(
    (name) => `exports.${name} = library.${name};`,
  );
  const header = "Object.defineProperty(exports, '__esModule', { value: true });";
  writeFileSync(
    'lib/index.js',
    [header, "const library = require('./shared.js').library();", ...exported, ''].join('\n'),
  );
  writeFileSync('lib/worker.js', "module.exports = require('./shared.js').worker();\n");
  writeFileSync('lib/cli.js', "#!/usr/bin/env node\nrequire('./shared.js').command();\n", { mode: 0o755 });
}

/** The cache holds results only for the build that gave them. */
function digestOfBuild(): string {
  const files = readdirSync('lib').filter((name) => /\.js(?:on)?$/.test(name));
  return sha256(files.sort().map((name) => readFileSync(`lib/${name}`)));
}

async function main(): Promise<void> {
  rmSync('lib', { recursive: true, force: true });
  const declarations = promisify(execFile)(nativeTsc(), ['--project', 'tsconfig.build.json']);
  buildValidators('lib');
  await Promise.all([buildAgent(), buildPackage(), declarations]);
  // Last, so that a build which failed half way counts as stale.
  writeFileSync('lib/digest', digestOfBuild());
}

main().catch((error) => {
  console.error(error.stdout || error.message);
  process.exitCode = 1;
});
