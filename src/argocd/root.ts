import type { KubeObject } from '../model/object';
import { application } from './application';
import { appProject } from './project';
import type { ArgoCd } from './settings';

const ARGO_CD_CLUSTER = 'https://kubernetes.default.svc';

/** An Application that holds Applications and projects. Pruning those never deletes their objects. */
export function holderApplication(argoCd: ArgoCd, name: string, directory: string): KubeObject {
  const { automated, serverSideApply } = argoCd.syncPolicy;
  return application(
    { ...argoCd, syncPolicy: { automated, serverSideApply } },
    { name, project: argoCd.rootName, directory, server: ARGO_CD_CLUSTER, namespace: argoCd.namespace },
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
