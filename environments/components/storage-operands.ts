import { type Component, type Container, ControlPlaneOperand, type HostedControlPlaneProps } from 'cdk8s-fleet';

const SOCKET = '/csi/csi.sock';
const SOCKET_MOUNT = { name: 'socket', mountPath: '/csi' };
const GUEST_MOUNT = { name: 'guest', mountPath: '/etc/guest', readOnly: true };
/** HyperShift keeps the hosted cluster's admin kubeconfig in this Secret. */
const GUEST_VOLUME = { name: 'guest', secret: { secretName: 'service-network-admin-kubeconfig' } };
const GUEST_ARGS = [
  '--kubeconfig=/etc/guest/kubeconfig',
  '--leader-election=true',
  '--leader-election-namespace=kube-system',
];

function sidecar(name: string, version: string, ...args: string[]): Container {
  return {
    name,
    image: `registry.k8s.io/sig-storage/${name}:${version}`,
    args: [`--csi-address=${SOCKET}`, ...GUEST_ARGS, ...args],
    volumeMounts: [SOCKET_MOUNT, GUEST_MOUNT],
  };
}

function driver(region: string): Container {
  return {
    name: 'ebs-plugin',
    image: 'registry.k8s.io/provider-aws/aws-ebs-csi-driver:v1.64.0',
    args: ['controller', `--endpoint=unix://${SOCKET}`, '--batching=true'],
    env: [{ name: 'AWS_REGION', value: region }],
    // AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, created outside Git.
    envFrom: [{ secretRef: { name: 'ebs-csi-credentials' } }],
    livenessProbe: { httpGet: { path: '/healthz', port: 9808 }, initialDelaySeconds: 10, failureThreshold: 5 },
    volumeMounts: [SOCKET_MOUNT],
  };
}

/**
 * A self-managed EBS CSI controller for one hosted cluster. Its node plugin and CSIDriver belong in the hosted
 * cluster, and HyperShift runs the snapshot controller. Never run this beside OpenShift's own driver for that cluster.
 */
export function storageOperands(controlPlane: HostedControlPlaneProps, region: string): Component {
  return (chart, cluster) => {
    new ControlPlaneOperand(chart, 'ebs', {
      cluster,
      controlPlane,
      name: 'ebs-csi-controller',
      replicas: 2,
      pod: {
        containers: [
          driver(region),
          sidecar(
            'csi-provisioner',
            'v6.3.0',
            '--default-fstype=ext4',
            '--extra-create-metadata=true',
            '--timeout=60s',
          ),
          sidecar('csi-attacher', 'v4.12.0', '--timeout=6m'),
          sidecar('csi-resizer', 'v2.2.1', '--timeout=60s', '--handle-volume-inuse-error=false'),
          sidecar('csi-snapshotter', 'v8.6.0'),
          {
            ...sidecar('livenessprobe', 'v2.19.0'),
            args: [`--csi-address=${SOCKET}`, '--probe-timeout=60s'],
            volumeMounts: [SOCKET_MOUNT],
          },
        ],
        volumes: [{ name: 'socket', emptyDir: {} }, GUEST_VOLUME],
      },
    });
  };
}
