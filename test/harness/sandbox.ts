import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export interface Sandbox {
  /** A vitest project, or the arguments of another Node program. */
  readonly suite: string | readonly string[];
  /** For vitest. By default, this process's own. */
  readonly args?: readonly string[];
  /** Folders of executables, put first on the PATH. */
  readonly programs: readonly string[];
  /** Namespaces beyond the network, the mounts and the process ids. */
  readonly namespaces?: readonly string[];
  /** Commands that end by running their arguments: one before the namespaces exist, and one inside them. */
  readonly outside?: readonly string[];
  readonly inside?: readonly string[];
  readonly env?: Record<string, string>;
}

/** Argo CD makes its clones unreadable between uses. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) unlock(join(folder, entry.name));
}

/**
 * Runs a vitest project in namespaces of its own. Nothing outside can be reached, and when
 * vitest ends, however it ends, the kernel ends every process and drops every mount.
 */
export async function runSandboxed({
  suite,
  args: vitestArgs = process.argv.slice(2),
  programs,
  namespaces = [],
  outside = [],
  inside = [],
  env,
}: Sandbox): Promise<number> {
  const scratch = mkdtempSync(join(tmpdir(), 'fleet-'));
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const vitest = join(dirname(require.resolve('vitest/package.json')), 'vitest.mjs');
  const [command = '', ...args] = [
    ...outside,
    ...['unshare', ...asRoot, '--net', '--pid', '--mount-proc', '--fork', '--kill-child', ...namespaces],
    ...inside,
    // The shell stays as process 1, to reap orphans.
    ...['sh', '-c', 'ip link set lo up && "$@"; exit $?', 'sh'],
    process.execPath,
    ...(typeof suite === 'string'
      ? [vitest, 'run', '--project', suite, '--reporter', 'verbose', ...vitestArgs]
      : suite),
  ];
  const inherited = Object.entries(process.env).filter(([name]) => !/_proxy$|^KUBE/i.test(name));
  const child = spawn(command, args, {
    stdio: ['ignore', 'inherit', 'inherit'],
    env: {
      ...Object.fromEntries(inherited),
      ...env,
      PATH: [...programs, process.env.PATH, '/usr/sbin', '/sbin'].join(':'),
      TMPDIR: scratch,
      FLEET_SANDBOX: scratch,
    },
  });
  const stop = (): boolean => child.kill('SIGKILL');
  process.on('SIGINT', stop).on('SIGTERM', stop);
  const [code] = await once(child, 'exit');
  process.off('SIGINT', stop).off('SIGTERM', stop);
  if (asRoot.length > 0) unlock(scratch);
  if (process.env.FLEET_TEST_KEEP) console.error(`The servers' logs are in ${scratch}.`);
  else rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
  return code ?? 130;
}
