import type { Environment } from 'cdk8s-fleet';
import { exporterOn, openShift, teamConsole } from './bases/openshift';

/** One node, which is master and worker. */
export const dev: Environment = {
  name: 'dev',
  stage: 'test',
  cluster: { ...openShift('dev'), topology: 'SingleReplica' },
  inventory: 'environments/inventory/dev.yaml',
  survives: ['upgrade'],
  components: { console: teamConsole('dev'), 'topology-exporter': exporterOn('master') },
};
