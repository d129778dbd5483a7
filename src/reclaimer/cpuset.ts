import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Parses a Linux CPU list such as `0-3,8`. */
export function parseCpuList(text: string): Set<number> {
  if (!/^\d+(?:-\d+)?(?:,\d+(?:-\d+)?)*$/.test(text.trim())) throw new Error(`not a CPU list: ${JSON.stringify(text)}`);
  const cpus = new Set<number>();
  for (const part of text.trim().split(',')) {
    const [first = 0, last = first] = part.split('-').map(Number);
    for (let cpu = first; cpu <= last; cpu++) cpus.add(cpu);
  }
  return cpus;
}

export interface Cpus {
  readonly online: ReadonlySet<number>;
  /** The agent has no CPU of its own, so its cpuset is the kubelet's shared pool. */
  readonly shared: ReadonlySet<number>;
}

export function readCpus(root = '/'): Cpus {
  const read = (path: string): string => readFileSync(join(root, path), 'utf8');
  // Without a cgroup namespace, as on some cgroup v2 nodes, the mount shows the whole tree.
  const ownGroup = /^0::(.*)$/m.exec(read('proc/self/cgroup'))?.[1] ?? '/';
  const file = [`sys/fs/cgroup${ownGroup}/cpuset.cpus.effective`, 'sys/fs/cgroup/cpuset/cpuset.cpus'].find((path) =>
    existsSync(join(root, path)),
  );
  const shared = file ? read(file) : (/^Cpus_allowed_list:(.*)$/m.exec(read('proc/self/status'))?.[1] ?? '');
  return { online: parseCpuList(read('sys/devices/system/cpu/online')), shared: parseCpuList(shared) };
}
