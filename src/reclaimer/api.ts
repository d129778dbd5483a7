import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import type { ApiNode } from './node';
import type { ApiPod } from './pods';

const ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const REQUEST_SECONDS = 15;
const WATCH_SECONDS = 300;
/** Small pages keep the agent's memory small on a full node. */
const PAGE_SIZE = 25;

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  readonly object: ApiPod;
}

/** All that the agent asks of the API server. */
export interface Api {
  node(): Promise<ApiNode>;
  /** Resolves to the resource version from which to watch. */
  listPods(onPod: (pod: ApiPod) => void): Promise<string>;
  /** Resolves once the watch is open. */
  watchPods(resourceVersion: string): Promise<AsyncIterable<WatchEvent>>;
  deletePod(name: string, uid: string): Promise<void>;
}

function callAs(
  account: string,
  method: string,
  path: string,
  body?: object,
  seconds = REQUEST_SECONDS,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const options = {
      method,
      path,
      host: process.env.KUBERNETES_SERVICE_HOST,
      port: process.env.KUBERNETES_SERVICE_PORT,
      // Some releases of Node match no IPv6 address in a certificate. Every API server's has this name.
      servername: 'kubernetes.default.svc',
      // Both are rotated on disk.
      ca: readFileSync(`${account}/ca.crt`),
      headers: {
        authorization: `Bearer ${readFileSync(`${account}/token`, 'utf8').trim()}`,
        ...(body && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(JSON.stringify(body)) }),
      },
      signal: AbortSignal.timeout(seconds * 1000),
    };
    request(options, (response) => {
      if ((response.statusCode ?? 500) < 300) resolve(response);
      else {
        const fail = (status?: unknown): void =>
          reject(
            new Error(`${method} ${path}: ${response.statusCode} ${(status as Error | undefined)?.message ?? ''}`),
          );
        json(response).then(fail, () => fail());
      }
    })
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

async function* eventsIn(response: IncomingMessage): AsyncIterable<WatchEvent> {
  const lines = createInterface({ input: response });
  response.on('close', () => lines.close());
  try {
    for await (const line of lines) yield JSON.parse(line);
  } finally {
    response.destroy();
  }
}

/** `account` is the folder of the ServiceAccount's token and CA. */
export function inClusterApi(nodeName: string, namespace: string, account = ACCOUNT): Api {
  const call = callAs.bind(undefined, account);
  const pods = (query: Record<string, string>): string =>
    `/api/v1/pods?${new URLSearchParams({ fieldSelector: `spec.nodeName=${nodeName}`, ...query })}`;
  return {
    node: async () => (await json(await call('GET', `/api/v1/nodes/${nodeName}`))) as ApiNode,
    async listPods(onPod) {
      for (let next = ''; ; ) {
        const response = await call('GET', pods({ limit: `${PAGE_SIZE}`, continue: next }));
        const { items, metadata } = (await json(response)) as {
          items: ApiPod[];
          metadata: { continue?: string; resourceVersion: string };
        };
        items.forEach(onPod);
        if (!metadata.continue) return metadata.resourceVersion;
        next = metadata.continue;
      }
    },
    async watchPods(resourceVersion) {
      const query = { watch: 'true', allowWatchBookmarks: 'true', resourceVersion, timeoutSeconds: `${WATCH_SECONDS}` };
      return eventsIn(await call('GET', pods(query), undefined, WATCH_SECONDS + REQUEST_SECONDS));
    },
    async deletePod(name, uid) {
      (await call('DELETE', `/api/v1/namespaces/${namespace}/pods/${name}`, { preconditions: { uid } })).resume();
    },
  };
}
