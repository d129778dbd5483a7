/** What the stock `cdk8s synth` runs: our `synth`, and then a copy of dist for cdk8s to list. */
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';

const { status } = spawnSync(process.execPath, ['scripts/fleet.js', 'synth'], { stdio: 'inherit' });
if (status === 0) cpSync('dist', process.env.CDK8S_OUTDIR ?? 'cdk8s.out', { recursive: true });
process.exitCode = status ?? 1;
