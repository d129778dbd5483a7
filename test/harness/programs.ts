/** Installs the real programs into a cache, once. */
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CACHE = process.env.FLEET_TEST_CACHE ?? join(homedir(), '.cache/cdk8s-fleet');

export const HELM_3 = 'kubernetes-helm=3.19';
export const HELM_4_AND_KUSTOMIZE = ['kubernetes-helm=4.2', 'kustomize=5.8'];

/** A suite that cannot run has not passed. */
export function cannotRun(missing: string): never {
  console.error(`Cannot run on this machine, which does not count as a pass. It needs ${missing}.`);
  process.exit(3);
}

export function requireCommands(...commands: string[]): void {
  const missing = commands.filter(
    (command) => spawnSync('sh', ['-c', 'PATH=$PATH:/usr/sbin:/sbin command -v "$0"', command]).status !== 0,
  );
  if (missing.length > 0) cannotRun(`these commands: ${missing.join(', ')}`);
}

function cached(packages: readonly string[], install: (folder: string) => void): string {
  const folder = join(CACHE, createHash('sha1').update(packages.join()).digest('hex').slice(0, 12));
  if (!existsSync(join(folder, '.complete'))) {
    console.error(`Installing ${packages.join(', ')}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(CACHE, { recursive: true });
    install(folder);
    writeFileSync(join(folder, '.complete'), '');
  }
  return folder;
}

/** Returns the folder of executables. */
export function fromCondaForge(...packages: string[]): string {
  const prefix = cached(packages, (folder) => {
    requireCommands('micromamba');
    execFileSync(
      'micromamba',
      ['create', '-y', '-q', '-p', folder, '--override-channels', '-c', 'conda-forge', ...packages],
      { stdio: ['ignore', 2, 2] },
    );
  });
  return join(prefix, 'bin');
}

/** Unpacked and not installed, so that no service starts. Returns the folders of executables. */
export function fromDebian(...packages: string[]): string[] {
  const root = cached(packages, (folder) => {
    requireCommands('apt-get', 'dpkg');
    mkdirSync(folder);
    if (spawnSync('apt-get', ['download', '-qq', ...packages], { cwd: folder, stdio: 'inherit' }).status !== 0) {
      cannotRun(`Debian's ${packages.join(', ')} (try apt-get update)`);
    }
    for (const archive of readdirSync(folder)) execFileSync('dpkg', ['-x', archive, '.'], { cwd: folder });
  });
  return ['bin', 'usr/bin', 'usr/sbin'].map((path) => join(root, path));
}
