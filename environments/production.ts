import { ClusterAutoscaler, CpuReclaimer, type Environment, rolePool } from 'cdk8s-fleet';
import { exporterOn, openShift, teamConsole } from './bases/openshift';

export const production: Environment = {
  name: 'production',
  stage: 'production',
  cluster: { ...openShift('production'), pools: [rolePool('master'), rolePool('worker'), rolePool('worker-cnf')] },
  inventory: 'environments/inventory/production.yaml',
  survives: ['node', 'zone', 'upgrade'],
  components: {
    console: teamConsole('production'),
    'topology-exporter': exporterOn('worker', 'worker-cnf'),
    'cpu-reclaimer': (chart, cluster) => new CpuReclaimer(chart, 'reclaimer', { cluster, pools: ['worker-cnf'] }),
    autoscaler: (chart, cluster) =>
      new ClusterAutoscaler(chart, 'autoscaler', {
        cluster,
        options: { skipNodesWithLocalStorage: false, balanceSimilarNodeGroups: true, maxNodesTotal: 24 },
        machineSets: [{ name: 'production-worker-a', minReplicas: 1, maxReplicas: 8 }],
      }),
  },
};
