import type { Environment, HostedControlPlaneProps } from 'cdk8s-fleet';
import { openShift, teamConsole } from './bases/openshift';
import { storageOperands } from './components/storage-operands';

/** As in the spec of HostedCluster `blue`. Its platform is None, so OpenShift runs no storage driver for it. */
const blue: HostedControlPlaneProps = {
  namespace: 'clusters-blue',
  nodeSelector: { 'example.com/role': 'control-planes' },
  tolerations: [{ key: 'example.com/dedicated', operator: 'Exists', effect: 'NoSchedule' }],
};

/** A HyperShift management cluster. */
export const management: Environment = {
  name: 'management',
  stage: 'production',
  cluster: openShift('management'),
  inventory: 'environments/inventory/management.yaml',
  survives: ['node', 'zone', 'upgrade'],
  components: { console: teamConsole('management'), 'blue-storage': storageOperands(blue, 'eu-west-1') },
};
