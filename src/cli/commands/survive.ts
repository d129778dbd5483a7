import { UsageError } from '../../model/error';
import { SCENARIOS } from '../../model/survival';
import { verdictOf } from '../../pipeline/survival-report';
import type { Question } from '../../survival/scenarios';
import { EXIT, print } from '../terminal';
import { survivalText } from '../views/survival';
import { exitForHoles, type InspectOptions, inspectNamed } from './inspect';

interface SurviveOptions extends InspectOptions {
  readonly lose?: string[];
  readonly drain?: string[];
  readonly all?: boolean;
}

export async function surviveCommand(words: string[], options: SurviveOptions): Promise<number> {
  const { lose, drain, all = false } = options;
  const asked: Question[] = [...(lose ? [{ lose }] : []), ...(drain ? [{ drain }] : [])];
  const { survival, findings } = await inspectNamed(words, options, { survival: asked.length > 0 ? asked : SCENARIOS });
  // An answer that leaves objects out would promise too much.
  const holes = exitForHoles(findings);
  if (holes !== EXIT.fine) return holes;
  if (words.length > 0 && survival.every(({ nodes, environments }) => nodes + environments.length === 0))
    throw new UsageError('The input holds no Node. Give the nodes among the paths, or with --inventory.');
  const clusters = survival.map((report) => ({
    ...report,
    answers: report.answers.map((answer) => ({ verdict: verdictOf(answer), ...answer })),
  }));
  print(options.format === 'json' ? JSON.stringify({ clusters }, undefined, 2) : survivalText(survival, all));
  const fails = clusters.some(({ answers }) =>
    answers.some(({ verdict, isRequired }) => isRequired && verdict === 'fails'),
  );
  return fails ? EXIT.errors : EXIT.fine;
}
