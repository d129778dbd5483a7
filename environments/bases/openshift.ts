import { type Cluster, type Component, Console, ResourceTopologyExporter, rolePool } from 'cdk8s-fleet';

/** OpenShift 4.18, with the stock pools. */
export function openShift(name: string): Cluster {
  return {
    platform: 'openshift',
    kubernetesVersion: '1.31',
    server: `https://api.${name}.example.com:6443`,
    pools: [rolePool('master'), rolePool('worker')],
  };
}

export function teamConsole(name: string): Component {
  return (chart, cluster) => new Console(chart, 'console', { cluster, host: `fleet.apps.${name}.example.com` });
}

/** An exporter on each of these pools. Only `worker-cnf` aligns pods to NUMA nodes. */
export function exporterOn(...pools: string[]): Component {
  return (chart, cluster) =>
    new ResourceTopologyExporter(chart, 'exporter', {
      cluster,
      nodeGroups: pools.map((poolName) => ({
        poolName,
        topologyManagerPolicy: poolName === 'worker-cnf' ? 'single-numa-node' : 'none',
      })),
    });
}
