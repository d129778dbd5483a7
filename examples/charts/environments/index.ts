import { type Cluster, confineToPool, defineFleet, type Environment, helm, kustomize, rolePool } from 'cdk8s-fleet';

function environment(name: string, cluster: Omit<Cluster, 'server'>): Environment {
  return {
    name,
    cluster: {
      ...cluster,
      server: `https://api.${name}.example.com:6443`,
      pools: [rolePool('worker'), rolePool('gpu')],
    },
    components: {
      agent: helm({
        chart: 'charts/node-agent',
        namespace: 'agent',
        values: (_, { name: clusterName }) => ['values/agent.yaml', { clusterName }],
        // The chart has no setting that keeps it off the GPU nodes, which carry the worker label too.
        build: (chart, facts) => confineToPool(chart, { cluster: facts, pool: 'worker' }),
      }),
      hello: kustomize({ path: 'bases/hello', namespace: 'hello' }),
    },
  };
}

export default defineFleet({
  repoUrl: 'https://git.example.com/platform/gitops.git',
  argocd: { distPath: 'examples/charts/dist', rootName: 'charts-root' },
  environments: [
    environment('east', { platform: 'openshift', kubernetesVersion: '1.31' }),
    environment('west', { platform: 'kubernetes', kubernetesVersion: '1.33' }),
  ],
});
