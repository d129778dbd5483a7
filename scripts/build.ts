/** Builds lib/: the library, the command, the worker, the node agent, the validators and the type declarations. */
import { execFile } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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

async function buildPackage(): Promise<void> {
  const options: BuildOptions = {
    ...COMMON,
    outdir: 'lib',
    packages: 'external',
    external: ['#*'],
    // `require` is quicker to start than the loader of ES modules.
    supported: { 'dynamic-import': false },
  };
  await build({
    ...options,
    entryPoints: {
      index: 'src/index.ts',
      worker: 'src/pipeline/worker.ts',
      'lock-holder': 'src/release/lock-holder.ts',
    },
  });
  await build({ ...options, entryPoints: { cli: 'src/cli/main.ts' }, banner: { js: '#!/usr/bin/env node' } });
  chmodSync('lib/cli.js', 0o755);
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
