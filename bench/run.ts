/** npm run bench [-- case...]. Prints the table of docs/performance.md. */
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { greatest, groupBy, sum } from '../src/model/collections';
import { fromCondaForge } from '../test/harness/programs';
import { editImage, RELEASES, writeChartFleet } from './charts';
import {
  valuesFor,
  writeChart,
  writeCluster,
  writeInventories,
  writeManifests,
  writeOurs,
  writeOverlays,
  writeValues,
} from './fleets';
import { type Command, compare, type Measure, runOnce } from './measure';
import { asFromChart, canonical, confirmSame, objectsIn } from './same-objects';
import { CHECKOUT, Workspace } from './workspace';

// The tests' helpers have no types, so the type checker must not follow this.
const { dumpOf, loadedCluster } = require('../test/support/loaded-cluster') as {
  loadedCluster(size: { workers: number; workloads: number; load: number }): object[];
  dumpOf(objects: object[]): object[];
};

const scratch = mkdtempSync(join(tmpdir(), 'fleet-bench-'));
const FLEET = `node ${JSON.stringify(join(CHECKOUT, 'lib/cli.js'))}`;
const CHARTS = process.env.FLEET_BENCH_CHARTS;
const COMMIT =
  'git init -q && git add dist && git -c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0 commit -qm Base';
/** A cold run has neither. */
const WRITTEN = ['dist', 'node_modules/.cache'];
let workspaces = 0;

const newWorkspace = (): Workspace => new Workspace(join(scratch, `${workspaces++}`));

/** One fleet, as each renderer takes it. */
function fleetOf(count: number, fleet: Parameters<typeof writeOurs>[1] = 'services-fleet') {
  const workspace = newWorkspace();
  const values = valuesFor(count);
  writeValues(workspace, values);
  writeOurs(workspace, fleet);
  writeChart(workspace);
  if (count <= 100) writeOverlays(workspace, values);
  if (fleet === 'patterns-fleet') writeInventories(workspace, values);
  const command = (line: string, prepare?: () => void): Command => ({ workspace, line, prepare });
  const clean = (): void => workspace.remove(...WRITTEN);
  let edits = 0;
  const edit = (changed: number) => (): void => {
    edits++;
    writeValues(
      workspace,
      values.map((each, index) => (index < changed ? { ...each, tag: `v2.${edits}.0` } : each)),
    );
  };
  return {
    workspace,
    command,
    edit,
    cold: command(`${FLEET} synth`, clean),
    edited: command(`${FLEET} synth`, edit(1)),
    library: command('node library.js', clean),
    helm: command('helm template fleet chart --values values.json'),
    kustomize: command('mkdir -p built && ls overlays | xargs -P 2 -I @ kustomize build overlays/@ -o built/@.yaml'),
    stock: command(`node ${JSON.stringify(require.resolve('ts-node/dist/bin'))} environments/stock-app.ts`),
  };
}

/** 100 clusters of four public charts. The releases in `ownValues` have other values in each. */
function chartFleetOf(folder: string, ownValues: readonly string[], count = 100) {
  const workspace = newWorkspace();
  writeOurs(workspace, 'charts-fleet');
  writeChartFleet(workspace, folder, count, ownValues);
  const command = (line: string, prepare?: () => void): Command => ({ workspace, line, prepare });
  let edits = 0;
  const edit = (): void => editImage(workspace, `v1.${++edits}.0`);
  return {
    workspace,
    command,
    cold: command(`${FLEET} synth`, () => workspace.remove(...WRITTEN)),
    edited: command(`${FLEET} synth`, edit),
    plan: command(`${FLEET} plan`, edit),
    helm: command("mkdir built && xargs -a helm-commands.txt -d '\\n' -P 2 -n 1 sh -c", () =>
      workspace.remove('built'),
    ),
  };
}

function confirmSameObjects(): void {
  const { workspace, cold, helm, kustomize, stock } = fleetOf(3);
  const objectsFrom = (command: Command, filesOf: () => string[]) => {
    runOnce(command);
    return objectsIn(workspace, filesOf());
  };
  const ourFiles = (): string[] => workspace.filesIn('dist').filter((path) => !path.includes('_argocd'));
  const ours = objectsFrom(cold, ourFiles);
  confirmSame(
    ours,
    objectsFrom(helm, () => ['output.txt']),
  );
  confirmSame(
    ours,
    objectsFrom(kustomize, () => workspace.filesIn('built')),
  );
  confirmSame(
    ours,
    objectsFrom(stock, () => workspace.filesIn('out')),
  );
  const differing =
    [...groupBy(canonical(ours), (text) => text).values()].filter(({ length }) => length === 1).length / 3;
  const lines = sum(ourFiles(), (path) => workspace.read(path).split('\n').length - 1) / 3;
  console.log(
    `All four render the same objects. Per environment: ${ours.length / 3} objects, ${differing} of them its own, in ${lines} lines.`,
  );
}

