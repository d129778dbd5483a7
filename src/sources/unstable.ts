import type { Finding } from '../checks/rule';
import { describe, type KubeObject } from '../model/object';
import { listSome } from '../model/text';
import { diffFields } from '../plan/diff';

/** For a second render. It moves the year, the month, the day, the weekday and each part of the time. */
export const CLOCK_AHEAD_SECONDS = ((402 * 24 + 1) * 60 + 1) * 60 + 1;

/** What differs between two renders of one source. The values are left out, since a random one is often a password. */
export function unstableFindings(
  first: readonly KubeObject[],
  second: readonly KubeObject[],
  remedy: string,
): Finding[] {
  const finding = (what: string, object?: KubeObject): Finding => ({
    rule: 'unstable-output',
    severity: 'error',
    message: `${what} differs from one render to the next, so dist could never be up to date.`,
    remedy,
    ...(object && { object: describe(object) }),
  });
  if (first.length !== second.length) return [finding('The number of objects')];
  return first.flatMap((object, index) => {
    const fields = diffFields(object, second[index]).map(({ label }) => label);
    return fields.length > 0 ? finding(listSome(fields), object) : [];
  });
}
