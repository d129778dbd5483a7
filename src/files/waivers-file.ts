import * as v from 'valibot';
import type { Waiver } from '../checks/rule';
import { WAIVERS } from '../checks/waivers';
import { describeIssue } from '../fleet/schema';
import { messageOf, UsageError } from '../model/error';
import { readYaml } from '../yaml/read';
import { readText } from './text-file';

/** A YAML list of `{ rule, object, reason }`. */
export function readWaivers(path: string): readonly Waiver[] {
  try {
    const documents = readYaml(readText(path), ({ line, message }) => {
      throw new UsageError(`line ${line}: ${message}`);
    });
    const { issues, output } = v.safeParse(
      WAIVERS,
      documents.flatMap(({ value }) => value),
    );
    if (issues) throw new UsageError(issues.map((issue) => describeIssue(issue)).join('; '));
    return output as Waiver[];
  } catch (error) {
    throw new UsageError(`Waivers ${path} cannot be read: ${messageOf(error)}.`);
  }
}
