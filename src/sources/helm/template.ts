import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { remember } from '../../model/collections';
import { sha256 } from '../../model/hash';
import { type Loaded, readOutput } from '../documents';
import type { Run } from '../programs';
import { CLOCK_AHEAD_SECONDS } from '../unstable';
import type { Chart } from './chart';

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

const ACTION = /\{\{.*?\}\}/gs;
/** The function `now`, or a string literal, inside which that is only a word. */
const NOW_OR_STRING = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|(?<![\w.$])now\b/g;

function withClockAhead(template: string): string {
  const later = `(dateModify "${CLOCK_AHEAD_SECONDS}s" now)`;
  return template.replace(ACTION, (action) =>
    /^\{\{-?\s*\/\*/.test(action)
      ? action
      : action.replace(NOW_OR_STRING, (match) => (match === 'now' ? later : match)),
  );
}

/** Two renders in one second would agree on a date. So a chart that asks the time is copied, with its clock ahead. */
function copyWithClockAhead({ contents }: Chart): string | undefined {
  if (contents.family.every(({ templates }) => withClockAhead(templates) === templates)) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-fleet-'));
  for (const [path, bytes] of contents.files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), /(?:^|\/)templates\//.test(path) ? withClockAhead(bytes.toString()) : bytes);
  }
  return folder;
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

/** The command that Argo CD runs. A `second` run is never taken for the first, so that the two can be compared. */
export function templateRun(input: TemplateInput, attempt: 'first' | 'second'): Run<Loaded> {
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
      const copy = attempt === 'second' ? copyWithClockAhead(chart) : undefined;
      return {
        args: [
          'template',
          copy ?? chart.location,
          ...flags,
          ...(hasRemoteSchema(chart) ? ['--skip-schema-validation'] : []),
        ],
        input: values,
        cleanUp: () => copy && rmSync(copy, { recursive: true, force: true }),
      };
    },
    read: (output) => readOutput(output, 'helm'),
  };
}
