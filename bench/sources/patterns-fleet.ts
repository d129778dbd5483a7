import {
  ClusterAutoscaler,
  Console,
  ControlPlaneOperand,
  CpuReclaimer,
  defineFleet,
  ResourceTopologyExporter,
  rolePool,
} from 'cdk8s-fleet';
import { readValues } from './service';

/** The second fleet: all five patterns, with an inventory, a pool, hosts and limits of its own for each environment. */
export default defineFleet({
  repoUrl: 'https://git.example.com/fleet.git',
  environments: readValues().map(({ name, tag }, index) => {
    const pool = `cnf-${index}`;
    return {
      name,
      cluster: {
        platform: 'openshift',
        kubernetesVersion: '1.31',
        server: `https://${name}.example.com`,
        pools: ['master', 'worker', pool].map((each) => rolePool(each)),
      },
      inventory: `inventory/${name}.yaml`,
      components: {
        exporter: (chart, cluster) =>
          new ResourceTopologyExporter(chart, 'exporter', {
            cluster,
            nodeGroups: ['worker', pool].map((poolName) => ({ poolName, topologyManagerPolicy: 'restricted' })),
          }),
        operand: (chart) =>
          new ControlPlaneOperand(chart, 'operand', {
            name: 'operand',
            controlPlane: { namespace: `clusters-${name}` },
            replicas: 2,
            pod: { containers: [{ name: 'operand', image: `registry.example.com/operand:${tag}` }] },
          }),
        console: (chart, cluster) => new Console(chart, 'console', { cluster, host: `console.${name}.example.com` }),
        autoscaler: (chart, cluster) =>
          new ClusterAutoscaler(chart, 'autoscaler', {
            cluster,
            options: { skipNodesWithLocalStorage: false, maxNodesTotal: 10 + index },
            machineSets: [{ name: `${name}-worker`, minReplicas: 1, maxReplicas: 5 }],
          }),
        reclaimer: (chart, cluster) => new CpuReclaimer(chart, 'reclaimer', { cluster, pools: [pool] }),
      },
    };
  }),
});
