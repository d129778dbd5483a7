import { type KubeObject, nameOf, namespaceOf, specOf } from '../../model/object';
import { makesPodsByOperator } from '../../model/operators';
import { controllerOf, templatePathOf, workloadKey } from '../../model/workload';
import type { Rule, RuleContext } from '../rule';

export const notModelled: Rule<Pick<RuleContext, 'objects' | 'workloads'>> = {
  id: 'not-modelled',
  remedy:
    'Check by hand that its pods fit, and waive this. Once they run, an inventory with Pods counts the room that they take.',
  *check({ objects, workloads }) {
    const borrowsTemplate = (object: KubeObject): boolean =>
      object.kind === 'Rollout' && specOf<{ workloadRef: object }>(object).workloadRef !== undefined;
    const makers = objects.filter((object) =>
      templatePathOf(object) ? borrowsTemplate(object) : makesPodsByOperator(object),
    );
    if (makers.length === 0) return;
    // A dump also holds the workloads that operators have made.
    const placed = new Set(
      workloads.flatMap((workload) =>
        [workload, controllerOf(workload.object) ?? {}].map((each) => workloadKey(workload.namespace, each)),
      ),
    );
    for (const object of makers) {
      if (placed.has(workloadKey(namespaceOf(object), { kind: object.kind, name: nameOf(object) }))) continue;
      const cause = borrowsTemplate(object)
        ? 'Its workloadRef names a workload that is not in the input'
        : 'An operator makes pods for it';
      yield {
        severity: 'unknown',
        object,
        message: `${cause}. It is not proved that its pods get a node, and no other answer counts the room that they need.`,
      };
    }
  },
};
