/** Settings are checked with valibot, and its issues are put in our words. */
import * as v from 'valibot';
import { FleetError } from '../model/error';
import { dnsLabel } from '../model/names';
import { describePath } from '../model/object';
import { quote } from '../model/text';
import { holdsUnsetValue } from '../model/unset-value';

/** A password, a token in the user's place, or any query, which is where GitLab takes its tokens. */
export const HOLDS_CREDENTIALS = /^[a-z+]+:\/\/[^/@]*:[^/]*@|^https?:\/\/[^/@]{20,}@|[?#]./i;

export const text = (accepts: (value: string) => boolean, expected: string): v.GenericSchema<string> =>
  v.custom<string>(
    (value) => typeof value === 'string' && accepts(value),
    ({ input }) => `is ${quote(input)}, but must be ${expected}`,
  );

/** One line for each issue. */
export function describeIssue(issue: v.BaseIssue<unknown>, skippedSteps = 0): string {
  const path = describePath((issue.path ?? []).slice(skippedSteps).map(({ key }) => key as string | number));
  if (issue.expected === 'never') return `${path} is not a known setting`;
  if (issue.input === undefined && issue.type.endsWith('object')) return `${path} is required`;
  return `${path} ${issue.message.startsWith('Invalid') ? `is ${issue.received}, but must be ${issue.expected ?? 'a whole number'}` : issue.message}`;
}

const MAX_PROBLEMS_SHOWN = 20;

export function refuseProblems(heading: string, problems: readonly string[]): void {
  if (problems.length === 0) return;
  const rest = problems.length - MAX_PROBLEMS_SHOWN;
  const shown = [...problems.slice(0, MAX_PROBLEMS_SHOWN), ...(rest > 0 ? [`and ${rest} more`] : [])];
  throw new FleetError([heading, ...shown.map((problem) => `  ${problem}.`)].join('\n'));
}

/** Goes into Argo CD's objects, where no rule sees it. */
export const setting = (accepts: (value: string) => boolean, expected: string) =>
  v.pipe(
    text(accepts, expected),
    v.check(
      (value) => !holdsUnsetValue(value),
      ({ input }) => `is ${quote(input)}: set the variable that it is made from`,
    ),
  );

export const name = setting(dnsLabel.accepts, dnsLabel.expected);
export const flag = v.optional(v.boolean());
