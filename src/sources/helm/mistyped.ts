/** Helm passes over a value that a chart does not know, unless its schema forbids it. So a slip is lost in silence. */
import type { Finding } from '../../checks/rule';
import { likelyMeant } from '../../checks/schema/kinds';
import { isRecord } from '../../model/collections';
import type { Chart, ChartContents } from './chart';
import type { ValueMap } from './values';

/** Maps whose keys are the user's own. */
const FREE_FORM = /(?:labels|annotations|selector|env|envs|config|configs|data|args|files|ini)$/i;
const MIN_SHARED_START = 6;

interface Level {
  readonly chart: ChartContents;
  /** The maps that give this level's keys: the chart's own, and those of the charts around it. */
  readonly defaults: readonly ValueMap[];
  readonly path: readonly string[];
  /** What a template writes before one of its keys. */
  readonly parent: string;
}

const escaped = (text: string): string => text.replace(/\W/g, '\\$&');

/** Many keys have no default, and appear only in a template or in a comment. */
function isKnown(key: string, { chart, parent }: Level): boolean {
  const mention = new RegExp(`\\.${escaped(parent)}\\)?\\.${escaped(key)}\\b|"${escaped(key)}"`);
  return (parent === 'global' ? chart.family : [chart]).some(
    ({ templates, valuesText }) =>
      mention.test(templates) || new RegExp(`#[ \\t]*${escaped(key)}:(?: \\S*)?[ \\t\\r]*$`, 'm').test(valuesText),
  );
}

function meantFor(key: string, level: Level): string | undefined {
  const entries = level.defaults.flatMap((defaults) => Object.entries(defaults));
  const siblings = [
    ...entries.map(([name]) => name),
    ...(level.parent === 'Values' ? level.chart.subcharts.keys() : []),
  ];
  const misspelt = likelyMeant(key, siblings);
  if (misspelt && key.length > 2) return misspelt;
  // The rest hold only where templates pick keys by name. A map that is passed on whole may take any.
  const picked = siblings.filter((name) => level.chart.templates.includes(`.${level.parent}.${name}`));
  if (picked.length === 0) return undefined;
  const [holder] = entries.find(([, value]) => isRecord(value) && Object.hasOwn(value, key)) ?? [];
  const start = key.replace(/s$/, '');
  const longer = start.length >= MIN_SHARED_START ? picked.find((name) => name.startsWith(start)) : undefined;
  return longer ?? (holder && `${holder}.${key}`);
}

function* slipsIn(values: ValueMap, level: Level): Iterable<[given: string, meant: string]> {
  const { chart, defaults, path, parent } = level;
  for (const [key, value] of Object.entries(values)) {
    const subchart = parent === 'Values' ? chart.subcharts.get(key) : undefined;
    const isGlobal = parent === 'Values' && key === 'global';
    const holders = isGlobal ? chart.family.map((each) => each.defaults) : defaults;
    if (subchart || isGlobal || holders.some((each) => Object.hasOwn(each, key))) {
      if (!isRecord(value) || (!subchart && FREE_FORM.test(key))) continue;
      const below = [...holders.map((each) => each[key]), subchart?.defaults].filter(isRecord);
      yield* slipsIn(value, {
        chart: subchart ?? chart,
        defaults: below,
        path: [...path, key],
        parent: subchart ? 'Values' : key,
      });
      continue;
    }
    // Any subchart can be switched off with `enabled`.
    const meant = key === 'enabled' && parent === 'Values' ? undefined : meantFor(key, level);
    if (meant && !isKnown(key, level)) yield [[...path, key].join('.'), [...path, meant].join('.')];
  }
}

export function mistypedValues({ path, contents: chart }: Chart, values: ValueMap): Finding[] {
  return Array.from(
    slipsIn(values, { chart, defaults: [chart.defaults], path: [], parent: 'Values' }),
    ([given, meant]) => ({
      rule: 'mistyped-value',
      severity: 'warning',
      object: `values/${given}`,
      file: path,
      message: `The chart has no value ${given}, so Helm ignores it.`,
      remedy: `Did you mean ${meant}?`,
    }),
  );
}
