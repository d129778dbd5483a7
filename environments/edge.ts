import { ClusterAutoscaler, type Environment } from 'cdk8s-fleet';
import { Billing } from './components/billing';

/** Plain Kubernetes on AWS, with its own autoscaler. */
export const edge: Environment = {
  name: 'edge',
  stage: 'canary',
  cluster: { platform: 'kubernetes', kubernetesVersion: '1.33', server: 'https://edge.example.com:6443' },
  inventory: 'environments/inventory/edge.yaml',
  survives: ['node', 'zone', 'upgrade'],
  components: {
    billing: (chart) => new Billing(chart, 'billing'),
    autoscaler: (chart, cluster) =>
      new ClusterAutoscaler(chart, 'autoscaler', {
        cluster,
        options: {
          cloudProvider: 'aws',
          nodeGroupAutoDiscovery: ['asg:tag=k8s.io/cluster-autoscaler/enabled,k8s.io/cluster-autoscaler/edge'],
          expander: ['priority', 'least-waste'],
          skipNodesWithLocalStorage: false,
          ignoreDaemonsetsUtilization: true,
        },
        priorities: { 50: ['.*-spot-.*'], 10: ['.*'] },
        deployment: {
          serviceAccountAnnotations: { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::111122223333:role/edge-autoscaler' },
        },
      }),
  },
};
