import { Construct } from 'constructs';
import { contentHash } from '../../src/model/hash';
import { HOOK } from '../../src/model/keys';
import type { PodSpec } from '../../src/model/kubernetes.generated';
import { serviceName } from '../../src/model/names';
import type { Labels } from '../../src/model/object';
import { addConfigMap, addManifest, addNamespace, CONFIG_HASH } from '../support/manifest';
import { addPriorityQuota } from '../support/priority-quota';
import { checkProps, inspectIdentity } from '../support/props';
import { addServiceAccount, allow, bindRole, clusterWideName, READ } from '../support/rbac';
import { type Endpoint, ingress, route, service } from './exposure';
import { HighlyAvailableDeployment } from './highly-available-deployment';
import { configName, consoleConfig, consolePod, downloadsPod, oauthClientName } from './pods';
import { type ConsoleProps, type ConsoleSettings, inspectConsole, settingsOf } from './props';

const STOCK_ROLES = [
  ['openshift-console-user-settings', 'console-user-settings-admin'],
  ['openshift-config-managed', 'console-configmap-reader'],
] as const;

/** Selects, for `oc apply -l`, what Argo CD skips. */
const BY_HAND = 'cdk8s-fleet/by-hand';

/** The web console and its downloads server, each with replicas that never share a node (Bugzilla 1975379). */
export class Console extends Construct {
  private readonly settings: ConsoleSettings;

  constructor(scope: Construct, id: string, props: ConsoleProps) {
    super(scope, id);
    const settings = settingsOf(props);
    const { name, namespace, downloadsName, isOpenShift } = settings;
    this.settings = settings;
    checkProps(this, (report) => {
      inspectIdentity(settings, report, serviceName);
      inspectConsole(settings, report);
    });

    addNamespace(this, namespace, 'restricted', settings);
    addPriorityQuota(this, settings, 'system-cluster-critical', settings.cluster);
    if (!settings.replacesStock) this.addAccess();
    const config = consoleConfig(settings);
    addConfigMap(this, namespace, configName(settings), { 'console-config.yaml': config });
    const endpoints: Endpoint[] = [
      {
        name,
        host: settings.host,
        port: isOpenShift ? 'https' : 'http',
        selector: this.addDeployment(name, 'ui', consolePod(settings), { [CONFIG_HASH]: contentHash(config) }),
      },
      {
        name: downloadsName,
        host: settings.downloadsHost,
        port: 'http',
        selector: this.addDeployment(downloadsName, 'downloads', downloadsPod(settings)),
      },
    ];
    for (const endpoint of endpoints) {
      addManifest(this, service(endpoint, settings));
      if (isOpenShift) addManifest(this, route(endpoint, settings));
    }
    if (!isOpenShift) addManifest(this, ingress(endpoints, settings));
  }

  private addDeployment(name: string, component: string, pod: PodSpec, podAnnotations?: Labels): Labels {
    const { cluster, namespace, replicas, isOpenShift, onControlPlane = isOpenShift } = this.settings;
    return new HighlyAvailableDeployment(this, component, {
      cluster,
      name,
      namespace,
      replicas,
      onControlPlane,
      // With one selector for both, four pods would repel each other on three masters.
      selectorLabels: { app: this.settings.name, component },
      podAnnotations: isOpenShift
        ? { ...podAnnotations, 'openshift.io/required-scc': 'restricted-v2' }
        : podAnnotations,
      pod,
    }).selectorLabels;
  }

  private addAccess(): void {
    const { settings } = this;
    addServiceAccount(this, settings, {
      clusterWide: [allow(READ, 'apiextensions.k8s.io', ['customresourcedefinitions'])],
    });
    const delegator = { kind: 'ClusterRole', name: 'system:auth-delegator' } as const;
    bindRole(this, settings, delegator, { name: `${clusterWideName(settings)}.auth-delegator` });
    for (const [namespace, role] of settings.bindStockRoles ? STOCK_ROLES : []) {
      bindRole(
        this,
        settings,
        { kind: 'Role', name: role },
        { name: `${clusterWideName(settings)}.${role}`, namespace },
      );
    }
    if (settings.authentication.type !== 'openshift') return;
    // Argo CD masks only Secrets, and would show this object's `secret`. It shows nothing of one that it skips.
    addManifest(this, {
      apiVersion: 'oauth.openshift.io/v1',
      kind: 'OAuthClient',
      metadata: { name: oauthClientName(settings), labels: { [BY_HAND]: 'true' }, annotations: { [HOOK]: 'Skip' } },
      grantMethod: 'auto',
      redirectURIs: [`https://${settings.host}/auth/callback`],
    });
  }
}
