import { topologyOf } from '../../src/model/cluster';
import { OS } from '../../src/model/keys';
import type { Container, PodSpec, Volume } from '../../src/model/kubernetes.generated';
import { minorOf } from '../../src/model/version';
import { configText } from '../support/manifest';
import { fieldEnv } from '../support/pod';
import { clusterWideName } from '../support/rbac';
import type { ConsoleSettings } from './props';

const HTTP_PORT = 8080;
const HTTPS_PORT = 8443;
const SERVICE_ACCOUNT_CA = '/var/run/secrets/kubernetes.io/serviceaccount/ca.crt';
const GOOGLE_ISSUER = 'https://accounts.google.com';
/** OpenShift 4.18 is Kubernetes 1.31. */
const OPENSHIFT_MINOR_OFFSET = 13;

export const servingCertName = ({ name }: ConsoleSettings): string => `${name}-serving-cert`;
export const configName = ({ name }: ConsoleSettings): string => `${name}-config`;
export const oauthClientName = (settings: ConsoleSettings): string =>
  settings.replacesStock ? 'console' : clusterWideName(settings);

function okdImage(name: string, { cluster }: ConsoleSettings): string {
  return `quay.io/openshift/origin-${name}:4.${(minorOf(cluster.kubernetesVersion) ?? 0) - OPENSHIFT_MINOR_OFFSET}`;
}

function authenticationConfig(settings: ConsoleSettings): object {
  const { authentication } = settings;
  const clientSecretFile = '/var/oauth-config/clientSecret';
  const { caConfigMap } = authentication;
  const ownCa = caConfigMap && `/var/issuer-ca/${caConfigMap.key ?? 'ca.crt'}`;
  if (authentication.type === 'openshift') {
    // The console calls the OAuth route before it listens, and exits if it cannot trust the ingress CA.
    const oauthEndpointCAFile = ownCa ?? SERVICE_ACCOUNT_CA;
    return {
      auth: { authType: 'openshift', clientID: oauthClientName(settings), clientSecretFile, oauthEndpointCAFile },
    };
  }
  const { issuer, clientId, extraScopes = issuer.startsWith(GOOGLE_ISSUER) ? [] : ['offline_access'] } = authentication;
  return {
    auth: {
      authType: 'oidc',
      oidcIssuer: issuer,
      oidcExtraScopes: extraScopes,
      clientID: clientId,
      clientSecretFile,
      oauthEndpointCAFile: ownCa,
    },
    session: {
      cookieEncryptionKeyFile: '/var/oauth-config/sessionEncryptionKey',
      cookieAuthenticationKeyFile: '/var/oauth-config/sessionAuthenticationKey',
    },
  };
}

export function consoleConfig(settings: ConsoleSettings): string {
  return configText({
    apiVersion: 'console.openshift.io/v1',
    kind: 'ConsoleConfig',
    servingInfo: settings.isOpenShift
      ? {
          bindAddress: `https://[::]:${HTTPS_PORT}`,
          certFile: '/var/serving-cert/tls.crt',
          keyFile: '/var/serving-cert/tls.key',
        }
      : { bindAddress: `http://[::]:${HTTP_PORT}` },
    clusterInfo: {
      consoleBaseAddress: `https://${settings.host}`,
      masterPublicURL: settings.cluster.server,
      controlPlaneTopology: topologyOf(settings.cluster),
    },
    ...authenticationConfig(settings),
  });
}

function podOf(container: Container, volumes: readonly Volume[], rest: Partial<PodSpec>): PodSpec {
  const volumeMounts = [
    ...volumes.map(({ name }) => ({ name, mountPath: `/var/${name}`, readOnly: true })),
    { name: 'tmp', mountPath: '/tmp' },
  ];
  return {
    priorityClassName: 'system-cluster-critical',
    nodeSelector: { [OS]: 'linux' },
    // Leaves a lost node after two minutes instead of five.
    tolerations: [
      { key: 'node.kubernetes.io/unreachable', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 120 },
    ],
    containers: [{ ...container, volumeMounts }],
    volumes: [...volumes, { name: 'tmp', emptyDir: {} }],
    ...rest,
  };
}

export function consolePod(settings: ConsoleSettings): PodSpec {
  const { name, authentication, isOpenShift } = settings;
  const port = isOpenShift ? { name: 'https', containerPort: HTTPS_PORT } : { name: 'http', containerPort: HTTP_PORT };
  const httpGet = { path: '/health', port: port.name, scheme: port.name.toUpperCase() };
  const volumes: Volume[] = [
    { name: 'console-config', configMap: { name: configName(settings) } },
    { name: 'oauth-config', secret: { secretName: authentication.secretName ?? `${name}-oauth-config` } },
  ];
  if (authentication.caConfigMap)
    volumes.push({ name: 'issuer-ca', configMap: { name: authentication.caConfigMap.name } });
  if (isOpenShift) {
    volumes.push(
      { name: 'serving-cert', secret: { secretName: servingCertName(settings) } },
      // OpenShift publishes this ConfigMap in every namespace.
      { name: 'service-ca', configMap: { name: 'openshift-service-ca.crt' } },
    );
  }
  const container: Container = {
    name: 'console',
    image: settings.images?.console ?? okdImage('console', settings),
    command: [
      '/opt/bridge/bin/bridge',
      '--public-dir=/opt/bridge/static',
      '--config=/var/console-config/console-config.yaml',
      ...(isOpenShift ? ['--service-ca-file=/var/service-ca/service-ca.crt'] : []),
      '--v=2',
    ],
    env: [fieldEnv('POD_NAME', 'metadata.name')],
    ports: [port],
    resources: { requests: { cpu: '10m', memory: '100Mi' } },
    startupProbe: { httpGet, failureThreshold: 30, timeoutSeconds: 10 },
    livenessProbe: { httpGet, timeoutSeconds: 10 },
    readinessProbe: { httpGet },
    // Keeps serving until the routers have stopped sending to it.
    lifecycle: { preStop: { exec: { command: ['sleep', '25'] } } },
  };
  return podOf(container, volumes, { serviceAccountName: name, terminationGracePeriodSeconds: 40 });
}

export function downloadsPod(settings: ConsoleSettings): PodSpec {
  const httpGet = { path: '/', port: 'http' };
  const container: Container = {
    name: 'download-server',
    image: settings.images?.downloads ?? okdImage('cli-artifacts', settings),
    // The image holds the `oc` binaries and Python, but no server of its own.
    command: settings.downloadsCommand ?? ['python3', '-m', 'http.server', `${HTTP_PORT}`],
    // Up to 4.15 that is Python 3.6, whose server has no --directory.
    workingDir: settings.downloadsCommand ? undefined : '/usr/share/openshift',
    ports: [{ name: 'http', containerPort: HTTP_PORT }],
    resources: { requests: { cpu: '10m', memory: '50Mi' } },
    livenessProbe: { httpGet },
    readinessProbe: { httpGet },
  };
  return podOf(container, [], { terminationGracePeriodSeconds: 5 });
}
