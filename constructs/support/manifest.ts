import { ApiObject, type ApiObjectProps } from 'cdk8s';
import type { Construct } from 'constructs';
import type { ClusterFacts } from '../../src/model/cluster';
import { withoutUndefined } from '../../src/model/collections';
import { PROJECT_NODE_SELECTOR } from '../../src/model/keys';
import { isPlatformNamespace } from '../../src/model/names';
import type { KubeObject, Labels } from '../../src/model/object';
import { onBehalfOf } from './props';

/** A change of this pod annotation restarts pods that read their configuration only once. */
export const CONFIG_HASH = 'cdk8s-fleet/config-hash';

/** Renders plain data as it is. The typed classes of cdk8s-plus would drop fields that are newer than they are. */
export function addManifest(scope: Construct, manifest: KubeObject): ApiObject {
  return new ApiObject(scope, `${manifest.kind}-${manifest.metadata?.name}`, manifest as ApiObjectProps);
}

export function addConfigMap(scope: Construct, namespace: string, name: string, data: Labels): ApiObject {
  return addManifest(scope, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data });
}

/** A YAML configuration file, written as JSON: every YAML reader takes that, and none mistakes a string in it. */
export function configText(settings: object): string {
  return `${JSON.stringify(settings, undefined, 2)}\n`;
}

export interface NamespaceProps {
  /**
   * Turn this off when something else renders the namespace.
   * @default - true, except for `default`, `kube-*` and `openshift-*`, which belong to the platform
   */
  readonly createNamespace?: boolean;
}

export function addNamespace(
  scope: Construct,
  name: string,
  podSecurity: 'privileged' | 'restricted',
  { cluster, createNamespace }: NamespaceProps & { cluster: ClusterFacts },
): void {
  if (!(createNamespace ?? !isPlatformNamespace(name))) return;
  const isOpenShift = cluster.platform !== 'kubernetes';
  addManifest(scope, {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: {
      name,
      labels: {
        'pod-security.kubernetes.io/enforce': podSecurity,
        ...(isOpenShift && { 'security.openshift.io/scc.podSecurityLabelSync': 'false' }),
      },
      // A cluster-wide default selector would keep our pods off the nodes that they are meant for.
      annotations: isOpenShift ? { [PROJECT_NODE_SELECTOR]: '' } : undefined,
    },
  });
}

/**
 * Changes what an existing object renders. A JSON patch will not do: cdk8s-plus builds its specs
 * late, and passes patched fields through converters that drop what they do not know.
 */
export function amend(object: ApiObject, change: (manifest: KubeObject) => KubeObject): void {
  const render = object.toJson.bind(object);
  object.toJson = (): KubeObject => {
    const manifest = render();
    return withoutUndefined(onBehalfOf(object, () => change(manifest)));
  };
}
