import picomatch from 'picomatch';
import * as v from 'valibot';
import { groupBy, remember, sortedUnique } from '../model/collections';
import { type Finding, leavesObjectsOut, type Waiver } from './rule';

const text = (what: string) => v.pipe(v.string(`must give ${what}`), v.trim(), v.nonEmpty(`must give ${what}`));

export const WAIVERS: v.GenericSchema<readonly Waiver[]> = v.array(
  v.strictObject({
    rule: text('the rule'),
    object: v.optional(text('the object, as Kind/namespace/name')),
    reason: text('a reason'),
  }),
);

/** A waiver, with the part of a fleet that it is for. */
export interface ScopedWaiver extends Waiver {
  readonly environment?: string;
  readonly component?: string;
}

const matchers = new Map<string, (name: string) => boolean>();

function covers({ rule, object, component }: ScopedWaiver, finding: Finding): boolean {
  if (rule !== finding.rule || (component !== undefined && component !== finding.component)) return false;
  if (object === undefined) return true;
  return remember(matchers, object, () => picomatch(object, { dot: true }))(finding.object ?? finding.file ?? rule);
}

/** A component's waiver travels with it into many environments, and is in use if it matches in any. */
function declarationOf({ rule, object, reason, environment, component }: ScopedWaiver): string {
  return JSON.stringify([rule, object, reason, component, component === undefined && environment]);
}

function unusedFinding(scopes: readonly [ScopedWaiver, ...ScopedWaiver[]]): Finding {
  const [{ rule, object, reason, environment, component }] = scopes;
  return {
    rule: 'unused-waiver',
    severity: 'warning',
    message: `The waiver of ${rule} ("${reason}") matches no finding.`,
    remedy: 'Remove the waiver, or correct its rule and object.',
    ...(object && { object }),
    ...(component && { component }),
    ...(environment && { environments: sortedUnique(scopes.flatMap((scope) => scope.environment ?? [])) }),
  };
}

/**
 * Drops the waived findings, each of which has at most one environment, and adds one for each waiver that waives
 * nothing. `wasChecked` tells whether the run saw all of an environment or, given none, of the fleet.
 */
export function applyWaivers(
  findings: readonly Finding[],
  waivers: readonly ScopedWaiver[],
  wasChecked: (environment: string | undefined) => boolean = () => true,
): Finding[] {
  const byEnvironment = groupBy(waivers, ({ environment }) => environment);
  const used = new Set<ScopedWaiver>();
  const stands = (finding: Finding): boolean => {
    if (leavesObjectsOut(finding)) return true;
    const matching = [undefined, ...(finding.environments ?? [])]
      .flatMap((environment) => byEnvironment.get(environment) ?? [])
      .filter((waiver) => covers(waiver, finding));
    for (const waiver of matching) used.add(waiver);
    return matching.length === 0;
  };
  const standing = findings.filter(stands);
  const unused = [...groupBy(waivers, declarationOf).values()]
    .filter((scopes) => scopes.every((waiver) => !used.has(waiver) && wasChecked(waiver.environment)))
    .filter(([{ rule }]) => rule !== 'unused-waiver')
    .map(unusedFinding);
  return [...standing, ...unused.filter(stands)];
}
