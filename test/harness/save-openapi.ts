/** Saves the OpenAPI document of each given Kubernetes release, as it starts by default and with every API on. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startApiServer } from './control-plane';
import { Processes } from './processes';
import { fromCondaForge } from './programs';
import { runSandboxed } from './sandbox';
import { until } from './until';

const SETUPS = {
  default: {},
  all: { 'runtime-config': 'api/all=true', 'feature-gates': 'AllAlpha=true,AllBeta=true' },
};

async function save(folder: string, release: string): Promise<number> {
  for (const [name, flags] of Object.entries(SETUPS)) {
    const processes = new Processes();
    const client = await startApiServer(processes, flags);
    // The documents of the two servers behind the aggregator come a moment after its own.
    const document = await until('the whole document', async () => {
      const reply = await client.call('GET', '/openapi/v2');
      // Older releases call it plain text.
      const body = typeof reply === 'string' ? JSON.parse(reply) : reply;
      const groups = ['apps', 'apiextensions.k8s.io', 'apiregistration.k8s.io'];
      return groups.every((group) => body.paths[`/apis/${group}/v1/`]) && body;
    });
    writeFileSync(join(folder, `${release}.${name}.json`), JSON.stringify(document));
    await processes.stop();
  }
  return 0;
}

async function main(folder: string, releases: readonly string[]): Promise<number> {
  if (process.env.FLEET_SANDBOX) return save(folder, releases[0]);
  mkdirSync(folder, { recursive: true });
  for (const release of releases) {
    const code = await runSandboxed({
      suite: [require.resolve('ts-node/dist/bin'), __filename, folder, release],
      programs: [fromCondaForge(`kubernetes-server=${release}`), fromCondaForge('etcd=3.4.16')],
    });
    if (code !== 0) return code;
  }
  return 0;
}

main(resolve(process.argv[2]), process.argv.slice(3)).then((code) => process.exit(code));
