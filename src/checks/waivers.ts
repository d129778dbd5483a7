import picomatch from 'picomatch';
import * as v from 'valibot';
import type { Finding, Waiver } from './rule';

const text = (what: string) => v.pipe(v.string(`must give ${what}`), v.trim(), v.nonEmpty(`must give ${what}`));

export const WAIVERS: v.GenericSchema<readonly Waiver[]> = v.array(
  v.strictObject({
    rule: text('the rule'),
    object: text('the object, as Kind/namespace/name'),
    reason: text('a reason'),
  }),
);

/** Drops the waived findings, and adds one for each waiver that waives nothing. */
export function applyWaivers(findings: readonly Finding[], waivers: readonly Waiver[]): Finding[] {
  const matchers = waivers.map((waiver) => {
    const matchesObject = picomatch(waiver.object, { dot: true });
    return { waiver, covers: ({ rule, object }: Finding) => rule === waiver.rule && matchesObject(object ?? '') };
  });
  const unused = matchers
    .filter(({ covers }) => !findings.some(covers))
    .map(
      ({ waiver }): Finding => ({
        rule: 'unused-waiver',
        severity: 'warning',
        object: waiver.object,
        message: `The waiver of ${waiver.rule} ("${waiver.reason}") matches no finding.`,
        remedy: 'Remove the waiver, or correct its rule and object.',
      }),
    );
  return [...findings.filter((finding) => !matchers.some(({ covers }) => covers(finding))), ...unused];
}
