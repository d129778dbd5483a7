import * as v from 'valibot';
import { WAIVERS } from '../checks/waivers';
import { type ClusterFacts, inspectCluster } from '../model/cluster';
import { groupBy, isRecord, valueAt } from '../model/collections';
import { collectProblems, describeProblem, inspectChoice } from '../model/problem';
import { SCENARIOS } from '../model/survival';
import { quote } from '../model/text';
import { COMPONENT_ARGO_CD, ENVIRONMENT_ARGO_CD, endlessRetryProblems, FLEET_ARGO_CD } from './argo-cd-schema';
import type { Environment, Fleet } from './fleet';
import { describeIssue, flag, HOLDS_CREDENTIALS, name, refuseProblems, setting, text } from './schema';

const url = (pattern: RegExp, expected: string) =>
  v.pipe(
    // The message leaves the value out, since it holds a secret.
    v.custom<string>(
      (value) => !HOLDS_CREDENTIALS.test(String(value)),
      'holds credentials or a query, which would be written to dist: give them to Argo CD instead',
    ),
    setting((value) => pattern.test(value), expected),
  );

const rules = v.optional(
  v.array(v.looseObject({ id: v.pipe(v.string(), v.nonEmpty()), remedy: v.string(), check: v.function() })),
);
const waivers = v.optional(WAIVERS);
const survives = v.optional(v.array(v.picklist(SCENARIOS)));

const FUNCTION = v.function('must be a function of (chart, cluster), or come from helm(), kustomize() or manifests()');
const localPath = setting(
  (value) => value !== '' && !value.includes('://'),
  'a path in the project. `cdk8s-fleet vendor` fetches charts',
);
const optionalText = v.optional(v.string());
const PATCH = v.strictObject({
  target: v.strictObject({
    kind: optionalText,
    name: v.optional(v.pipe(v.string(), v.nonEmpty('must not be empty'))),
    namespace: optionalText,
  }),
  patch: v.union([v.function(), v.array(v.unknown())]),
});
const IMPORT = {
  site: v.optional(v.unknown()),
  namespace: v.optional(name),
  createNamespace: flag,
  filter: v.optional(v.function()),
  patches: v.optional(v.array(PATCH)),
  build: v.optional(v.function()),
};
const IMPORT_SOURCE = v.variant('type', [
  v.strictObject({
    ...IMPORT,
    type: v.literal('helm'),
    chart: localPath,
    namespace: name,
    releaseName: v.optional(name),
    values: v.optional(v.unknown()),
  }),
  v.strictObject({ ...IMPORT, type: v.literal('kustomize'), path: localPath }),
  v.strictObject({
    ...IMPORT,
    type: v.literal('manifests'),
    path: v.lazy((input) => (Array.isArray(input) ? v.array(localPath) : localPath)),
  }),
]);
const DEFINITION = v.strictObject({
  source: v.lazy((input) => (isRecord(input) ? IMPORT_SOURCE : FUNCTION)),
  argocd: v.optional(COMPONENT_ARGO_CD),
  waivers,
});
const COMPONENT = v.lazy((input) => (isRecord(input) ? DEFINITION : FUNCTION));

const ENVIRONMENT = v.strictObject({
  name,
  stage: v.optional(name),
  // `inspectCluster` sees to the facts, and a team may add its own for its components.
  cluster: v.looseObject({ server: url(/^https?:\/\/[^\s*]+$/, 'the URL of the API server') }),
  argocd: v.optional(ENVIRONMENT_ARGO_CD),
  components: v.record(v.string(), COMPONENT),
  inventory: v.optional(v.string()),
  survives,
  namespace: v.optional(name),
  clusterScopedKinds: v.optional(
    v.array(text((value) => /^[a-z0-9.-]+\/[A-Z]\w*$/.test(value), 'of the form "example.com/Kind"')),
  ),
  rules,
  waivers,
});

const FLEET = v.strictObject({
  repoUrl: url(/^[^\s*]+$/, 'the URL of the Git repository'),
  environments: v.pipe(v.array(ENVIRONMENT), v.nonEmpty('must hold at least one environment')),
  stages: v.optional(
    v.pipe(
      v.array(name),
      v.nonEmpty('must hold at least one stage'),
      v.checkItems(
        (stage, index, all) => all.indexOf(stage) === index,
        ({ input }) => `names ${quote(input)} a second time`,
      ),
    ),
  ),
  argocd: v.optional(FLEET_ARGO_CD),
  rules,
  waivers,
});

function problemsOf({ stage, cluster, components }: Environment, { stages }: Fleet): string[] {
  const misnamed = Object.keys(components).flatMap((each) => v.safeParse(name, each).issues ?? []);
  return [
    ...collectProblems((report) => inspectCluster(cluster, report)).map(describeProblem),
    ...collectProblems((report) => stages && inspectChoice(stage, stages, ['stage'], report)).map(describeProblem),
    ...(stage !== undefined && !stages ? ['stage is set, but the fleet has no `stages`: list them in order'] : []),
    ...misnamed.map(({ message }) => `a component's name ${message}`),
  ];
}

export function validateFleet(candidate: unknown): Fleet {
  const heading = 'The fleet is invalid.';
  const misshapen = (v.safeParse(FLEET, candidate).issues ?? []).map((issue) => {
    const [list, index] = (issue.path ?? []).map(({ key }) => key as string);
    const environment = list === 'environments' && index !== undefined && valueAt(candidate, [list, index, 'name']);
    return environment ? `Environment ${quote(environment)}: ${describeIssue(issue, 2)}` : describeIssue(issue);
  });
  refuseProblems(heading, misshapen);
  const fleet = candidate as Fleet;
  const problems = [...groupBy(fleet.environments, (each) => each.name)].flatMap(([each, [environment, twin]]) => [
    ...(twin ? [`Two environments are called ${quote(each)}: rename one`] : []),
    ...problemsOf(environment, fleet).map((problem) => `Environment ${quote(each)}: ${problem}`),
  ]);
  refuseProblems(heading, [...problems, ...endlessRetryProblems(fleet)]);
  return fleet;
}

/** The part of a fleet's settings that the library's `check` takes. */
export function validateCheckOptions(options: { readonly cluster?: ClusterFacts }): void {
  refuseProblems('The options are invalid.', [
    ...(v.safeParse(v.looseObject({ rules, waivers, survives }), options).issues ?? []).map((issue) =>
      describeIssue(issue),
    ),
    ...collectProblems((report) => options.cluster && inspectCluster(options.cluster, report)).map(describeProblem),
  ]);
}
