import { posix } from 'node:path';
import { contentHash } from '../model/hash';
import { COMPARE_OPTIONS } from '../model/keys';
import { type KubeObject, nameOf, specOf } from '../model/object';
import { type ArgoCd, isVersionAtLeast } from './settings';

export const ARGO_CD_API = 'argoproj.io/v1alpha1';

/** Under label tracking, a longer name fails every sync. */
const MAX_NAME_LENGTH = 63;

export interface ApplicationProps {
  readonly name: string;
  readonly project: string;
  /** The folder, within dist. */
  readonly directory: string;
  readonly server: string;
  readonly namespace: string;
  /** Argo CD otherwise refuses to prune the last objects. */
  readonly isEmpty?: boolean;
  /** It holds custom resources whose CRD another Application may bring. */
  readonly awaitsCrds?: boolean;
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
 * Retries wait for a namespace or a CRD from another Application. `refresh` lets a fix overtake them. Without it
 * the fix waits its turn, so there are only enough to outlast Argo CD's three-minute poll, unless a CRD is awaited.
 */
function retryOf({ version }: ArgoCd, { awaitsCrds }: ApplicationProps): object {
  const backoff = { maxDuration: '30s' };
  return isVersionAtLeast(version, '3.2')
    ? { limit: 20, refresh: true, backoff }
    : { limit: awaitsCrds ? 20 : 10, backoff };
}

/** It has no finalizer, so deleting or renaming it leaves its objects running. */
export function application(argoCd: ArgoCd, props: ApplicationProps): KubeObject {
  const { automated = true, prune = true, selfHeal = true, serverSideApply } = argoCd.syncPolicy;
  const syncOptions = [
    ...(serverSideApply && !props.hasClientSideObjects ? ['ServerSideApply=true'] : []),
    ...(props.createsNamespace ? ['CreateNamespace=true'] : []),
    ...(props.awaitsCrds ? ['SkipDryRunOnMissingResource=true'] : []),
  ];
  return {
    apiVersion: ARGO_CD_API,
    kind: 'Application',
    metadata: {
      name: props.name,
      namespace: argoCd.namespace,
      // No `manifest-generate-paths`: with it, Argo CD 3.4 can take a new commit for one that it has already synced.
      // A server-side diff forgets a change that the server refused, and then shows Synced. It can be on by default.
      ...(serverSideApply && { annotations: { [COMPARE_OPTIONS]: 'ServerSideDiff=false' } }),
    },
    spec: {
      project: props.project,
      source: {
        repoURL: argoCd.repoUrl,
        targetRevision: argoCd.revision,
        path: posix.join(argoCd.distPath, props.directory),
      },
      destination: { server: props.server, namespace: props.namespace },
      syncPolicy: {
        ...(automated && { automated: { prune, selfHeal, ...(props.isEmpty && { allowEmpty: true }) } }),
        retry: retryOf(argoCd, props),
        ...(syncOptions.length > 0 && { syncOptions }),
      },
    },
  };
}

interface ApplicationSpec {
  readonly syncPolicy: { readonly automated?: { readonly prune?: boolean }; readonly syncOptions?: readonly string[] };
}

/** How the Application of a component syncs, among an environment's Argo CD objects. A sync by hand may prune. */
export function syncSettingsOf(
  objects: readonly KubeObject[],
  environment: string,
  component: string,
): { prunes: boolean; serverSideApply: boolean } {
  const name = argoName(environment, component);
  const own = objects.find((object) => object.kind === 'Application' && nameOf(object) === name);
  const { automated, syncOptions = [] } = (own && specOf<ApplicationSpec>(own).syncPolicy) ?? {};
  return {
    prunes: !automated || automated.prune === true,
    serverSideApply: syncOptions.includes('ServerSideApply=true'),
  };
}
