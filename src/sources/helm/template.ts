import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { remember } from '../../model/collections';
import { sha256 } from '../../model/hash';
import type { Run } from '../programs';
import { type Chart, type StoredChart, withTemplates } from './chart';
import { withClockAhead, withUnstableCallsFailing } from './unstable-functions';

/** All that decides what a chart gives. */
export interface TemplateInput {
  readonly chart: Chart;
  readonly releaseName: string;
  readonly namespace: string;
  readonly kubernetesVersion: string;
  readonly apiVersions: readonly string[];
  /** As YAML. */
  readonly values: string;
}

/**
 * A `guarded` run fails if the chart uses chance or the clock, so its output needs no second opinion.
 * Failing that, a `first` run is compared with a `second`, whose clock is ahead.
 */
export type Attempt = 'guarded' | 'first' | 'second';

const REWRITES = { guarded: withUnstableCallsFailing, second: withClockAhead };
const copies = new WeakMap<Chart, Map<Attempt, StoredChart>>();

function copyOf(chart: Chart, attempt: keyof typeof REWRITES): StoredChart {
  const rewrite = REWRITES[attempt];
  return remember(
    remember(copies, chart, () => new Map()),
    attempt,
    () => withTemplates(chart.stored, rewrite),
  );
}

/** Writes it into a new folder, and gives its path there. */
function writeCopy(copy: StoredChart, folder: string): string {
  const location = join(folder, Buffer.isBuffer(copy) ? 'chart.tgz' : 'chart');
  for (const [path, bytes] of Buffer.isBuffer(copy) ? [['', copy] as const] : copy) {
    mkdirSync(dirname(join(location, path)), { recursive: true });
    writeFileSync(join(location, path), bytes);
  }
  return location;
}

const remoteSchemas = new WeakMap<Chart, boolean>();

/** Helm would fetch such a schema. */
export function hasRemoteSchema(chart: Chart): boolean {
  return remember(remoteSchemas, chart, () =>
    chart.contents.family.some(({ files }) =>
      /"\$ref"\s*:\s*"https?:/.test(String(files.get('values.schema.json') ?? '')),
    ),
  );
}

/** The command that Argo CD runs. */
export function templateRun(input: TemplateInput, attempt: Attempt): Run {
  const { chart, releaseName, namespace, kubernetesVersion, apiVersions, values } = input;
  const flags = [
    `--name-template=${releaseName}`,
    `--namespace=${namespace}`,
    `--kube-version=${kubernetesVersion}`,
    `--api-versions=${apiVersions.join()}`,
    '--include-crds',
    '--values=-',
  ];
  return {
    program: 'helm',
    key: sha256([attempt, chart.digest, ...flags, values]),
    prepare() {
      const folder = attempt === 'first' ? undefined : mkdtempSync(join(tmpdir(), 'cdk8s-fleet-'));
      return {
        args: [
          'template',
          folder && attempt !== 'first' ? writeCopy(copyOf(chart, attempt), folder) : chart.location,
          ...flags,
          ...(hasRemoteSchema(chart) ? ['--skip-schema-validation'] : []),
        ],
        input: values,
        cleanUp: () => folder && rmSync(folder, { recursive: true, force: true }),
      };
    },
    isRepeatable: () => attempt === 'guarded',
  };
}
