import { groupBy } from './collections';
import generated from './kinds.generated.json';
import { groupKindOf, isKind, type KubeObject, nameOf, namespaceOf, specOf, type TypeMeta } from './object';

/** The Kubernetes version that our schemas come from. */
export const SCHEMA_VERSION: string = generated.version;

export interface BuiltInKind extends TypeMeta {
  /** The name of its schema. */
  readonly definition: string;
  readonly namespaced: boolean;
}

export const BUILT_IN_KINDS: readonly BuiltInKind[] = Object.entries(generated.kinds).map(([key, facts]) => {
  const [apiVersion = '', kind = ''] = key.split(' ');
  return { apiVersion, kind, ...facts };
});

const BY_KIND = groupBy(BUILT_IN_KINDS, ({ kind }) => kind);

/** Undefined for a custom resource, and for a version that the API server does not serve by default. */
export function builtInKindOf({ apiVersion, kind }: KubeObject): BuiltInKind | undefined {
  return BY_KIND.get(kind)?.find((known) => known.apiVersion === apiVersion);
}

/** Cluster-scoped kinds of widely used operators, by group. `*` stands for the whole group. */
const WELL_KNOWN_CLUSTER_KINDS: Readonly<Record<string, string>> = {
  'admissionregistration.k8s.io': '*',
  'autoscaling.openshift.io': 'ClusterAutoscaler',
  'cert-manager.io': 'ClusterIssuer',
  'config.openshift.io': '*',
  'console.openshift.io': '*',
  'external-secrets.io': 'ClusterExternalSecret ClusterSecretStore',
  'gateway.networking.k8s.io': 'GatewayClass',
  'karpenter.k8s.aws': 'EC2NodeClass',
  'karpenter.sh': 'NodePool NodeClaim',
  'kyverno.io': 'ClusterPolicy',
  'machineconfiguration.openshift.io': '*',
  'nmstate.io': '*',
  'nodetopology.openshift.io': '*',
  'oauth.openshift.io': '*',
  'operator.openshift.io': 'ClusterCSIDriver Console DNS ImageContentSourcePolicy Network Storage',
  'performance.openshift.io': 'PerformanceProfile',
  policy: 'PodSecurityPolicy',
  'project.openshift.io': 'Project',
  'quota.openshift.io': 'ClusterResourceQuota',
  'security.openshift.io': 'SecurityContextConstraints',
  'snapshot.storage.k8s.io': 'VolumeSnapshotClass VolumeSnapshotContent',
  'topology.node.k8s.io': 'NodeResourceTopology',
  'user.openshift.io': '*',
};

const KNOWN_SCOPES = new Map<string, boolean>([
  ...Object.entries(WELL_KNOWN_CLUSTER_KINDS).flatMap(([group, kinds]) =>
    kinds.split(' ').map((kind) => [`${group}/${kind}`, false] as const),
  ),
  ...BUILT_IN_KINDS.map((known) => [groupKindOf(known), known.namespaced] as const),
]);

export interface CrdSpec {
  readonly group: string;
  readonly scope: string;
  readonly names: { readonly kind: string };
  readonly versions: readonly {
    readonly name: string;
    readonly served: boolean;
    readonly schema?: { readonly openAPIV3Schema?: object };
  }[];
}

export function isCrd(object: KubeObject): boolean {
  return isKind(object, 'apiextensions.k8s.io', 'CustomResourceDefinition');
}

/** The group and kind that a CRD defines. */
export function kindDefinedBy(crd: KubeObject): string {
  const { group, names } = specOf<CrdSpec>(crd);
  return `${group}/${names?.kind}`;
}

/** Knows which kinds live in a namespace, and so when two objects are one. */
export class Scopes {
  private readonly declared = new Map<string, boolean>();

  /** Learns from the CRDs among `objects`. A cluster-scoped kind is given as `<group>/<Kind>`. */
  constructor(objects: readonly KubeObject[], clusterScopedKinds: readonly string[] = []) {
    for (const kind of clusterScopedKinds) this.declared.set(kind, false);
    for (const object of objects) {
      if (isCrd(object)) this.declared.set(kindDefinedBy(object), specOf<CrdSpec>(object).scope !== 'Cluster');
    }
  }

  /** Undefined for a custom kind that nothing describes. */
  isNamespaced(object: KubeObject): boolean | undefined {
    const groupKind = groupKindOf(object);
    return (
      KNOWN_SCOPES.get(groupKind) ??
      this.declared.get(groupKind) ??
      KNOWN_SCOPES.get(`${groupKind.slice(0, groupKind.indexOf('/'))}/*`)
    );
  }

  /** Whether it names no namespace, and may need one. */
  lacksNamespace(object: KubeObject): boolean {
    return !object.metadata?.namespace && this.isNamespaced(object) !== false;
  }

  /** Equal for two objects exactly when a cluster stores them as one. */
  identityOf(object: KubeObject): string {
    const namespace = this.isNamespaced(object) === false ? '' : namespaceOf(object);
    return `${groupKindOf(object)}/${namespace}/${nameOf(object)}`;
  }
}
