import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { configMap, writeChart, writeImports } from '../support/charts';
import { expectRefusal, testProject } from '../support/project';

const ARCHIVE = 'charts/app-1.0.0.tgz';
const digestOf = (bytes) => createHash('sha256').update(bytes).digest('hex');

beforeEach(() => {
  const home = testProject();
  for (const part of ['CACHE', 'CONFIG', 'DATA']) vi.stubEnv(`HELM_${part}_HOME`, home.path(part));
});
afterEach(() => vi.unstubAllEnvs());

function packaged(value) {
  const source = writeChart(testProject(), 'app', {
    a: configMap('a', { value, helm: '{{ .Capabilities.HelmVersion.Version }}' }),
  });
  execFileSync('helm', ['package', 'charts/app'], { cwd: source.root });
  return readFileSync(source.path('app-1.0.0.tgz'));
}

/** One chart on loopback, both as an HTTP repository and as an OCI registry. */
async function repository() {
  const served = { archive: packaged('first'), requests: 0 };
  const server = createServer(({ url }, response) => {
    served.requests++;
    const chart = { apiVersion: 'v2', name: 'app', version: '1.0.0' };
    const config = Buffer.from(JSON.stringify(chart));
    const layer = (mediaType, bytes) => ({
      mediaType: `application/vnd.cncf.helm.${mediaType}`,
      digest: `sha256:${digestOf(bytes)}`,
      size: bytes.length,
    });
    const mediaType = 'application/vnd.oci.image.manifest.v1+json';
    const manifest = JSON.stringify({
      schemaVersion: 2,
      mediaType,
      config: layer('config.v1+json', config),
      layers: [layer('chart.content.v1.tar+gzip', served.archive)],
    });
    const body = {
      '/index.yaml': JSON.stringify({ apiVersion: 'v1', entries: { app: [{ ...chart, urls: ['app-1.0.0.tgz'] }] } }),
      '/app-1.0.0.tgz': served.archive,
      '/v2/team/app/manifests/1.0.0': manifest,
      [`/v2/team/app/manifests/sha256:${digestOf(manifest)}`]: manifest,
      [`/v2/team/app/blobs/sha256:${digestOf(config)}`]: config,
      [`/v2/team/app/blobs/sha256:${digestOf(served.archive)}`]: served.archive,
    }[url];
    const headers = body && {
      'content-type': body === manifest ? mediaType : 'application/octet-stream',
      'content-length': Buffer.byteLength(body),
      'docker-content-digest': `sha256:${digestOf(body)}`,
    };
    response.writeHead(body ? 200 : 404, headers).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const project = writeImports(testProject(), `app: helm({ chart: '${ARCHIVE}', namespace: 'shop' })`);
  return { served, project, urls: { http: `http://${host}`, oci: `oci://${host}/team` } };
}

test.each(['http', 'oci'])('a chart is fetched over %s and locked, and synth then needs no network', async (scheme) => {
  const { served, project, urls } = await repository();
  expect(await project.run('vendor', urls[scheme], 'app', '1.0.0')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`fetched ${ARCHIVE}`),
  });
  expect(JSON.parse(project.read('charts.lock.json'))).toEqual({
    lockVersion: 1,
    helm: expect.stringMatching(/^v[34]\.\d+\.\d+$/),
    charts: {
      [ARCHIVE]: { repository: urls[scheme], name: 'app', version: '1.0.0', sha256: digestOf(served.archive) },
    },
  });
  served.requests = 0;
  await project.synth();
  expect([(await project.run('vendor')).stdout, served.requests]).toEqual([expect.stringContaining('kept'), 0]);
});

test('an altered archive is refused and restored, and an altered repository is refused', async () => {
  const { served, project, urls } = await repository();
  await project.run('vendor', urls.http, 'app', '1.0.0');
  await expectRefusal(project.write(ARCHIVE, packaged('other')), /does not match its digest in charts.lock.json/);
  await project.run('vendor');
  await project.synth();
  served.archive = packaged('other');
  project.remove(ARCHIVE);
  expect([await project.run('vendor'), project.has(ARCHIVE)]).toMatchObject([
    { code: 1, stderr: expect.stringContaining('serves other bytes') },
    false,
  ]);
});

test('a repository that Helm knows by name is used by that name', async () => {
  const { project, urls } = await repository();
  await promisify(execFile)('helm', ['repo', 'add', 'mine', urls.http]);
  expect((await project.run('vendor', `${urls.http}/`, 'app', '1.0.0')).code).toBe(0);
});

test('a wrong version, a range and credentials write nothing', async () => {
  const { project, urls } = await repository();
  const results = [];
  for (const args of [
    [urls.http, 'app', '2.0.0'],
    [urls.http, 'app', '^1'],
    [urls.http.replace('//', '//bot:hunter2@'), 'app', '1.0.0'],
    [urls.http],
  ])
    results.push(await project.run('vendor', ...args));
  expect(results.map(({ code }) => code)).toEqual([1, 2, 2, 2]);
  expect([project.has('charts.lock.json'), project.has('charts'), JSON.stringify(results).includes('hunter2')]).toEqual(
    [false, false, false],
  );
});

test('another Helm is named when dist changes', async () => {
  const { project, urls } = await repository();
  await project.run('vendor', urls.http, 'app', '1.0.0');
  await project.synth();
  vi.stubEnv('FLEET_HELM', process.env.FLEET_TEST_OTHER_HELM);
  await expectRefusal(project, /This is Helm v\d.*charts.lock.json records v\d/, 1, '--check');
  await project.run('vendor');
  expect((await project.synth()).stdout).not.toContain('This is Helm');
});
