import { findingKey, groupFindings } from '../checks/group';
import { type Finding, hasErrors } from '../checks/rule';
import { groupBy } from '../model/collections';
import { listSome } from '../model/text';
import type { Question } from '../survival/scenarios';
import { titleOf } from '../survival/survival';
import type { Analysis } from './analyse';

export interface SurvivalAnswer {
  /** `node`, `zone`, `upgrade`, or for given nodes `lose` or `drain`. */
  readonly event: string;
  readonly title: string;
  /** Whether a failure counts as an error. It does unless an environment says what it survives, and leaves this out. */
  readonly isRequired: boolean;
  /** The worst comes first. */
  readonly findings: readonly Finding[];
  readonly notes: readonly string[];
}

/** What one server survives. */
export interface SurvivalReport {
  readonly environments: readonly string[];
  readonly nodes: number;
  readonly startsFromPods: boolean;
  readonly answers: readonly SurvivalAnswer[];
}

export function verdictOf({ findings }: SurvivalAnswer): 'survives' | 'fails' | 'unknown' {
  if (findings.length === 0) return 'survives';
  return hasErrors(findings) ? 'fails' : 'unknown';
}

/** Before waivers. */
export function survivalReportOf(analysis: Analysis, questions: readonly Question[]): SurvivalReport {
  const { survival, placement, releases } = analysis;
  const promises = analysis.promisesOf();
  return {
    environments: releases.flatMap(({ environment }) => environment ?? []),
    nodes: placement.nodes.length,
    startsFromPods: survival.startsFromPods,
    answers: questions.map((question) => {
      const { problems, notes } = survival.withCures(question);
      return {
        event: typeof question === 'string' ? question : Object.keys(question).join(),
        title: titleOf(question),
        isRequired: typeof question !== 'string' || (promises?.includes(question) ?? true),
        findings: [...analysis.findingsOf(problems), ...analysis.notModelled()],
        notes,
      };
    }),
  };
}

export function withWaivers(
  report: SurvivalReport,
  waive: (findings: readonly Finding[]) => Finding[],
): SurvivalReport {
  const answers = report.answers.map((answer): SurvivalAnswer => {
    const standing = new Set(waive(answer.findings));
    const waived = answer.findings.filter((finding) => !standing.has(finding));
    const names = [...new Set(waived.map(({ object }) => object ?? 'the cluster'))];
    // A finding about no one environment is there once for each.
    const alike = groupBy(
      answer.findings.filter((finding) => standing.has(finding)),
      findingKey,
    );
    return {
      ...answer,
      findings: [...alike.values()].flatMap((repeats) => groupFindings(repeats)),
      notes: [...(names.length > 0 ? [`Waived: ${listSome(names)}.`] : []), ...answer.notes],
    };
  });
  return { ...report, answers };
}
