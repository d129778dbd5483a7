import { CLAIM, templateClaimMatcher } from '../model/claims';
import { groupBy, remember, valueAt } from '../model/collections';
import { isFromCluster, type KubeObject, nameOf, namespaceOf } from '../model/object';
import type { ObjectIndex } from '../model/object-index';
import { type Access, CLUSTER_ROLE, ROLE, roleAllows } from '../model/rbac';
import { BUILT_IN_GROUPS } from '../model/served';
import { isApplied } from '../model/sync-order';
import { templatePathOf } from '../model/workload';
import { CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from './of-pods';
import type { Reference } from './reference';

/**
 * How sure it is that something which the input lacks will not exist.
 * - `sure`: the input holds its namespace, and nothing that could make it.
 * - `likely`: the input holds its namespace, and something that could.
 * - `open`: it is normal for it to come from elsewhere.
 */
export type Absence = 'sure' | 'likely' | 'open';

/** Kinds that a controller turns into a Secret, with where they name it. By default it has their own name. */
const SECRET_SOURCES = [
  ['external-secrets.io/ExternalSecret', ['spec', 'target', 'name']],
  ['bitnami.com/SealedSecret', ['spec', 'template', 'metadata', 'name']],
  ['cert-manager.io/Certificate', ['spec', 'secretName']],
] as const;

/** Custom kinds whose controllers make no pods, accounts, claims or Services. */
const ONLY_SETTINGS = [
  /^monitoring\.coreos\.com\/(?:\w+Monitor|Probe|PrometheusRule|AlertmanagerConfig|ScrapeConfig)$/,
  /^(?:route\.openshift\.io|gateway\.networking\.k8s\.io)\/\w*Route$/,
  /^(?:cert-manager\.io|external-secrets\.io|bitnami\.com|autoscaling\.k8s\.io)\//,
  /^(?:networking|security|telemetry)\.istio\.io\//,
  /^keda\.sh\/ScaledObject$/,
];

/** What Kubernetes, OpenShift or a service mesh puts into every namespace. */
const IN_EVERY_NAMESPACE = new Map([
  [SERVICE_ACCOUNT, /^(?:default|builder|deployer|pipeline)$/],
  [CONFIG_MAP, /^(?:kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-root-cert)$/],
]);

const PLATFORM_NAMESPACE = /^(?:default|openshift|(?:kube|openshift)-.*)$/;

const creating = (group: string, resource: string): Access => ({ verb: 'create', group, resource });

/** Whoever may do one of these can bring about a pod with any labels. */
const MAKING_PODS: readonly Access[] = [
  ...['create', 'patch', 'update'].map((verb) => ({ verb, group: '', resource: 'pods' })),
  ...['deployments', 'statefulsets', 'daemonsets'].map((resource) => creating('apps', resource)),
  creating('batch', 'jobs'),
];

/** Those of one namespace whose operators may make things. */
interface CustomResources {
  readonly count: number;
  /** An operator starts the names of what it makes with one of these. */
  readonly stems: ReadonlySet<string>;
  /** In lower case, as they appear in labels. */
  readonly kinds: ReadonlySet<string>;
}

/** `a`, `a-b` and `a-b-c` for `a-b-c`. */
function prefixesOf(name: string): string[] {
  return name.split('-').map((_, position, words) => words.slice(0, position + 1).join('-'));
}

/** Finds what references point at, and judges what it means when there is nothing. */
export class Targets {
  private secretSources?: Map<string, KubeObject[]>;
  private readonly templateClaims = new Map<string, (name: string) => boolean>();
  private readonly customResources = new Map<string, CustomResources>();
  private readonly rights = new Map<string, boolean>();

  constructor(private readonly index: ObjectIndex) {}

  /** The target itself, or the objects from which a controller makes it. */
  sourcesOf({ groupKind, name, namespace }: Reference): readonly KubeObject[] {
    const own = this.index.named(groupKind, name, namespace);
    if (own.length > 0 || groupKind !== SECRET) return own;
    this.secretSources ??= new Map(
      SECRET_SOURCES.flatMap(([kind, path]) => [
        ...groupBy(this.index.ofKind(kind), (each) => `${namespaceOf(each)}/${valueAt(each, path) ?? nameOf(each)}`),
      ]),
    );
    return this.secretSources.get(`${namespace}/${name}`) ?? [];
  }

  /** Undefined if the target will exist. */
  absenceOf(reference: Reference): Absence | undefined {
    const { groupKind, name, namespace } = reference;
    if (this.sourcesOf(reference).length > 0 || IN_EVERY_NAMESPACE.get(groupKind)?.test(name)) return undefined;
    if (namespace === undefined || groupKind === SECRET) return 'open';
    if (groupKind === CLAIM && this.isFromTemplate(name, namespace)) return undefined;
    const [group = '', kind = ''] = groupKind.split('/');
    return this.judge(namespace, [name], [creating(group, `${kind.toLowerCase()}s`)]);
  }

  /** For pods that would have these label values. */
  absenceOfPods(namespace: string, values: readonly string[]): Absence {
    return this.judge(namespace, values, MAKING_PODS);
  }

  /** Whether a role of the input lets someone do this in the namespace. */
  isAllowed(namespace: string, access: Access): boolean {
    const key = `${access.verb} ${access.group} ${access.resource} ${access.name}`;
    const allows = (role: KubeObject): boolean => this.index.isSent(role) && roleAllows(role, access);
    return (
      remember(this.rights, key, () => this.index.ofKind(CLUSTER_ROLE).some(allows)) ||
      remember(this.rights, `${namespace} ${key}`, () => this.index.inNamespace(ROLE, namespace).some(allows))
    );
  }

  /** Whether the Namespace is among what is sent. A dump of a cluster may leave out any kind, and the platform fills its own. */
  private isOwn(namespace: string): boolean {
    const [object] = this.index.named('/Namespace', namespace);
    if (!object || PLATFORM_NAMESPACE.test(namespace)) return false;
    return this.index.isSent(object) && isApplied(object) && !isFromCluster(object);
  }

  private judge(namespace: string, names: readonly string[], ways: readonly Access[]): Absence {
    if (!this.isOwn(namespace)) return 'open';
    const { count, stems, kinds } = this.customResourcesIn(namespace);
    if (names.some((name) => kinds.has(name) || prefixesOf(name).some((prefix) => stems.has(prefix)))) return 'open';
    return count > 0 || ways.some((access) => this.isAllowed(namespace, access)) ? 'likely' : 'sure';
  }

  private customResourcesIn(namespace: string): CustomResources {
    return remember(this.customResources, namespace, () => {
      const objects = [...this.index.kinds]
        .filter((groupKind) => !BUILT_IN_GROUPS.has(groupKind.split('/')[0] ?? ''))
        .filter((groupKind) => !ONLY_SETTINGS.some((pattern) => pattern.test(groupKind)))
        .flatMap((groupKind) => this.index.inNamespace(groupKind, namespace))
        .filter((object) => !templatePathOf(object));
      const kindOf = ({ kind }: KubeObject): string => kind.toLowerCase();
      const stems = objects.flatMap((each) => [
        nameOf(each),
        `${kindOf(each)}-${nameOf(each)}`,
        `${kindOf(each)}-operated`,
      ]);
      return { count: objects.length, stems: new Set(stems), kinds: new Set(objects.map(kindOf)) };
    });
  }

  private isFromTemplate(claimName: string, namespace: string): boolean {
    return remember(this.templateClaims, namespace, () =>
      templateClaimMatcher(this.index.inNamespace('apps/StatefulSet', namespace)),
    )(claimName);
  }
}
