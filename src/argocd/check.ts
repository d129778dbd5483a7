/** Argo CD's own objects hold what the user's settings and `customize` put there, so they are checked too. */
import * as v from 'valibot';
import type { BuiltInRule } from '../checks/rule';
import { describeIssue } from '../fleet/schema';

const any = v.optional(v.unknown());
const flag = v.optional(v.boolean());
const list = v.optional(v.array(v.unknown()));
const fields = (names: string, schema: v.GenericSchema) =>
  Object.fromEntries(names.split(' ').map((name) => [name, schema]));

/** As in Argo CD 3.4. The API server drops any other field, and the parent Application then stays OutOfSync. */
const SPECS: Readonly<Record<string, v.GenericSchema>> = {
  Application: v.strictObject({
    project: v.string(),
    source: v.strictObject({
      ...fields('repoURL targetRevision path', v.string()),
      ...fields('directory name plugin', any),
    }),
    destination: v.strictObject(fields('server name namespace', v.optional(v.string()))),
    syncPolicy: v.optional(
      v.strictObject({
        automated: v.optional(v.strictObject(fields('allowEmpty enabled prune selfHeal', flag))),
        retry: v.optional(v.strictObject({ limit: v.optional(v.number()), refresh: flag, backoff: any })),
        syncOptions: v.optional(v.array(v.string())),
        managedNamespaceMetadata: any,
      }),
    ),
    revisionHistoryLimit: v.optional(v.number()),
    ...fields('ignoreDifferences info', list),
  }),
  AppProject: v.strictObject({
    description: v.optional(v.string()),
    permitOnlyProjectScopedClusters: flag,
    ...fields('orphanedResources', any),
    ...fields(
      'clusterResourceBlacklist clusterResourceWhitelist destinations destinationServiceAccounts namespaceResourceBlacklist namespaceResourceWhitelist roles signatureKeys sourceNamespaces sourceRepos syncWindows',
      list,
    ),
  }),
};

export const invalidArgoCdObject: BuiltInRule = {
  id: 'invalid-object',
  remedy: 'Correct what argocd.customize does to this field.',
  *check({ objects }) {
    for (const object of objects) {
      const schema = SPECS[object.kind];
      for (const issue of (schema && v.safeParse(schema, object.spec).issues) ?? []) {
        yield { severity: 'error', object, message: `spec.${describeIssue(issue)}.` };
      }
    }
  },
};
