import { posix } from 'node:path';
import { COMPARE_OPTIONS } from '../../src/model/keys';
import type { KubeObject } from '../../src/model/object';
import { contentHash } from '../support/manifest';
import type { ArgoCd } from './settings';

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
}

/** The same parts always give the same name. One that would be too long ends in a hash. */
export function argoName(...parts: string[]): string {
  const name = parts.join('--');
  if (name.length <= MAX_NAME_LENGTH) return name;
  const hash = contentHash(parts.join('/'));
  return `${name.slice(0, MAX_NAME_LENGTH - hash.length - 1)}-${hash}`;
}

/** It has no finalizer, so deleting or renaming it leaves its objects running. */
export function application(argoCd: ArgoCd, props: ApplicationProps): KubeObject {
  const { automated = true, prune = true, selfHeal = true, serverSideApply } = argoCd.syncPolicy;
  const syncOptions = [
    ...(serverSideApply ? ['ServerSideApply=true'] : []),
    ...(props.awaitsCrds ? ['SkipDryRunOnMissingResource=true'] : []),
  ];
  return {
    apiVersion: ARGO_CD_API,
    kind: 'Application',
    metadata: {
      name: props.name,
      namespace: argoCd.namespace,
      // No `manifest-generate-paths`: with it, Argo CD 3.4 can take a new commit for one that it has already synced.
      ...(serverSideApply && { annotations: { [COMPARE_OPTIONS]: 'ServerSideDiff=true' } }),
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
        // Retries wait for a namespace or a CRD from another Application. `refresh` lets a fix overtake a bad commit.
        retry: { limit: 20, refresh: true, backoff: { maxDuration: '30s' } },
        ...(syncOptions.length > 0 && { syncOptions }),
      },
    },
  };
}
