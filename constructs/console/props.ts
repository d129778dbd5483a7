import { type ClusterFacts, inspectCluster } from '../../src/model/cluster';
import { dataKey, dnsSubdomain } from '../../src/model/names';
import type { Labels } from '../../src/model/object';
import { inspectChoice, inspectSyntax, type Report } from '../../src/model/problem';
import type { NamespaceProps } from '../support/manifest';

/** The stock console's namespace. The release payload owns it, with its RBAC and its OAuthClient. */
const STOCK_NAMESPACE = 'openshift-console';

interface IssuerTrust {
  /**
   * A ConfigMap in the console's namespace, with the CA of the login server's certificate. Its `key` defaults to `ca.crt`.
   * @default - the system's roots, and for OpenShift's OAuth also the ServiceAccount's bundle, which has the ingress CA
   */
  readonly caConfigMap?: { readonly name: string; readonly key?: string };
}

/** Secrets are named here and created outside Git. */
export type ConsoleAuthentication = IssuerTrust &
  (
    | {
        readonly type: 'openshift';
        /**
         * Holds `clientSecret`.
         * @default '<name>-oauth-config'
         */
        readonly secretName?: string;
      }
    | {
        readonly type: 'oidc';
        readonly issuer: string;
        readonly clientId: string;
        /** Holds `clientSecret`, `sessionEncryptionKey` and `sessionAuthenticationKey`. */
        readonly secretName: string;
        /**
         * Asked for beside `openid`. A replica takes over another's session only with a refresh token.
         * @default - `offline_access`, except from Google, which refuses that scope
         */
        readonly extraScopes?: readonly string[];
      }
  );

export interface ConsoleProps extends NamespaceProps {
  readonly cluster: ClusterFacts & { readonly server?: string };
  /** The console's public host name. */
  readonly host: string;
  /** @default 'downloads-<host>' */
  readonly downloadsHost?: string;
  /**
   * The second Deployment is called `<name>-downloads`.
   * @default 'fleet-console'
   */
  readonly name?: string;
  /** @default 'fleet-console' */
  readonly namespace?: string;
  /** @default - OpenShift's OAuth server. Plain Kubernetes has none, so there it must be given. */
  readonly authentication?: ConsoleAuthentication;
  /** @default - the OKD images of the release that matches the Kubernetes version */
  readonly images?: { readonly console?: string; readonly downloads?: string };
  /** @default - 2 of each, or 1 where the topology is `SingleReplica` */
  readonly replicas?: number;
  /** @default - true on OpenShift, false on plain Kubernetes */
  readonly onControlPlane?: boolean;
  /** Replaces the downloads pod's file server, which must listen on 8080. */
  readonly downloadsCommand?: readonly string[];
  /** Plain Kubernetes only. OpenShift gets Routes. */
  readonly ingress?: {
    /** @default - the cluster's default class */
    readonly className?: string;
    /** @default '<name>-tls' */
    readonly tlsSecretName?: string;
    /** Added to those that make ingress-nginx keep a browser on one replica. */
    readonly annotations?: Labels;
  };
  /**
   * Binds the stock console's Roles for users' preferences and for dashboards. Those Roles exist only
   * where OpenShift's Console capability is on, and the first can rewrite every user's preferences.
   * @default false
   */
  readonly bindStockRoles?: boolean;
  /** Allows `openshift-console`, to replace the stock console. Its operator must then be Unmanaged. */
  readonly allowOperatorOwnedNames?: boolean;
}

/** The props, with their defaults filled in. */
export type ConsoleSettings = ConsoleProps &
  Required<Pick<ConsoleProps, 'name' | 'namespace' | 'downloadsHost' | 'authentication'>> & {
    readonly isOpenShift: boolean;
    readonly replacesStock: boolean;
    readonly downloadsName: string;
  };

export function settingsOf(props: ConsoleProps): ConsoleSettings {
  const replacesStock = props.namespace === STOCK_NAMESPACE;
  const name = props.name ?? (replacesStock ? 'console' : 'fleet-console');
  return {
    ...props,
    name,
    namespace: props.namespace ?? 'fleet-console',
    downloadsHost: props.downloadsHost ?? `downloads-${props.host}`,
    downloadsName: replacesStock && name === 'console' ? 'downloads' : `${name}-downloads`,
    authentication: props.authentication ?? { type: 'openshift' },
    isOpenShift: props.cluster?.platform !== 'kubernetes',
    replacesStock,
  };
}

export function inspectConsole(settings: ConsoleSettings, report: Report): void {
  const { authentication, isOpenShift } = settings;
  inspectCluster(settings.cluster, report);
  inspectSyntax(settings.host, dnsSubdomain, ['host'], report);
  inspectSyntax(settings.downloadsHost, dnsSubdomain, ['downloadsHost'], report);
  inspectChoice(authentication.type, ['openshift', 'oidc'], ['authentication', 'type'], report);
  if (authentication.caConfigMap) {
    const { name, key } = authentication.caConfigMap;
    inspectSyntax(name, dnsSubdomain, ['authentication', 'caConfigMap', 'name'], report);
    if (key !== undefined) inspectSyntax(key, dataKey, ['authentication', 'caConfigMap', 'key'], report);
  }
  if (authentication.type === 'openshift' && !isOpenShift) {
    report(['authentication'], "is required on plain Kubernetes: give { type: 'oidc', issuer, clientId, secretName }");
  }
  if (authentication.type === 'oidc') {
    if (!authentication.issuer?.startsWith('https://')) report(['authentication', 'issuer'], 'must be an https:// URL');
    inspectSyntax(authentication.secretName, dnsSubdomain, ['authentication', 'secretName'], report);
  }
  if (settings.bindStockRoles && !isOpenShift) report(['bindStockRoles'], 'needs OpenShift: leave it out');
  if (settings.ingress && isOpenShift)
    report(['ingress'], 'has no effect on OpenShift, which gets Routes: leave it out');
  if (settings.replacesStock && !settings.allowOperatorOwnedNames) {
    report(
      ['namespace'],
      'belongs to the console operator, which overwrites what is there: choose another, or make the operator ' +
        'Unmanaged (unsupported, and it can hold up upgrades) and set allowOperatorOwnedNames',
    );
  }
}
