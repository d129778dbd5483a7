import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NODE_NAME } from './control-plane';
import { flags } from './processes';
import { until } from './until';

export const BUSYBOX_IMAGE = 'images.invalid/busybox:1';
export const NODE_ADDRESS = '10.97.0.1';
const IDLE = ['/bin/sh', '-c', 'trap "exit 0" TERM; while :; do sleep 3600 & wait; done'];

const run = (command, ...args) => execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe' });

/** Builds an image of one layer from this machine's files, since no registry can be reached. */
function importImage(folder, tags, files) {
  const root = join(folder, 'root');
  for (const [target, source] of files) cpSync(source, join(root, target), { dereference: true });
  for (const applet of ['sh', 'sleep', 'grep']) symlinkSync('busybox', join(root, 'bin', applet));
  run('tar', '-C', root, '-cf', join(folder, 'layer.tar'), '.');
  const digest = createHash('sha256')
    .update(readFileSync(join(folder, 'layer.tar')))
    .digest('hex');
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  writeFileSync(
    join(folder, 'config.json'),
    JSON.stringify({
      architecture,
      os: 'linux',
      config: { Env: ['PATH=/bin'], Cmd: IDLE },
      rootfs: { type: 'layers', diff_ids: [`sha256:${digest}`] },
    }),
  );
  writeFileSync(
    join(folder, 'manifest.json'),
    JSON.stringify([{ Config: 'config.json', RepoTags: tags, Layers: ['layer.tar'] }]),
  );
  run('tar', '-C', folder, '-cf', `${folder}.tar`, 'manifest.json', 'config.json', 'layer.tar');
  run('ctr', '--namespace', 'k8s.io', 'images', 'import', `${folder}.tar`);
}

async function startContainerd(processes) {
  const [plugins, networks] = [processes.path('cni-bin'), processes.path('cni-conf')];
  for (const name of ['pods', 'loopback']) cpSync(join(__dirname, 'cni.sh'), join(plugins, name));
  mkdirSync(networks);
  writeFileSync(
    join(networks, 'pods.conflist'),
    JSON.stringify({ cniVersion: '0.3.1', name: 'pods', plugins: [{ type: 'pods' }] }),
  );
  const unused = ['internal.v1.opt', ...['aufs', 'btrfs', 'zfs', 'devmapper'].map((name) => `snapshotter.v1.${name}`)];
  const settings = [
    'version = 2',
    `disabled_plugins = ${JSON.stringify(unused.map((name) => `io.containerd.${name}`))}`,
    '[plugins."io.containerd.grpc.v1.cri"]',
    `sandbox_image = "${BUSYBOX_IMAGE}"`,
    'restrict_oom_score_adj = true',
    'disable_apparmor = true',
    `cni = { bin_dir = "${plugins}", conf_dir = "${networks}" }`,
  ];
  writeFileSync(processes.path('containerd.toml'), settings.join('\n'));
  processes.start('containerd', ['containerd', '--config', 'containerd.toml']);
  await until('containerd', () => run('ctr', 'version'));
}

/** Starts containerd and a kubelet with the static CPU manager. The agent's and the sentinel's images are stood in for. */
export async function startRealNode(processes, client, { agentImage, sentinelImage }) {
  await startContainerd(processes);
  const busybox = ['/bin/busybox', run('which', 'busybox').trim()];
  const libraries = run('ldd', process.execPath)
    .match(/\/\S+/g)
    .map((path) => [path, path]);
  importImage(processes.path('busybox'), [BUSYBOX_IMAGE, sentinelImage], [busybox]);
  importImage(processes.path('node'), [agentImage], [busybox, ['/bin/node', process.execPath], ...libraries]);

  const configuration = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    cpuManagerPolicy: 'static',
    // This keeps one CPU from exclusive use, and still leaves the agent's request room beside a whole CPU.
    kubeReserved: { cpu: '500m' },
    cgroupDriver: 'cgroupfs',
    cgroupRoot: '/node',
    protectKernelDefaults: true,
    oomScoreAdj: 0,
    failSwapOn: false,
    makeIPTablesUtilChains: false,
    resolvConf: '',
    volumePluginDir: processes.path('volume-plugins'),
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'memory.available': '10Mi' },
    // For the API server to fetch logs. Only the sandbox can reach it.
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
  };
  writeFileSync(processes.path('kubelet.json'), JSON.stringify(configuration));
  processes.start('kubelet', [
    'kubelet',
    ...flags({
      config: 'kubelet.json',
      kubeconfig: 'node.kubeconfig',
      'hostname-override': NODE_NAME,
      'node-ip': NODE_ADDRESS,
    }),
  ]);
  await until('the node', async () => {
    const { spec, status } = await client.call('GET', `/api/v1/nodes/${NODE_NAME}`);
    return !spec.taints && status.conditions.some(({ type, status: value }) => type === 'Ready' && value === 'True');
  });
}
