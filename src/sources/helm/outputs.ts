/** Gets a chart's output with as few runs of Helm as can show whether it is the same each time. */
import { remember } from '../../model/collections';
import type { Loaded } from '../documents';
import { resultsOf, type Steps } from '../steps';
import type { Chart } from './chart';
import { type Attempt, type TemplateInput, templateRun } from './template';
import { hidesUnstableCalls, mayCallUnstable } from './unstable-functions';

export interface ChartOutput {
  readonly input: TemplateInput;
  readonly loaded: Loaded;
  /** It used neither chance nor the clock. */
  readonly isProvedStable: boolean;
}

/** False too once a chart has been seen to make such a call, since it most likely does in every cluster. */
const worthGuarding = new WeakMap<Chart, boolean>();

function isWorthGuarding({ chart, values }: TemplateInput): boolean {
  return remember(worthGuarding, chart, () => !hidesUnstableCalls(chart.contents)) && !mayCallUnstable(values);
}

function* resultsByInput(inputs: readonly TemplateInput[], attempt: Attempt): Steps<Map<TemplateInput, Loaded>> {
  const results = yield* resultsOf(inputs.map((input) => templateRun(input, attempt)));
  return new Map(inputs.map((input, index) => [input, results[index] as Loaded]));
}

export function* outputsOf(inputs: readonly TemplateInput[]): Steps<ChartOutput[]> {
  const guarded = yield* resultsByInput(inputs.filter(isWorthGuarding), 'guarded');
  const unproved = inputs.filter((input) => 'failure' in (guarded.get(input) ?? { failure: '' }));
  const plain = yield* resultsByInput(unproved, 'first');
  for (const [input, loaded] of plain)
    if (guarded.has(input) && !('failure' in loaded)) worthGuarding.set(input.chart, false);
  return inputs.map((input) => ({
    input,
    loaded: (plain.get(input) ?? guarded.get(input)) as Loaded,
    isProvedStable: !plain.has(input),
  }));
}

/** A second render of each that is not proved stable. */
export function secondOutputsOf(outputs: readonly ChartOutput[]): Steps<Map<TemplateInput, Loaded>> {
  return resultsByInput(
    outputs.flatMap(({ input, isProvedStable }) => (isProvedStable ? [] : input)),
    'second',
  );
}
