import { valueAt } from '../model/collections';
import type { KubeObject } from '../model/object';
import { APPS_DIRECTORY } from '../release/layout';
import { type ApplicationProps, application } from './application';
import { mergeSettings } from './merge';
import { appProject } from './project';
import type { ArgoCd, ArgoCdSettings } from './settings';

const ARGO_CD_CLUSTER = 'https://kubernetes.default.svc';

/**
 * An Application that holds Applications and projects. Pruning those never deletes their objects.
 * Of the fleet's settings, it takes only those that say where and how to sync.
 */
export function holderApplication(
  argoCd: ArgoCd,
  fleet: ArgoCdSettings | undefined,
  props: Pick<ApplicationProps, 'name' | 'directory' | 'isEmpty'>,
): KubeObject {
  const { automated, serverSideApply } = fleet?.syncPolicy ?? {};
  const settings = mergeSettings([{ revision: fleet?.revision, syncPolicy: { automated, serverSideApply } }]);
  return application(argoCd, settings, {
    ...props,
    project: argoCd.rootName,
    destination: { server: ARGO_CD_CLUSTER },
    namespace: argoCd.namespace,
  });
}

/** Whoever writes to Argo CD's namespace is its administrator, so the root has a project of its own. */
export function rootObjects(argoCd: ArgoCd, fleet: ArgoCdSettings | undefined): KubeObject[] {
  const grants = [`namespace:${argoCd.namespace}`, 'kind:argoproj.io/Application', 'kind:argoproj.io/AppProject'];
  return [
    appProject(argoCd, { name: argoCd.rootName, server: ARGO_CD_CLUSTER, grants }),
    holderApplication(argoCd, fleet, { name: argoCd.rootName, directory: APPS_DIRECTORY }),
  ];
}

/** What the root's objects say about where every other Application lives and comes from. */
export function addressOf(root: readonly KubeObject[]): string {
  const fields = ['metadata.name', 'metadata.namespace', 'spec.source.repoURL', 'spec.source.path'];
  return JSON.stringify(root.map((object) => fields.map((field) => valueAt(object, field.split('.')))));
}