function confirmSameChartObjects(folder: string): void {
  const { workspace, cold, helm } = chartFleetOf(folder, RELEASES, 3);
  for (const command of [cold, helm]) runOnce(command);
  let count = 0;
  for (const cluster of Object.keys(JSON.parse(workspace.read('releases.json')))) {
    for (const release of RELEASES) {
      const from = (files: string[]) => asFromChart(objectsIn(workspace, files), release);
      const ours = from(workspace.filesIn(`dist/${cluster}/${release}`));
      confirmSame(ours, from([`built/${cluster}-${release}.yaml`]));
      count += ours.length;
    }
  }
  const bytes = sum(workspace.filesIn('dist'), (path) => workspace.read(path).length);
  console.log(
    `Helm gives the same from the charts. Per cluster: ${count / 3} objects, in ${(bytes / 3e6).toFixed(1)} MB.`,
  );
}

const shown = ({ seconds, megabytes }: Measure): string => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
const verdict = (target: string, isMet: boolean): string => `${target}: ${isMet ? 'met' : '**missed**'}`;

function faster(work: string, ours: Measure, peer: string, theirs: Measure, target?: number, alsoHolds = true): void {
  const ratio = theirs.seconds / ours.seconds;
  console.log(
    `| ${work} | ${shown(ours)} | ${peer}: ${shown(theirs)} | ${ratio.toFixed(ratio < 3 ? 2 : 1)}x as fast | ${target ? verdict(`${target}x`, ratio >= target && alsoHolds) : ''} |`,
  );
}

function within(work: string, ours: Measure, base: string, theirs: Measure, limit?: number, alsoHolds = true): void {
  const ratio = ours.seconds / theirs.seconds;
  console.log(
    `| ${work} | ${shown(ours)} | ${base}: ${shown(theirs)} | ${ratio.toFixed(1)}x the time | ${limit ? verdict(`at most ${limit}x`, ratio <= limit && alsoHolds) : ''} |`,
  );
}

