import { FleetError, messageOf } from '../model/error';
import { describe } from '../model/object';
import { Scopes } from '../model/scope';
import { quote } from '../model/text';
import type { Finding, Origins, Rule, RuleContext, Violation, Waiver } from './rule';
import { builtInRules } from './rules';
import type { ValidatedObjects } from './validated-objects';
import { applyWaivers } from './waivers';

export interface RunOptions {
  /** Run after the built-in ones. */
  readonly rules?: readonly Rule[];
  readonly waivers?: readonly Waiver[];
  readonly origins?: Origins;
  readonly scopes?: Scopes;
}

function findingOf(rule: Pick<Rule, 'id' | 'remedy'>, violation: Violation, origins?: Origins): Finding {
  const { severity, message, object, field = [], node, remedy = rule.remedy } = violation;
  if (!['error', 'warning', 'unknown'].includes(severity)) {
    throw new FleetError(`its severity is ${quote(severity)}, but must be error, warning or unknown`);
  }
  const file = object && origins?.fileOf(object);
  return {
    rule: rule.id,
    severity,
    message,
    remedy,
    ...(object && { object: describe(object) }),
    ...(node !== undefined && { node }),
    ...(object && file !== undefined && { file, line: origins?.lineOf(object, field) }),
  };
}

/** Runs every rule on one cluster. */
export function runRules(
  validated: ValidatedObjects,
  { rules = [], waivers = [], origins, scopes }: RunOptions = {},
): Finding[] {
  const { wellFormed, placement, input } = validated;
  const context: RuleContext = {
    objects: wellFormed,
    evidence: input.evidence ?? [],
    cluster: input.cluster,
    workloads: placement.workloads,
    placement,
    scopes: scopes ?? new Scopes(wellFormed),
    isRendered: (object) => origins?.isRendered(object) ?? false,
    fileOf: (object) => origins?.fileOf(object),
  };
  const findings: Finding[] = [];
  for (const rule of [...builtInRules(validated), ...rules]) {
    try {
      for (const violation of rule.check(context)) findings.push(findingOf(rule, violation, origins));
    } catch (error) {
      throw new FleetError(`Rule ${rule.id} failed: ${messageOf(error)}`, { cause: error });
    }
  }
  return waivers.length > 0 ? applyWaivers(findings, waivers) : findings;
}
