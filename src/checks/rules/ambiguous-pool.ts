import { groupBy } from '../../model/collections';
import { listSome } from '../../model/text';
import type { BuiltInRule } from '../rule';

export const ambiguousPool: BuiltInRule = {
  id: 'ambiguous-pool',
  remedy: 'Remove a label from the node, or make the selectors of the custom pools exclude each other.',
  *check({ placement }) {
    const ambiguous = placement.nodes.filter((node) => placement.customPoolsOf(node).length > 1);
    for (const [pools, nodes] of groupBy(ambiguous, (node) => placement.customPoolsOf(node).join(' and '))) {
      const [{ object, name }] = nodes;
      const names = listSome(nodes.map((node) => node.name));
      yield {
        severity: 'error',
        object,
        node: name,
        message: `Pools ${pools} both match ${names}, so no pool manages ${nodes.length > 1 ? 'them' : 'it'}.`,
      };
    }
  },
};
