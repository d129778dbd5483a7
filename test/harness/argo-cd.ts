import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants, gunzipSync } from 'node:zlib';
import { object } from '../support/objects';
import { flags } from './processes';
import { until } from './until';

export const IN_CLUSTER = 'https://kubernetes.default.svc';
export const RELEASE = process.env.FLEET_TEST_ARGOCD;
const NAMESPACE = 'argocd';

export const application = (name) => object('argoproj.io/v1alpha1', 'Application', name, {}, { namespace: NAMESPACE });

/** Argo CD's repo server and application controller, as plain processes. */
export class ArgoCd {
  constructor(private readonly client) {}

  static async start(cluster) {
    const { client, processes } = cluster;
    await cluster.addNamespace(NAMESPACE);
    const metadata = { namespace: NAMESPACE, labels: { 'app.kubernetes.io/part-of': 'argocd' } };
    await client.createAll([
      object('v1', 'ConfigMap', 'argocd-cm', {}, metadata),
      object('v1', 'Secret', 'argocd-secret', { stringData: { 'server.secretkey': randomUUID() } }, metadata),
    ]);
    const start = (role, settings) =>
      processes.start(role, ['argocd', ...flags({ redis: '127.0.0.1:6379', ...settings })], {
        ARGOCD_BINARY_NAME: role,
        // Makes the in-cluster address mean the cluster of KUBECONFIG.
        ARGOCD_FAKE_IN_CLUSTER: 'true',
        KUBECONFIG: client.kubeconfig,
        ARGOCD_GPG_ENABLED: 'false',
        ARGOCD_ASK_PASS_SOCK: processes.path('ask.sock'),
        ...Object.fromEntries(
          ['PLUGINSOCKFILEPATH', 'APP_CONF_PATH', 'TLS_DATA_PATH', 'SSH_DATA_PATH'].map((name) => [
            `ARGOCD_${name}`,
            processes.path('argocd'),
          ]),
        ),
      });
    processes.start('redis', ['redis-server', '--bind', '127.0.0.1', '--save', '']);
    await processes.listening(6379);
    start('argocd-repo-server', { address: '127.0.0.1', 'disable-tls': true, 'revision-cache-expiration': '1s' });
    await processes.listening(8081);
    start('argocd-application-controller', {
      namespace: NAMESPACE,
      'repo-server': '127.0.0.1:8081',
      'repo-server-plaintext': true,
      'app-resync': 5,
      'app-resync-jitter': 0,
    });
    await processes.listening(8082);
    return new ArgoCd(client);
  }

  applications() {
    return this.client.list('argoproj.io/v1alpha1', 'Application', NAMESPACE);
  }

  /** Waits until exactly these Applications exist, each Synced at the commit. The status alone can be that of an older one. */
  async synced(names, revision, seconds = undefined) {
    return until(
      `Argo CD to sync ${revision}`,
      async () => {
        const all = await this.applications();
        const isDone = ({ status, operation }) =>
          status?.sync?.status === 'Synced' &&
          status.sync.revision === revision &&
          !operation &&
          !status.conditions?.length;
        const states = all.map(({ metadata, status }) => [
          metadata.name,
          status?.sync?.status,
          status?.sync?.revision,
          status?.operationState?.message,
          status?.conditions,
          status?.resources?.filter((resource) => resource.status !== 'Synced'),
        ]);
        if (
          !all.every(isDone) ||
          all
            .map(({ metadata }) => metadata.name)
            .sort()
            .join() !== [...names].sort().join()
        )
          throw new Error(states.map((state) => `\n${JSON.stringify(state)}`).join(''));
        return all;
      },
      seconds,
    );
  }

  /** What the UI is served from: an Application's `resources-tree` or `managed-resources`. */
  shown(name, view) {
    const redis = (...args) => execFileSync('redis-cli', ['--raw', ...args]);
    const [key] = redis('keys', `app|${view}|${name}|*`).toString().split('\n');
    // Argo CD 2.12 does not end its gzip streams.
    return JSON.parse(
      gunzipSync(redis('get', key).subarray(0, -1), { finishFlush: constants.Z_SYNC_FLUSH }).toString(),
    );
  }

  /** Makes Argo CD compare everything again, with no cache. */
  async refreshed() {
    const annotation = 'argocd.argoproj.io/refresh';
    for (const { metadata } of await this.applications())
      await this.client.patch(application(metadata.name), { metadata: { annotations: { [annotation]: 'hard' } } });
    return until('the refresh', async () => {
      const all = await this.applications();
      return all.every(({ metadata }) => !metadata.annotations?.[annotation]) && all;
    });
  }
}
