import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { fromCondaForge, HELM_3, HELM_4_AND_KUSTOMIZE } from './programs';

const vitest = join(dirname(require.resolve('vitest/package.json')), 'vitest.mjs');
const [helm3, helm4] = [fromCondaForge(HELM_3), fromCondaForge(...HELM_4_AND_KUSTOMIZE)];

const codes = [
  [helm4, helm3],
  [helm3, helm4],
].map(([own, other]) => {
  const env = {
    ...process.env,
    PATH: [own, other, process.env.PATH].join(':'),
    FLEET_TEST_OTHER_HELM: `${other}/helm`,
  };
  return (
    spawnSync(process.execPath, [vitest, 'run', '--project', 'charts', ...process.argv.slice(2)], {
      stdio: 'inherit',
      env,
    }).status ?? 1
  );
});
process.exit(Math.max(...codes));
