/** What `argocd` may hold on a component, an environment and the fleet. */
import * as v from 'valibot';
import { canRefresh } from '../argocd/application';
import { isVersionAtLeast, OLDEST_VERSION } from '../argocd/settings';
import { DURATION } from '../model/duration';
import { BUILT_IN_KINDS } from '../model/scope';
import { componentsOf, type Fleet } from './fleet';
import { flag, name, setting, text } from './schema';

const matching = (pattern: RegExp, expected: string) => setting((value) => pattern.test(value), expected);
const listOf = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item));
const wholeNumber = (min: number) => v.optional(v.pipe(v.number(), v.integer(), v.minValue(min)));

const anyText = v.optional(v.string());
const texts = listOf(v.string());
const labels = v.optional(v.record(v.string(), v.optional(v.string())));
const duration = text((value) => DURATION.test(value) && !value.startsWith('-'), 'a duration such as "30s" or "1h"');

/** The options that an Application takes. Argo CD passes over any other, so a slip would be lost. */
const SYNC_OPTIONS =
  'ApplyOutOfSyncOnly ClientSideApplyMigration CreateNamespace Delete FailOnSharedResource Force Prune PruneLast PrunePropagationPolicy Replace RespectIgnoreDifferences SkipDryRunOnMissingResource Validate'.split(
    ' ',
  );
const syncOption = text(
  (value) => /^\w+=[a-z]+$/.test(value) && SYNC_OPTIONS.includes(value.split('=')[0] ?? ''),
  `Name=value, with one of ${SYNC_OPTIONS.join(', ')}. For server-side apply, set syncPolicy.serverSideApply`,
);

const IGNORED_DIFFERENCE = v.pipe(
  v.strictObject({
    group: anyText,
    kind: v.string(),
    name: anyText,
    namespace: anyText,
    jsonPointers: listOf(matching(/^\//, 'a JSON pointer such as "/spec/replicas"')),
    jqPathExpressions: texts,
    managedFieldsManagers: texts,
  }),
  v.check(
    ({ jsonPointers, jqPathExpressions, managedFieldsManagers }) =>
      [jsonPointers, jqPathExpressions, managedFieldsManagers].some((list) => list?.length),
    'ignores nothing: give jsonPointers, jqPathExpressions or managedFieldsManagers',
  ),
  v.check(
    ({ group = '', kind }) =>
      group !== '' ||
      !BUILT_IN_KINDS.some((known) => known.kind === kind) ||
      BUILT_IN_KINDS.some((known) => known.kind === kind && known.apiVersion === 'v1'),
    "matches nothing without its kind's group, such as group: 'apps'",
  ),
);

const APPLICATION = {
  revision: v.optional(matching(/^\S+$/, 'a branch, a tag or a commit')),
  syncPolicy: v.optional(v.strictObject({ automated: flag, prune: flag, selfHeal: flag, serverSideApply: flag })),
  syncOptions: listOf(syncOption),
  retry: v.optional(
    v.strictObject({
      limit: wholeNumber(-1),
      backoff: v.optional(
        v.strictObject({ duration: v.optional(duration), factor: wholeNumber(1), maxDuration: v.optional(duration) }),
      ),
    }),
  ),
  ignoreDifferences: listOf(IGNORED_DIFFERENCE),
  labels,
  annotations: labels,
  customize: v.optional(v.function()),
};

const project = v.optional(
  v.strictObject({
    syncWindows: listOf(
      v.strictObject({
        kind: v.picklist(['allow', 'deny']),
        schedule: matching(/^\S+(?: +\S+){4}$/, 'five cron fields, such as "0 22 * * *"'),
        duration,
        timeZone: anyText,
        manualSync: flag,
        applications: texts,
        namespaces: texts,
        clusters: texts,
      }),
    ),
    roles: listOf(
      v.strictObject({
        name: matching(/^\w[\w-]*$/, 'letters, digits, "-" and "_"'),
        description: anyText,
        groups: texts,
        policies: texts,
      }),
    ),
    labels,
    annotations: labels,
  }),
);

export const COMPONENT_ARGO_CD = v.strictObject(APPLICATION);

export const ENVIRONMENT_ARGO_CD = v.strictObject({
  ...APPLICATION,
  project,
  destination: v.optional(v.strictObject({ name: matching(/^[^*]+$/, "the cluster's name in Argo CD") })),
});

export const FLEET_ARGO_CD = v.strictObject({
  ...APPLICATION,
  project,
  version: v.optional(
    text(
      (value) => isVersionAtLeast(value, OLDEST_VERSION),
      `a release of Argo CD in quotes, "${OLDEST_VERSION}" or later`,
    ),
  ),
  namespace: v.optional(name),
  distPath: v.optional(
    setting((value) => !/^$|^\/|\\|(?:^|\/)\.\.(?:\/|$)/.test(value), 'a relative path within the repository'),
  ),
  rootName: v.optional(name),
  shards: wholeNumber(0),
});

/** Before Argo CD 3.2, no commit could ever mend a sync that retries without end. */
export function endlessRetryProblems(fleet: Fleet): string[] {
  if (canRefresh(fleet.argocd?.version ?? OLDEST_VERSION)) return [];
  const levels = [fleet, ...fleet.environments.flatMap((environment) => [environment, ...componentsOf(environment)])];
  return levels.some(({ argocd }) => argocd?.retry?.limit === -1)
    ? [
        'argocd.retry.limit is -1, and before Argo CD 3.2 no later commit would get past it: give a number, or set argocd.version',
      ]
    : [];
}
