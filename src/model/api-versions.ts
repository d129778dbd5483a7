/** What `.Capabilities.APIVersions` holds. Argo CD asks the cluster, and we go by what is declared of it. */
import type { ClusterFacts } from './cluster';
import { sortedUnique } from './collections';
import { type KubeObject, specOf } from './object';
import { type CrdSpec, isCrd } from './scope';
import { includesMinor, SERVED_KINDS } from './served';
import { minorOf } from './version';

/** What a default install of OpenShift adds, hosted or not. */
const OPENSHIFT: Readonly<Record<string, string>> = {
  'apps.openshift.io/v1': 'DeploymentConfig',
  'authorization.openshift.io/v1': 'RoleBindingRestriction',
  'build.openshift.io/v1': 'Build BuildConfig',
  'config.openshift.io/v1': 'ClusterOperator ClusterVersion Infrastructure Ingress Network Proxy',
  'console.openshift.io/v1': 'ConsoleCLIDownload ConsoleLink ConsoleNotification ConsolePlugin',
  'image.openshift.io/v1': 'Image ImageStream ImageStreamTag',
  'k8s.cni.cncf.io/v1': 'NetworkAttachmentDefinition',
  'monitoring.coreos.com/v1': 'Alertmanager PodMonitor Probe Prometheus PrometheusRule ServiceMonitor ThanosRuler',
  'oauth.openshift.io/v1': 'OAuthClient',
  'operator.openshift.io/v1': 'IngressController',
  'operators.coreos.com/v1': 'OperatorGroup',
  'operators.coreos.com/v1alpha1': 'CatalogSource ClusterServiceVersion Subscription',
  'project.openshift.io/v1': 'Project ProjectRequest',
  'quota.openshift.io/v1': 'ClusterResourceQuota',
  'route.openshift.io/v1': 'Route',
  'security.openshift.io/v1': 'SecurityContextConstraints',
  'snapshot.storage.k8s.io/v1': 'VolumeSnapshot VolumeSnapshotClass VolumeSnapshotContent',
  'template.openshift.io/v1': 'Template',
  'user.openshift.io/v1': 'Group User',
};

/** What a hosted cluster leaves to its management cluster. */
const STANDALONE_OPENSHIFT: Readonly<Record<string, string>> = {
  'autoscaling.openshift.io/v1': 'ClusterAutoscaler',
  'machine.openshift.io/v1beta1': 'Machine MachineSet',
  'machineconfiguration.openshift.io/v1': 'KubeletConfig MachineConfig MachineConfigPool',
};

const kindsIn = (table: Readonly<Record<string, string>>): string[] =>
  Object.entries(table).flatMap(([apiVersion, kinds]) => kinds.split(' ').map((kind) => `${apiVersion}/${kind}`));

/** One of OpenShift's own groups, which every install of it serves. */
export function isOpenShiftKind({ apiVersion }: KubeObject): boolean {
  return Object.hasOwn(OPENSHIFT, apiVersion) && apiVersion.includes('.openshift.io/');
}

/** The kinds that the CRDs among these objects serve, as `group/version/Kind`. */
export function kindsServedBy(objects: readonly KubeObject[]): string[] {
  return objects.filter(isCrd).flatMap((crd) => {
    const { group, names, versions } = specOf<CrdSpec>(crd);
    return (Array.isArray(versions) ? versions : [])
      .filter((version) => version?.served)
      .map(({ name }) => `${group}/${name}/${names?.kind}`);
  });
}

/** Each kind, and each API version on its own, as Argo CD passes them. */
export function apiVersionsOf(cluster: ClusterFacts, customKinds: readonly string[]): string[] {
  const minor = minorOf(cluster.kubernetesVersion) ?? 0;
  const builtIn = SERVED_KINDS.filter(({ byDefault }) => includesMinor(byDefault, minor));
  const kinds = [
    ...builtIn.map(({ apiVersion, kind }) => `${apiVersion}/${kind}`),
    ...(cluster.platform === 'kubernetes' ? [] : kindsIn(OPENSHIFT)),
    ...(cluster.platform === 'openshift' ? kindsIn(STANDALONE_OPENSHIFT) : []),
    ...(cluster.apiVersions ?? []),
    ...customKinds,
  ];
  return sortedUnique(kinds.flatMap((kind) => [kind, kind.replace(/\/[A-Z]\w*$/, '')]));
}
