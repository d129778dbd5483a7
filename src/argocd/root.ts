import { valueAt } from '../model/collections';
import type { KubeObject } from '../model/object';
import { application } from './application';
import { appProject } from './project';
import type { ArgoCd } from './settings';

const ARGO_CD_CLUSTER = 'https://kubernetes.default.svc';

/** An Application that holds Applications and projects. Pruning those never deletes their objects. */
export function holderApplication(argoCd: ArgoCd, name: string, directory: string, isEmpty = false): KubeObject {
  const { automated, serverSideApply } = argoCd.syncPolicy;
  return application(
    { ...argoCd, syncPolicy: { automated, serverSideApply } },
    { name, project: argoCd.rootName, directory, server: ARGO_CD_CLUSTER, namespace: argoCd.namespace, isEmpty },
  );
}

/** Whoever writes to Argo CD's namespace is its administrator, so the root has a project of its own. */
export function rootObjects(argoCd: ArgoCd, directory: string): KubeObject[] {
  const grants = [`namespace:${argoCd.namespace}`, 'kind:argoproj.io/Application', 'kind:argoproj.io/AppProject'];
  return [
    appProject(argoCd, { name: argoCd.rootName, server: ARGO_CD_CLUSTER, grants }),
    holderApplication(argoCd, argoCd.rootName, directory),
  ];
}

/** What the root's objects say about where every other Application lives and comes from. */
export function addressOf(root: readonly KubeObject[]): string {
  const fields = ['metadata.name', 'metadata.namespace', 'spec.source.repoURL', 'spec.source.path'];
  return JSON.stringify(root.map((object) => fields.map((field) => valueAt(object, field.split('.')))));
}