const CASES: Record<string, () => void> = {
  charts() {
    if (!CHARTS) return;
    const { workspace, command, cold, edited, plan, helm } = chartFleetOf(CHARTS, ['ingress']);
    const result = compare(3, { helm, cold, edited });
    const isSmall = result.cold.megabytes < 1000;
    faster('synth, 100 clusters of four charts, cold, under 1 GB', result.cold, 'Helm', result.helm, 3, isSmall);
    faster('the same, after an edit to one cluster', result.edited, 'Helm', result.helm, 10);
    runOnce(command(COMMIT));
    const after = compare(5, { plan, edited });
    within('plan, one image changed in that fleet', after.plan, 'synth after an edit', after.edited, 1.5);
    workspace.remove('.');
  },
  distinct() {
    if (!CHARTS) return;
    const { workspace, cold, helm } = chartFleetOf(CHARTS, RELEASES);
    const result = compare(3, { helm, cold });
    faster("synth, 100 clusters of four charts, cold, no chart's values alike", result.cold, 'Helm', result.helm, 0.8);
    workspace.remove('.');
  },
  1000() {
    const { cold, edited, helm } = fleetOf(1000);
    const result = compare(5, { helm, cold, edited });
    faster(
      'synth, 1,000 environments, cold, in no more memory',
      result.cold,
      'Helm',
      result.helm,
      3,
      result.cold.megabytes <= result.helm.megabytes,
    );
    faster('synth, 1,000, after an edit to one', result.edited, 'Helm', result.helm, 4);
  },
  100() {
    const { cold, helm, kustomize, stock } = fleetOf(100);
    const result = compare(9, { helm, cold });
    faster('synth, 100, cold', result.cold, 'Helm', result.helm, 1);
    faster('synth, 100, cold', result.cold, 'Kustomize', runOnce(kustomize));
    faster('synth, 100, cold', result.cold, 'stock cdk8s', runOnce(stock));
  },
  3() {
    const { cold, edited, stock } = fleetOf(3);
    runOnce(cold);
    const result = compare(9, { stock, edited });
    faster('synth, 3, after an edit', result.edited, 'stock cdk8s', result.stock, 3);
  },
  10000() {
    const [large, small] = [fleetOf(10_000), fleetOf(1000)];
    const result = compare(3, { large: large.cold, small: small.cold });
    const folders = groupBy(large.workspace.filesIn('dist/_argocd'), dirname);
    const bytes = greatest([...folders.values()], (files) => sum(files, (file) => large.workspace.read(file).length));
    within(
      `synth, 10,000, cold (largest Application: ${(bytes / 1e6).toFixed(1)} of 10 MB)`,
      result.large,
      '1,000',
      result.small,
      11,
      bytes <= 1e7,
    );
  },
  check() {
    const workspace = newWorkspace();
    writeManifests(workspace, 'all.yaml', 50e6);
    const parse = `require(${JSON.stringify(require.resolve('yaml'))}).parseAllDocuments(require("fs").readFileSync("all.yaml", "utf8"))`;
    const { ours } = compare(3, { ours: { workspace, line: `${FLEET} check all.yaml` } });
    faster(
      'check, 50 MB',
      ours,
      '`yaml` parsing it',
      runOnce({ workspace, line: `node --max-old-space-size=8000 -e '${parse}'` }),
      3,
    );
  },
  nodes() {
    const workspace = newWorkspace();
    for (const count of [500, 5000]) writeCluster(workspace, `${count}.yaml`, count, 1000);
    for (const command of ['check', 'where']) {
      const on = (count: number): Command => ({ workspace, line: `${FLEET} ${command} ${count}.yaml` });
      const { large, small } = compare(3, { large: on(5000), small: on(500) });
      within(
        `${command}, 5,000 nodes and 1,000 workloads, under 1 GB`,
        large,
        '500 nodes',
        small,
        12,
        large.megabytes < 1000,
      );
    }
  },
  survive() {
    const workspace = newWorkspace();
    const cluster = loadedCluster({ workers: 497, workloads: 998, load: 0.68 });
    writeCluster(workspace, 'varied.yaml', 500, 1000);
    workspace.write('full.json', { apiVersion: 'v1', kind: 'List', items: cluster });
    workspace.write('dump.json', { apiVersion: 'v1', kind: 'List', items: dumpOf(cluster) });
    const kinds = {
      'varied.yaml': 'of many kinds',
      'full.json': 'two thirds full',
      'dump.json': 'the same with its Pods',
    };
    for (const [file, kind] of Object.entries(kinds)) {
      // These clusters do not survive everything, which is exit 1.
      const on = (command: string): Command => ({ workspace, line: `${FLEET} ${command} ${file}; [ $? -le 1 ]` });
      const { survive, check } = compare(3, { survive: on('survive'), check: on('check') });
      within(`survive, 500 nodes and 1,000 workloads, ${kind}`, survive, 'check', check, 5);
    }
  },
  plan() {
    const { workspace, command, cold, edit } = fleetOf(1000);
    runOnce(cold);
    runOnce(command(COMMIT));
    const result = compare(3, {
      one: command(`${FLEET} plan`, edit(1)),
      all: command(`${FLEET} plan`, edit(1000)),
      cold,
    });
    within('plan, 1,000, one changed', result.one, 'cold synth', result.cold, 2);
    within('plan, 1,000, every Deployment changed', result.all, 'cold synth', result.cold, 2);
    workspace.remove('.git');
  },
  library() {
    const { workspace, command, cold, library } = fleetOf(1000);
    workspace.write(
      'environments/library.ts',
      "import { synth } from 'cdk8s-fleet';\nimport fleet from './index';\nsynth(fleet);\n",
    );
    runOnce(
      command(
        `${JSON.stringify(join(CHECKOUT, 'node_modules/.bin/esbuild'))} environments/library.ts --bundle --packages=external --platform=node --outfile=library.js`,
      ),
    );
    const result = compare(3, { library, cold });
    within('`synth()` from the library, on one thread, 1,000, cold', result.library, 'the command', result.cold);
  },
  patterns() {
    const [patterns, services] = [fleetOf(1000, 'patterns-fleet'), fleetOf(1000)];
    const result = compare(3, { cold: patterns.cold, edited: patterns.edited, services: services.cold });
    within('synth, 1,000 of the five patterns with inventories, cold', result.cold, 'the first fleet', result.services);
    within('the same, after an edit to one', result.edited, 'cold', result.cold);
  },
};

try {
  process.env.PATH = `${fromCondaForge('kubernetes-helm=4.2', 'kustomize=5.8', 'time')}:${process.env.PATH}`;
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}.`);
  confirmSameObjects();
  if (CHARTS) confirmSameChartObjects(CHARTS);
  else console.log('The cases with charts are left out. FLEET_BENCH_CHARTS names the folder of their archives.');
  console.log('\n| Work | cdk8s-fleet | Against | Ratio | Target |\n|---|---|---|---|---|');
  const chosen = process.argv.slice(2);
  for (const [name, run] of Object.entries(CASES)) if (chosen.length === 0 || chosen.includes(name)) run();
} finally {
  if (process.env.BENCH_KEEP) console.log(`The fleets are in ${scratch}.`);
  else rmSync(scratch, { recursive: true, force: true });
}
