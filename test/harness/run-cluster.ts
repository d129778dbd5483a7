import { spawnSync } from 'node:child_process';
import { cannotRun, fromCondaForge, HELM_4_AND_KUSTOMIZE, requireCommands } from './programs';
import { runSandboxed, type Sandbox } from './sandbox';

if (process.platform !== 'linux') cannotRun('Linux');
requireCommands('unshare', 'ip', 'git', 'openssl');
if (spawnSync('unshare', ['--net', ...(process.getuid?.() === 0 ? [] : ['--map-root-user']), 'true']).status !== 0) {
  cannotRun('root, or a kernel that lets users create namespaces');
}
const controlPlane = fromCondaForge(
  'kubernetes-server=1.34.3',
  'kubernetes-client=1.34.3',
  'etcd=3.4.16',
  'redis-server=8',
);

/** The newest gets the whole suite. The older ones get the file about releases, each in a sandbox of its own. */
const NEWEST_ARGO_CD = '3.4.3';
const OLDER_ARGO_CD = ['2.12.3', '3.1.9'];

function sandboxFor(version: string, args: readonly string[]): Sandbox {
  const programs = [controlPlane, fromCondaForge(...HELM_4_AND_KUSTOMIZE), fromCondaForge(`argocd-cli=${version}`)];
  return { suite: 'cluster', args, programs, env: { FLEET_TEST_ARGOCD: version } };
}

async function main(): Promise<number> {
  const args = process.argv.slice(2);
  const first = await runSandboxed(sandboxFor(process.env.FLEET_TEST_ARGOCD ?? NEWEST_ARGO_CD, args));
  if (args.length > 0 || process.env.FLEET_TEST_ARGOCD) return first;
  // Side by side, since they mostly wait for retries to run out.
  const older = OLDER_ARGO_CD.map((version) => sandboxFor(version, ['argo-cd-releases']));
  return Math.max(first, ...(await Promise.all(older.map(runSandboxed))));
}

main().then((code) => process.exit(code));
