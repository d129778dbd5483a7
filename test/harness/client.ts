import { execFile } from 'node:child_process';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';

/** A small client for one API server. */
export class Client {
  private readonly agent;
  private readonly resources = new Map();

  constructor(
    private readonly port,
    ca,
    private readonly token,
    readonly kubeconfig,
  ) {
    this.agent = new Agent({ ca, keepAlive: true, maxSockets: 16 });
  }

  /** Resolves to the status and the body, whatever the status. */
  async send(method, path, body = undefined, token = this.token) {
    const payload = body && JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(payload ?? ''),
    };
    const response = await new Promise((resolve, reject) => {
      request({ host: '127.0.0.1', port: this.port, agent: this.agent, method, path, headers }, resolve)
        .on('error', reject)
        .end(payload);
    });
    const received = await text(response);
    return {
      status: response.statusCode,
      body: response.headers['content-type']?.includes('json') ? JSON.parse(received) : received,
    };
  }

  async call(method, path, body = undefined) {
    const response = await this.send(method, path, body);
    if (response.status >= 300)
      throw new Error(`${method} ${path}: ${response.status} ${response.body.message ?? response.body}`);
    return response.body;
  }

  async collectionOf({ apiVersion, kind, metadata }) {
    const base = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    if (!this.resources.has(base + kind)) {
      const { resources = [] } = (await this.send('GET', base)).body;
      for (const resource of resources.filter(({ name }) => !name.includes('/')))
        this.resources.set(base + resource.kind, resource);
    }
    const resource = this.resources.get(base + kind);
    if (!resource) throw new Error(`the server has no ${kind} in ${apiVersion}`);
    return `${base}${resource.namespaced && metadata?.namespace ? `/namespaces/${metadata.namespace}` : ''}/${resource.name}`;
  }

  async pathOf(object) {
    return `${await this.collectionOf(object)}/${object.metadata.name}`;
  }

  async create(object, query = '') {
    return this.call('POST', `${await this.collectionOf(object)}?fieldValidation=Strict${query}`, object);
  }

  async createAll(objects) {
    for (const object of objects) await this.create(object);
  }

  /** Undefined if it does not exist. */
  async get(object) {
    const path = await this.pathOf(object);
    const { status, body } = await this.send('GET', path);
    if (status !== 200 && status !== 404) throw new Error(`GET ${path}: ${status}`);
    return status === 200 ? body : undefined;
  }

  async list(apiVersion, kind, namespace = undefined, query = '') {
    return (
      await this.call('GET', `${await this.collectionOf({ apiVersion, kind, metadata: { namespace } })}?${query}`)
    ).items;
  }

  pods(namespace = undefined, selector = {}) {
    const labelSelector = Object.entries(selector)
      .map((pair) => pair.join('='))
      .join();
    return this.list('v1', 'Pod', namespace, new URLSearchParams({ labelSelector }).toString());
  }

  async patch(object, patch) {
    return this.call('PATCH', await this.pathOf(object), patch);
  }

  async delete(object, options = {}) {
    return this.send('DELETE', await this.pathOf(object), options);
  }

  /** For whatever has to pass through Go's YAML reader, or kubectl's way of applying. */
  kubectl(args, input = '') {
    return new Promise((resolve, reject) => {
      const all = ['--kubeconfig', this.kubeconfig, '--cache-dir', `${this.kubeconfig}.cache`, ...args];
      const child = execFile('kubectl', all, { maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
        error ? reject(new Error(stderr)) : resolve(stdout),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }
}
