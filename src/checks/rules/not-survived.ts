import { SCENARIOS } from '../../model/survival';
import type { Problem } from '../../survival/problem';
import type { BuiltInRule, Violation } from '../rule';

export function violationOf({ severity, message, cure, object, node }: Problem): Violation {
  return { severity, message, remedy: cure, object, node };
}

export const notSurvived: BuiltInRule = {
  id: 'not-survived',
  remedy: 'Run `cdk8s-fleet survive` for the worst case, and the least change that cures it.',
  *check({ survival, promisesOf }) {
    const promised = promisesOf();
    for (const scenario of SCENARIOS.filter((each) => promised.includes(each))) {
      for (const problem of survival.withCures(scenario).problems) {
        // Anyone's budget holds up the upgrade of a cluster that is shared.
        if (scenario === 'upgrade' || promisesOf(problem.object).includes(scenario)) yield violationOf(problem);
      }
    }
  },
};
