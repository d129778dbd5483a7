import * as v from 'valibot';
import type { Waiver } from '../checks/rule';
import { WAIVERS } from '../checks/waivers';
import { describeIssue } from '../fleet/schema';
import { UsageError } from '../model/error';
import { readDocuments } from './documents';

/** A YAML list of `{ rule, object, reason }`. */
export function readWaivers(path: string): readonly Waiver[] {
  const { issues, output } = v.safeParse(WAIVERS, readDocuments('.', path).flat());
  if (issues)
    throw new UsageError(
      `${path} is not a list of waivers: ${issues.map((issue) => describeIssue(issue)).join('; ')}.`,
    );
  return output as Waiver[];
}
