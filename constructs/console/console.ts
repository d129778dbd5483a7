import { Construct } from 'constructs';
import type { PodSpec } from '../../src/model/kubernetes.generated';
import { serviceName } from '../../src/model/names';
import type { Labels } from '../../src/model/object';
import { addConfigMap, addManifest, addNamespace, CONFIG_HASH, contentHash } from '../support/manifest';
import { checkProps, inspectIdentity } from '../support/props';
import { addServiceAccount, allow, bindRole, clusterWideName, READ } from '../support/rbac';
import { type Endpoint, ingress, route, service } from './exposure';
import { HighlyAvailableDeployment } from './highly-available-deployment';
import { configName, consoleConfig, consolePod, downloadsPod, oauthClientName } from './pods';
import { type ConsoleProps, type ConsoleSettings, inspectConsole, settingsOf } from './props';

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
    if (settings.authentication.type !== 'openshift') return;
    // Its `secret` is set outside Git, and Argo CD leaves a field alone that it never applied.
    addManifest(this, {
      apiVersion: 'oauth.openshift.io/v1',
      kind: 'OAuthClient',
      metadata: { name: oauthClientName(settings) },
      grantMethod: 'auto',
      redirectURIs: [`https://${settings.host}/auth/callback`],
    });
  }
}
