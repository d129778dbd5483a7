import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { Client } from './client';
import { flags, type Processes } from './processes';
import { until } from './until';

/** The port of the `kubernetes` Service, so that real pods can dial the server directly. */
const PORT = 443;
export const NODE_NAME = 'node-1';

function writeKubeconfig(processes: Processes, user: string, token: string): string {
  const path = processes.path(`${user}.kubeconfig`);
  const cluster = { server: `https://127.0.0.1:${PORT}`, 'certificate-authority': processes.path('server.crt') };
  const contexts = [{ name: 'test', context: { cluster: 'test', user } }];
  writeFileSync(
    path,
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'test',
      contexts,
      clusters: [{ name: 'test', cluster }],
      users: [{ name: user, user: { token } }],
    }),
  );
  return path;
}

/** Writes server.key and server.crt, with the names that a real API server's certificate has. */
export function writeServerCertificate(folder: string): void {
  const subject = [
    '-subj',
    '/CN=test',
    '-addext',
    'subjectAltName=DNS:kubernetes.default.svc,IP:127.0.0.1,IP:10.96.0.1',
  ];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', 'server.key', '-out', 'server.crt', ...subject],
    { cwd: folder, stdio: 'ignore' },
  );
}

/** Starts etcd and the API server. */
export async function startApiServer(processes: Processes, moreFlags: Record<string, string> = {}): Promise<Client> {
  writeServerCertificate(processes.folder);
  const [admin, node] = [randomUUID(), randomUUID()];
  writeFileSync(
    processes.path('tokens.csv'),
    `${admin},admin,1,system:masters\n${node},system:node:${NODE_NAME},2,system:nodes\n`,
  );
  writeKubeconfig(processes, 'node', node);
  const client = new Client(
    PORT,
    readFileSync(processes.path('server.crt')),
    admin,
    writeKubeconfig(processes, 'admin', admin),
  );

  const etcd = 'http://127.0.0.1:2379';
  processes.start('etcd', [
    'etcd',
    ...flags({
      'data-dir': 'etcd',
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'unsafe-no-fsync': true,
    }),
  ]);
  await processes.listening(2379);
  processes.start('kube-apiserver', [
    'kube-apiserver',
    ...flags({
      'etcd-servers': etcd,
      'secure-port': PORT,
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'tls-cert-file': 'server.crt',
      'tls-private-key-file': 'server.key',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'Node,RBAC',
      'service-cluster-ip-range': '10.96.0.0/24',
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': 'server.key',
      'service-account-signing-key-file': 'server.key',
      'kubelet-preferred-address-types': 'InternalIP',
      ...moreFlags,
    }),
  ]);
  await until('the API server', () => client.call('GET', '/readyz'));
  return client;
}

/** Starts etcd, the API server, the controller manager and the scheduler. */
export async function startControlPlane(processes: Processes, { hasKubelet = false } = {}): Promise<Client> {
  const client = await startApiServer(
    processes,
    // A node with no kubelet would otherwise be tainted, at once and again when it sends no heartbeat.
    hasKubelet ? {} : { 'bind-address': '127.0.0.1', 'disable-admission-plugins': 'TaintNodesByCondition' },
  );
  const common = {
    kubeconfig: client.kubeconfig,
    'secure-port': 0,
    'leader-elect': false,
    'kube-api-qps': 500,
    'kube-api-burst': 1000,
  };
  processes.start('kube-scheduler', ['kube-scheduler', ...flags(common)]);
  processes.start('kube-controller-manager', [
    'kube-controller-manager',
    ...flags({
      ...common,
      controllers: hasKubelet ? '*' : '*,-node-lifecycle-controller',
      'root-ca-file': 'server.crt',
      'service-account-private-key-file': 'server.key',
      'flex-volume-plugin-dir': 'flex',
    }),
  ]);
  await until('the controller manager', () => client.call('GET', '/api/v1/namespaces/default/serviceaccounts/default'));
  return client;
}
