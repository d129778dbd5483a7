import { once } from 'node:events';
import { createServer } from 'node:https';
import { expect, onTestFinished, test, vi } from 'vitest';
import { inClusterApi } from '../../src/reclaimer/api';
import { writeServerCertificate } from '../harness/control-plane';
import { testProject } from '../support/project';

/** The certificate does not name ::1, so only the server's name can verify it. */
async function accountForServerOn(host) {
  const account = testProject().write('token', 'the-token\n');
  writeServerCertificate(account.root);
  account.write('ca.crt', account.read('server.crt'));
  const server = createServer({ key: account.read('server.key'), cert: account.read('server.crt') }, (request, reply) =>
    reply.end(JSON.stringify({ path: request.url, authorization: request.headers.authorization })),
  ).listen(0, host);
  await once(server, 'listening');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', host).stubEnv('KUBERNETES_SERVICE_PORT', String(server.address().port));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
  });
  return account;
}

test.each(['::1', '127.0.0.1'])("the agent's client reaches a TLS server on %s", async (host) => {
  const { root } = await accountForServerOn(host);
  expect(await inClusterApi('n0', 'demo', root).node()).toEqual({
    path: '/api/v1/nodes/n0',
    authorization: 'Bearer the-token',
  });
});

test('and still refuses a certificate from another authority', async () => {
  const account = await accountForServerOn('::1');
  writeServerCertificate(account.root);
  account.write('ca.crt', account.read('server.crt'));
  await expect(inClusterApi('n0', 'demo', account.root).node()).rejects.toThrow(/certificate/);
});
