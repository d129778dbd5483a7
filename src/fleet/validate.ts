import picomatch from 'picomatch';
import * as v from 'valibot';
import { isVersionAtLeast, OLDEST_VERSION } from '../argocd/settings';
import { WAIVERS } from '../checks/waivers';
import { PLATFORMS, TOPOLOGIES } from '../model/cluster';
import { groupBy, valueAt } from '../model/collections';
import { FleetError, UsageError } from '../model/error';
import { dnsLabel } from '../model/names';
import { describePath } from '../model/object';
import { listSome, quote } from '../model/text';
import { minorOf } from '../model/version';
import type { Environment, Fleet } from './fleet';

const text = (accepts: (value: string) => boolean, expected: string) =>
  v.custom<string>(
    (value) => typeof value === 'string' && accepts(value),
    ({ input }) => `is ${quote(input)}, but must be ${expected}`,
  );
const url = (pattern: RegExp, expected: string) =>
  v.pipe(
    // The message leaves the value out, since it holds a secret.
    v.custom<string>(
      (value) => !/^(?:https?:\/\/[^/@]*:|https?:\/\/[^/@]{20,})[^/@]*@/.test(String(value)),
      'holds credentials, which would be written to dist: give them to Argo CD instead',
    ),
    text((value) => pattern.test(value), expected),
  );

const name = text(dnsLabel.accepts, dnsLabel.expected);
const flag = v.optional(v.boolean());
const count = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));
const rules = v.optional(
  v.array(v.looseObject({ id: v.pipe(v.string(), v.nonEmpty()), remedy: v.string(), check: v.function() })),
);
const componentNames = v.pipe(
  v.unknown(),
  v.transform((components) => Object.keys(components ?? {})),
  v.array(name),
);

const ENVIRONMENT = v.strictObject({
  name,
  // A team may add facts of its own for its components.
  cluster: v.looseObject({
    platform: v.picklist(PLATFORMS),
    kubernetesVersion: text((value) => minorOf(value) !== undefined, 'a Kubernetes version in quotes, such as "1.31"'),
    server: url(/^https?:\/\/[^\s*]+$/, 'the URL of the API server'),
    topology: v.optional(v.picklist(TOPOLOGIES)),
    infrastructureTopology: v.optional(v.picklist(['HighlyAvailable', 'SingleReplica'])),
    controlPlaneNodes: count,
    pools: v.optional(v.array(v.looseObject({ name: v.string() }))),
  }),
  components: v.record(v.string(), v.function('must be a function of (chart, cluster)')),
  inventory: v.optional(v.string()),
  namespace: v.optional(name),
  clusterScopedKinds: v.optional(
    v.array(text((value) => /^[a-z0-9.-]+\/[A-Z]\w*$/.test(value), 'of the form "example.com/Kind"')),
  ),
  rules,
  waivers: v.optional(WAIVERS),
});

const FLEET = v.strictObject({
  repoUrl: url(/^[^\s*]+$/, 'the URL of the Git repository'),
  environments: v.pipe(v.array(ENVIRONMENT), v.nonEmpty('must hold at least one environment')),
  argocd: v.optional(
    v.strictObject({
      version: v.optional(
        text(
          (value) => isVersionAtLeast(value, OLDEST_VERSION),
          `a release of Argo CD in quotes, "${OLDEST_VERSION}" or later`,
        ),
      ),
      namespace: v.optional(name),
      revision: v.optional(text((value) => /^\S+$/.test(value), 'a branch, a tag or a commit')),
      distPath: v.optional(
        text((value) => !/^$|^\/|\\|(?:^|\/)\.\.(?:\/|$)/.test(value), 'a relative path within the repository'),
      ),
      rootName: v.optional(name),
      syncPolicy: v.optional(v.strictObject({ automated: flag, prune: flag, selfHeal: flag, serverSideApply: flag })),
      shards: count,
    }),
  ),
  rules,
});

/** One line for each issue, in our words. */
export function describeIssue(issue: v.BaseIssue<unknown>, skippedSteps = 0): string {
  const path = describePath((issue.path ?? []).slice(skippedSteps).map(({ key }) => key as string | number));
  if (issue.expected === 'never') return `${path} is not a known setting`;
  if (issue.input === undefined && issue.type.endsWith('object')) return `${path} is required`;
  return `${path} ${issue.message.startsWith('Invalid') ? `is ${issue.received}, but must be ${issue.expected ?? 'a whole number'}` : issue.message}`;
}

export function validateFleet(candidate: unknown): Fleet {
  const problems = (v.safeParse(FLEET, candidate).issues ?? []).map((issue) => {
    const [list, index] = (issue.path ?? []).map(({ key }) => key as string);
    const environment = list === 'environments' && index !== undefined && valueAt(candidate, [list, index, 'name']);
    return environment ? `Environment ${quote(environment)}: ${describeIssue(issue, 2)}` : describeIssue(issue);
  });
  const fleet = candidate as Fleet;
  if (problems.length === 0) {
    for (const [environment, [{ components }, twin]] of groupBy(fleet.environments, (each) => each.name)) {
      if (twin) problems.push(`Two environments are called ${quote(environment)}: rename one`);
      for (const issue of v.safeParse(componentNames, components).issues ?? []) {
        problems.push(`Environment ${quote(environment)}: a component's name ${issue.message}`);
      }
    }
  }
  if (problems.length === 0) return fleet;
  const shown = problems.length > 20 ? [...problems.slice(0, 20), `and ${problems.length - 20} more`] : problems;
  throw new FleetError(`The fleet is invalid.\n${shown.map((problem) => `  ${problem}.`).join('\n')}`);
}

/** The names that match any of the globs, or all of them when there is none. */
export function selectNames(names: readonly string[], globs: readonly string[]): string[] {
  const matchers = globs.map((glob) => {
    const matches = glob === '' ? () => false : picomatch(glob);
    if (!names.some((each) => matches(each)))
      throw new UsageError(`No environment matches ${quote(glob)}. There are: ${listSome(names, 10)}.`);
    return matches;
  });
  return names.filter((each) => matchers.length === 0 || matchers.some((matches) => matches(each)));
}

export function selectEnvironments({ environments }: Fleet, globs: readonly string[]): Environment[] {
  const selected = new Set(
    selectNames(
      environments.map((each) => each.name),
      globs,
    ),
  );
  return environments.filter((each) => selected.has(each.name));
}
