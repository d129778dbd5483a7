import { findingKey } from '../checks/group';
import type { Finding } from '../checks/rule';
import type { LocatedChange } from './compare';

export interface SideFindings {
  readonly findings: readonly Finding[];
  /** The server of each environment. A finding that only changes environment on one server is neither new nor gone. */
  readonly servers: ReadonlyMap<string, string>;
}

function keyed({ findings, servers }: SideFindings): [key: string, finding: Finding, environment?: string][] {
  return findings.flatMap((finding) =>
    (finding.environments ?? [undefined]).map((environment): [string, Finding, string?] => [
      `${servers.get(environment ?? '')}\n${findingKey(finding)}`,
      finding,
      environment,
    ]),
  );
}

function onlyIn(side: SideFindings, other: SideFindings, word: string): LocatedChange[] {
  const known = new Set(keyed(other).map(([key]) => key));
  return keyed(side)
    .filter(([key]) => !known.has(key))
    .map(([, { object, file, severity, rule, message }, environment]) => ({
      category: 'finding',
      object: object ?? file ?? 'cluster',
      summary: `${word} ${severity} ${rule}: ${message}`,
      ...(word === 'new' && severity === 'error' && { importance: 'high' as const }),
      environment,
    }));
}

export function findingChanges(before: SideFindings, after: SideFindings): LocatedChange[] {
  return [...onlyIn(after, before, 'new'), ...onlyIn(before, after, 'gone:')];
}
