/** Renders the charts of one environment, which see one another's CRDs. */
import type { Finding } from '../../checks/rule';
import type { CacheKey } from '../../files/cache';
import { type ChartComponent, type Environment, factsOf } from '../../fleet/fleet';
import { apiVersionsOf, kindsServedBy } from '../../model/api-versions';
import { sortedUnique } from '../../model/collections';
import type { KubeObject } from '../../model/object';
import { fullVersionOf } from '../../model/version';
import { isEqual } from '../../plan/equal';
import { writeYaml } from '../../yaml/write';
import { adjust, selectObjects } from '../adjust';
import type { BuiltComponent } from '../build';
import { onBehalfOf } from '../component-error';
import { objectsOrThrow } from '../documents';
import type { ImportedFiles } from '../files';
import type { Steps } from '../steps';
import { unstableFindings } from '../unstable';
import { mistypedValues } from './mistyped';
import { type ChartOutput, outputsOf, secondOutputsOf } from './outputs';
import { waysAroundSecret } from './secret-values';
import { hasRemoteSchema, type TemplateInput } from './template';
import { mergeValues } from './values';

interface ChartRelease {
  readonly component: ChartComponent;
  readonly input: Omit<TemplateInput, 'apiVersions'>;
  readonly findings: readonly Finding[];
}

interface Round {
  readonly outputs: readonly ChartOutput[];
  /** What the charts' own CRDs serve, chart by chart. */
  readonly served: readonly (readonly string[])[];
}

const UNSTABLE_REMEDY =
  'Give the chart a fixed value or an existing Secret in place of what it generates, or take the field out with `filter` or `patches`.';

function releaseOf(component: ChartComponent, environment: Environment, files: ImportedFiles): ChartRelease {
  const { chart: path, namespace, releaseName = component.name, values: given = {} } = component.source;
  const chart = files.chartAt(path);
  const layers = typeof given === 'function' ? given(environment.cluster, factsOf(environment)) : given;
  const values = mergeValues(layers, (file) => files.valuesAt(file));
  const kubernetesVersion = fullVersionOf(environment.cluster.kubernetesVersion);
  return {
    component,
    input: { chart, releaseName, namespace, kubernetesVersion, values: writeYaml(values) },
    findings: mistypedValues(chart, values),
  };
}

function* renderWith(
  customKinds: readonly string[],
  releases: readonly ChartRelease[],
  environment: Environment,
): Steps<Round> {
  const apiVersions = apiVersionsOf(environment.cluster, customKinds);
  const outputs = yield* outputsOf(releases.map(({ input }) => ({ ...input, apiVersions })));
  const served = releases.map(({ component }, index) => {
    const { loaded: output } = outputs[index] as ChartOutput;
    // A chart may fail until another's CRD is there.
    return 'failure' in output
      ? []
      : onBehalfOf(component, () => kindsServedBy(selectObjects(output.objects, component.source, environment)));
  });
  return { outputs, served };
}

/** A chart may render more once it sees a CRD, and that may be another CRD. So this goes on until no kind is new. */
function* renderUntilSettled(
  releases: readonly ChartRelease[],
  environment: Environment,
  known: readonly string[],
  files: ImportedFiles,
): Steps<Round> {
  const withKnown = (served: Round['served']): string[] => sortedUnique([...known, ...served.flat()]);
  const { servedKinds, cache } = files;
  const keyOf = ({ input: { chart, ...rest } }: ChartRelease): CacheKey => [
    'kinds',
    chart.digest,
    JSON.stringify([rest, known]),
  ];
  // The same charts most likely serve what they did in the last environment or run, and then one round is enough.
  const expected = withKnown(
    releases.map((release) => {
      const kinds = servedKinds.get(release.input.chart.path) ?? cache.get<string[]>(keyOf(release));
      if (kinds) servedKinds.set(release.input.chart.path, kinds);
      return kinds ?? [];
    }),
  );
  let round = yield* renderWith(expected, releases, environment);
  if (isEqual(withKnown(round.served), expected)) return round;
  for (let kinds = withKnown([]), count = -1; kinds.length > count; kinds = withKnown([kinds, ...round.served])) {
    count = kinds.length;
    round = yield* renderWith(kinds, releases, environment);
    for (const [index, release] of releases.entries()) {
      const served = round.served[index] ?? [];
      servedKinds.set(release.input.chart.path, served);
      // The first round's is the one that stays, so a later run expects no more than it would have found.
      cache.set(keyOf(release), served);
    }
  }
  return round;
}

/** `others` are the objects of the environment's other components. */
export function* renderCharts(
  components: readonly ChartComponent[],
  others: readonly KubeObject[],
  environment: Environment,
  files: ImportedFiles,
): Steps<BuiltComponent[]> {
  const releases = components.map((component) => onBehalfOf(component, () => releaseOf(component, environment, files)));
  const { outputs } = yield* renderUntilSettled(releases, environment, kindsServedBy(others), files);
  const firsts = components.map((component, index) =>
    onBehalfOf(component, () => objectsOrThrow((outputs[index] as ChartOutput).loaded)),
  );
  const seconds = yield* secondOutputsOf(outputs);
  return releases.map(({ component, input: { chart }, findings }, index) =>
    onBehalfOf(component, () => {
      const adjusted = (objects: readonly KubeObject[]) =>
        adjust(component.name, objects, component.source, environment);
      const [first = [], second] = [firsts[index], seconds.get((outputs[index] as ChartOutput).input)];
      const output = adjusted(first);
      // What the user filters or patches away may differ. A chart that fails on another day proves nothing.
      const isRepeated = !second || 'failure' in second || isEqual(first, second.objects);
      const unstable = isRepeated
        ? []
        : unstableFindings(output.objects, adjusted(second.objects).objects, UNSTABLE_REMEDY);
      return {
        ...output,
        component,
        notes: [
          ...output.notes,
          ...(hasRemoteSchema(chart)
            ? ["the chart's schema refers to a URL, so the values are not checked against it."]
            : []),
        ],
        findings: [...findings, ...unstable.map((finding) => ({ ...finding, file: chart.path }))],
        secretRemedy: (secret: KubeObject) => waysAroundSecret(chart.contents, secret),
      };
    }),
  );
}
