import { spawnSync } from 'node:child_process';
import { cannotRun, fromCondaForge, requireCommands } from './programs';
import { runSandboxed } from './sandbox';

if (process.platform !== 'linux') cannotRun('Linux');
requireCommands('unshare', 'ip', 'git', 'openssl');
if (spawnSync('unshare', ['--net', ...(process.getuid?.() === 0 ? [] : ['--map-root-user']), 'true']).status !== 0) {
  cannotRun('root, or a kernel that lets users create namespaces');
}
const programs = fromCondaForge(
  'kubernetes-server=1.34.3',
  'kubernetes-client=1.34.3',
  'etcd=3.4.16',
  'argocd-cli=3.4.3',
  'redis-server=8',
);
runSandboxed({ suite: 'cluster', programs: [programs] }).then((code) => process.exit(code));
