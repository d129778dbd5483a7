import type { Environment } from 'cdk8s-fleet';
import { exporterOn, openShift, teamConsole } from './bases/openshift';

/** Three schedulable masters and two workers. The masters carry the worker label too, and still get one exporter each. */
export const staging: Environment = {
  name: 'staging',
  stage: 'test',
  cluster: openShift('staging'),
  inventory: 'environments/inventory/staging.yaml',
  survives: ['node', 'upgrade'],
  components: { console: teamConsole('staging'), 'topology-exporter': exporterOn('master', 'worker') },
};
