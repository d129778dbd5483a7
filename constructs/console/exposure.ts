import type { KubeObject, Labels } from '../../src/model/object';
import { servingCertName } from './pods';
import type { ConsoleSettings } from './props';

export interface Endpoint {
  readonly name: string;
  readonly host: string;
  /** The pod's port of that name. */
  readonly port: 'http' | 'https';
  readonly selector: Labels;
}

export function service({ name, port, selector }: Endpoint, settings: ConsoleSettings): KubeObject {
  const isTls = port === 'https';
  const annotations = isTls
    ? { 'service.beta.openshift.io/serving-cert-secret-name': servingCertName(settings) }
    : undefined;
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, namespace: settings.namespace, annotations },
    spec: { selector, ports: [{ name: port, port: isTls ? 443 : 80, targetPort: port }] },
  };
}

export function route({ name, host, port }: Endpoint, { namespace }: ConsoleSettings): KubeObject {
  return {
    apiVersion: 'route.openshift.io/v1',
    kind: 'Route',
    metadata: { name, namespace, annotations: { 'haproxy.router.openshift.io/timeout': '5m' } },
    spec: {
      host,
      to: { kind: 'Service', name, weight: 100 },
      port: { targetPort: port },
      tls: { termination: port === 'https' ? 'reencrypt' : 'edge', insecureEdgeTerminationPolicy: 'Redirect' },
      wildcardPolicy: 'None',
    },
  };
}

/** An OIDC session lives in one pod's memory. Routes keep a browser on its pod without being told. */
const STICKY_SESSIONS = {
  'nginx.ingress.kubernetes.io/affinity': 'cookie',
  'nginx.ingress.kubernetes.io/affinity-mode': 'persistent',
};

export function ingress(endpoints: readonly Endpoint[], settings: ConsoleSettings): KubeObject {
  const { name, namespace } = settings;
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name, namespace, annotations: { ...STICKY_SESSIONS, ...settings.ingress?.annotations } },
    spec: {
      ingressClassName: settings.ingress?.className,
      tls: [{ hosts: endpoints.map(({ host }) => host), secretName: settings.ingress?.tlsSecretName ?? `${name}-tls` }],
      rules: endpoints.map((endpoint) => ({
        host: endpoint.host,
        http: {
          paths: [
            {
              path: '/',
              pathType: 'Prefix',
              backend: { service: { name: endpoint.name, port: { name: endpoint.port } } },
            },
          ],
        },
      })),
    },
  };
}
