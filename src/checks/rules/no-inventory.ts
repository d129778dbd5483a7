import type { BuiltInRule } from '../rule';

export const noInventory: BuiltInRule = {
  id: 'no-inventory',
  remedy:
    'Run `oc get nodes,mcp -o yaml | cdk8s-fleet inventory`, and name the result in the environment or with --inventory.',
  *check({ placement, objects }) {
    const needsNodes = placement.workloads.length > 0 || objects.some(({ kind }) => kind === 'NUMAResourcesOperator');
    if (placement.nodes.length > 0 || !needsNodes) return;
    yield {
      severity: 'unknown',
      message:
        'With no nodes known, it is not proved that every pod gets a node, that rollouts finish, or that the declared pools are complete.',
    };
  },
};
