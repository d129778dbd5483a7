import type { Construct } from 'constructs';
import { FleetError, messageOf } from '../../src/model/error';
import { dnsLabel, type Syntax } from '../../src/model/names';
import {
  collectProblems,
  describeProblem,
  inspectSyntax,
  inspectWholeNumber,
  type Report,
} from '../../src/model/problem';

export function refuse(construct: Construct, message: string): never {
  throw new FleetError(`${construct.node.path}: ${message}`);
}

/** Runs `build`, and puts the construct's path before any complaint. */
export function onBehalfOf<Result>(construct: Construct, build: () => Result): Result {
  try {
    return build();
  } catch (error) {
    if (error instanceof FleetError) refuse(construct, messageOf(error));
    throw error;
  }
}

/** Throws every problem that `inspect` reports, together. */
export function checkProps(construct: Construct, inspect: (report: Report) => void): void {
  const problems = collectProblems(inspect).map(describeProblem);
  if (problems.length > 0) refuse(construct, `${problems.join('; ')}.`);
}

export function inspectIdentity(
  { name, namespace }: { name: string; namespace: string },
  report: Report,
  nameSyntax: Syntax = dnsLabel,
): void {
  inspectSyntax(name, nameSyntax, ['name'], report);
  inspectSyntax(namespace, dnsLabel, ['namespace'], report);
}

export function inspectCount(count: number | undefined, min: number, prop: string, report: Report): void {
  if (count !== undefined) inspectWholeNumber(count, min, [prop], report);
}
