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

/** The newest gets the whole suite, and the older ones the file about releases. */
const NEWEST_ARGO_CD = '3.4.3';
const OLDER_ARGO_CD = ['2.12.3', '3.1.9'];
const RELEASES = 'argo-cd-releases';

function sandboxFor(version: string, args: readonly string[]): Sandbox {
  const programs = [controlPlane, fromCondaForge(...HELM_4_AND_KUSTOMIZE), fromCondaForge(`argocd-cli=${version}`)];
  return { suite: 'cluster', args, programs, env: { FLEET_TEST_ARGOCD: version } };
}

async function main(): Promise<number> {
  const args = process.argv.slice(2);
  const version = process.env.FLEET_TEST_ARGOCD;
  if (args.length > 0 || version) return runSandboxed(sandboxFor(version ?? NEWEST_ARGO_CD, args));
  // Now, or each sandbox would build at once.
  require('../../scripts/fresh-build')();
  const rest = sandboxFor(NEWEST_ARGO_CD, ['--exclude', `**/${RELEASES}.*`]);
  const older = OLDER_ARGO_CD.map((each) => sandboxFor(each, [RELEASES]));
  // That file mostly waits for retries to run out, so it runs beside the rest, in sandboxes of its own.
  const releases = async (): Promise<number[]> => [
    ...(await Promise.all(older.map(runSandboxed))),
    await runSandboxed(sandboxFor(NEWEST_ARGO_CD, [RELEASES])),
  ];
  return Math.max(...(await Promise.all([runSandboxed(rest), releases()])).flat());
}

main().then((code) => process.exit(code));
