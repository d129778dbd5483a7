import { existsSync } from 'node:fs';
import { until } from './until';

/** `[apiVersion, kind, plural, scope]` of the custom kinds that the examples and Argo CD need. */
const KINDS = [
  ['argoproj.io/v1alpha1', 'Application', 'applications', 'Namespaced'],
  ['argoproj.io/v1alpha1', 'AppProject', 'appprojects', 'Namespaced'],
  ['autoscaling.openshift.io/v1', 'ClusterAutoscaler', 'clusterautoscalers', 'Cluster'],
  ['autoscaling.openshift.io/v1beta1', 'MachineAutoscaler', 'machineautoscalers', 'Namespaced'],
  ['oauth.openshift.io/v1', 'OAuthClient', 'oauthclients', 'Cluster'],
  ['route.openshift.io/v1', 'Route', 'routes', 'Namespaced'],
  ['security.openshift.io/v1', 'SecurityContextConstraints', 'securitycontextconstraints', 'Cluster'],
];

const open = (rest = {}) => ({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true, ...rest });

/** Argo CD 3.1 counts on the server to refuse a partial operation. Otherwise it resumes that one, without its options. */
const APPLICATION = open({
  properties: {
    status: open({ properties: { operationState: open({ required: ['operation', 'phase', 'startedAt'] }) } }),
  },
});

/** A CRD that accepts nearly any content. */
export function minimalCrd([apiVersion, kind, plural, scope]) {
  const [group, version] = apiVersion.split('/');
  const schema = { openAPIV3Schema: group === 'argoproj.io' && kind === 'Application' ? APPLICATION : open() };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions: [{ name: version, served: true, storage: true, schema }] },
  };
}

/** Real CRDs, if FLEET_TEST_CRDS names their folder, and minimal ones for the rest. `<folder>-<release>` has an older Argo CD's. */
export async function installCrds(client) {
  const { FLEET_TEST_CRDS: folder, FLEET_TEST_ARGOCD: release } = process.env;
  if (folder) {
    const ofRelease = `${folder}-${release}`;
    await client.kubectl(['apply', '--server-side', '-f', existsSync(ofRelease) ? ofRelease : folder]);
  }
  for (const crd of KINDS.map(minimalCrd)) if (!(await client.get(crd))) await client.create(crd);
  for (const [apiVersion, kind] of KINDS) await until(kind, () => client.list(apiVersion, kind));
}
