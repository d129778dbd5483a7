import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { cannotRun, fromCondaForge, fromDebian, requireCommands } from './programs';
import { runSandboxed } from './sandbox';
import { until } from './until';

/** One that leaks, and one that is fixed. */
const VERSIONS = process.env.FLEET_TEST_KUBELETS?.split(',') ?? ['1.31.4', '1.32.3'];
const CONTROLLERS = ['cpu', 'cpuacct', 'cpuset', 'memory', 'devices', 'freezer', 'blkio', 'pids', 'systemd'];
const CGROUPS = '/sys/fs/cgroup';

if (process.platform !== 'linux' || process.getuid?.() !== 0) cannotRun('root on Linux');
if (availableParallelism() < 2) cannotRun('two CPUs');
if (!CONTROLLERS.every((controller) => existsSync(join(CGROUPS, controller, 'cgroup.procs'))))
  cannotRun(`cgroup v1, with ${CONTROLLERS.join(', ')}`);
requireCommands('unshare', 'nsenter', 'ip', 'openssl', 'tar', 'ldd');

function removeTree(cgroup: string): true {
  for (const entry of readdirSync(cgroup, { withFileTypes: true }))
    if (entry.isDirectory()) removeTree(join(cgroup, entry.name));
  rmdirSync(cgroup);
  return true;
}

async function testKubelet(version: string): Promise<number> {
  const kubernetes = fromCondaForge(
    ...['server', 'node', 'client'].map((part) => `kubernetes-${part}=${version}`),
    'etcd=3.4.16',
  );
  const runtime = fromDebian('containerd', 'runc', 'busybox-static');
  const name = `cdk8s-fleet-${process.pid}`;
  const groups = [...CONTROLLERS, 'unified']
    .filter((controller) => existsSync(join(CGROUPS, controller)))
    .map((controller) => join(CGROUPS, controller, name));
  try {
    for (const group of groups) mkdirSync(group, { recursive: true });
    for (const file of ['cpuset.cpus', 'cpuset.mems'])
      writeFileSync(join(CGROUPS, 'cpuset', name, file), readFileSync(join(CGROUPS, 'cpuset', file)));
    return await runSandboxed({
      suite: 'kubelet',
      programs: [kubernetes, ...runtime],
      namespaces: ['--uts', '--ipc', '--cgroup'],
      outside: [
        'sh',
        '-c',
        'for group in $GROUPS_TO_JOIN; do echo $$ > "$group/cgroup.procs" || exit; done; exec "$@"',
        'sh',
      ],
      inside: ['sh', join(__dirname, 'seal-node.sh')],
      env: { GROUPS_TO_JOIN: groups.join(' '), CONTROLLERS: CONTROLLERS.join(' '), KUBELET_VERSION: version },
    });
  } finally {
    for (const group of groups) await until(`${group} to go`, () => !existsSync(group) || removeTree(group));
  }
}

async function main(): Promise<void> {
  for (const version of VERSIONS) {
    const code = await testKubelet(version);
    if (code !== 0) process.exit(code);
  }
}

void main();
