import { posix } from 'node:path';
import { merged, nonEmpty, withoutUndefined } from '../model/collections';
import { contentHash } from '../model/hash';
import { COMPARE_OPTIONS } from '../model/keys';
import { type KubeObject, nameOf } from '../model/object';
import { withOptions } from '../model/sync-options';
import { type MergedSettings, mergeOptions, mergeRetries } from './merge';
import { type ArgoCd, isVersionAtLeast, type Retry } from './settings';

export const ARGO_CD_API = 'argoproj.io/v1alpha1';

/** Under label tracking, a longer name fails every sync. */
const MAX_NAME_LENGTH = 63;

export type Destination = { readonly server: string } | { readonly name: string };

export interface ApplicationProps {
  readonly name: string;
  readonly project: string;
  /** The folder, within dist. */
  readonly directory: string;
  readonly destination: Destination;
  readonly namespace: string;
  /** Argo CD otherwise refuses to prune the last objects. */
  readonly isEmpty?: boolean;
  readonly hasCustomResources?: boolean;
  /** It needs a CRD or a namespace that something else brings, perhaps much later. */
  readonly dependsOnOthers?: boolean;
  readonly createsNamespace?: boolean;
  /** Each object then says for itself how it is applied. */
  readonly hasClientSideObjects?: boolean;
}

/** The same parts always give the same name. One that would be too long ends in a hash. */
export function argoName(...parts: string[]): string {
  const name = parts.join('--');
  if (name.length <= MAX_NAME_LENGTH) return name;
  const hash = contentHash(parts.join('/'));
  return `${name.slice(0, MAX_NAME_LENGTH - hash.length - 1)}-${hash}`;
}

/**
 * Argo CD never returns to a commit once its retries have run out. With `refresh` a fix overtakes them, so they need
 * not end. Without it the fix waits its turn, so they last 40 minutes only where something slow may be awaited.
 */
function defaultRetryOf({ version }: ArgoCd, { dependsOnOthers }: ApplicationProps): Retry {
  const backoff = { maxDuration: '30s' };
  return canRefresh(version)
    ? ({ limit: dependsOnOthers ? -1 : 20, refresh: true, backoff } as Retry)
    : { limit: dependsOnOthers ? 80 : 10, backoff };
}

export const canRefresh = (version: string): boolean => isVersionAtLeast(version, '3.2');

/** It has no finalizer, so deleting or renaming it leaves its objects running. */
export function application(argoCd: ArgoCd, settings: MergedSettings, props: ApplicationProps): KubeObject {
  const { labels, annotations, ignoreDifferences } = settings;
  const { automated = true, prune = true, selfHeal = true, serverSideApply } = settings.syncPolicy;
  const ownOptions = [
    ...(serverSideApply && !props.hasClientSideObjects ? ['ServerSideApply=true'] : []),
    ...(props.createsNamespace ? ['CreateNamespace=true'] : []),
    ...(props.hasCustomResources ? ['SkipDryRunOnMissingResource=true'] : []),
    // Otherwise the next sync would put an ignored field back.
    ...(ignoreDifferences.length > 0 ? ['RespectIgnoreDifferences=true'] : []),
  ];
  const object = {
    apiVersion: ARGO_CD_API,
    kind: 'Application',
    // No `manifest-generate-paths`: with it, Argo CD 3.4 can take a new commit for one that it has already synced.
    metadata: { name: props.name, namespace: argoCd.namespace, ...nonEmpty({ labels, annotations }) },
    spec: {
      project: props.project,
      source: {
        repoURL: argoCd.repoUrl,
        targetRevision: settings.revision,
        path: posix.join(argoCd.distPath, props.directory),
      },
      destination: merged(props.destination, { namespace: props.namespace }),
      syncPolicy: merged(
        automated ? { automated: { prune, selfHeal, ...(props.isEmpty && { allowEmpty: true }) } } : {},
        {
          retry: mergeRetries([defaultRetryOf(argoCd, props), settings.retry]),
          ...nonEmpty({ syncOptions: mergeOptions([ownOptions, settings.syncOptions]) }),
        },
      ),
      ...nonEmpty({ ignoreDifferences: withoutUndefined(ignoreDifferences) }),
    },
  };
  // A server-side diff forgets a change that the server refused, and then shows Synced. It can be on by default.
  return serverSideApply ? withOptions(object, COMPARE_OPTIONS, ['ServerSideDiff=false']) : object;
}

/** A component's Application, among an environment's Argo CD objects. */
export function applicationOf(
  objects: readonly KubeObject[],
  environment: string,
  component: string,
): KubeObject | undefined {
  const name = argoName(environment, component);
  return objects.find((object) => object.kind === 'Application' && nameOf(object) === name);
}
