import { FleetError, messageOf } from '../model/error';
import { describe } from '../model/object';
import { quote } from '../model/text';
import type { ClusterContext, Finding, Rule, Violation } from './rule';

type Origins = ClusterContext['originOf'];

function findingOf(rule: Pick<Rule, 'id' | 'remedy'>, violation: Violation, originOf: Origins): Finding {
  const { severity, message, object, field = [], node, remedy = rule.remedy } = violation;
  if (!['error', 'warning', 'unknown'].includes(severity)) {
    throw new FleetError(`its severity is ${quote(severity)}, but must be error, warning or unknown`);
  }
  if (typeof message !== 'string') throw new FleetError(`its message is ${quote(message)}, but must be text`);
  const { file, original, environment, component } = (object && originOf(object)) ?? {};
  return {
    rule: rule.id,
    severity,
    message,
    remedy,
    ...(object && { object: describe(object) }),
    ...(node !== undefined && { node }),
    ...(object && file?.name !== undefined && { file: file.name, line: file.lineOf(original ?? object, field) }),
    ...(component && { component }),
    ...(environment && { environments: [environment] }),
  };
}

export function runRules<Context>(rules: readonly Rule<Context>[], context: Context, originOf: Origins): Finding[] {
  const findings: Finding[] = [];
  for (const rule of rules) {
    try {
      for (const violation of rule.check(context)) findings.push(findingOf(rule, violation, originOf));
    } catch (error) {
      throw new FleetError(`Rule ${rule.id} failed: ${messageOf(error)}`, { cause: error });
    }
  }
  return findings;
}
