/** Helm passes over a value that a chart does not know, unless its schema forbids it. So a slip is lost in silence. */
import type { Finding } from '../../checks/rule';
import { likelyMeant } from '../../checks/schema/spelling';
import { isRecord, remember, sortedUnique } from '../../model/collections';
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

const picked = new WeakMap<ChartContents, Map<string, readonly string[]>>();

const escaped = (text: string): string => text.replace(/\W/g, '\\$&');

/** The keys of this level that templates ask for by name. Many of those have no default. */
function pickedKeys({ chart, parent }: Level): readonly string[] {
  return remember(
    remember(picked, chart, () => new Map()),
    parent,
    () => {
      const mention = new RegExp(`\\.${escaped(parent)}\\)?(?:\\.(\\w+)| "([^"]+)")`, 'g');
      const owners = parent === 'global' ? chart.family : [chart];
      return sortedUnique(
        owners.flatMap(({ templates }) =>
          Array.from(templates.matchAll(mention), (match) => match[1] ?? match[2] ?? ''),
        ),
      );
    },
  );
}

function meantFor(key: string, level: Level): string | undefined {
  const { chart, defaults, parent } = level;
  const named = pickedKeys(level);
  if (named.includes(key)) return undefined;
  const entries = defaults.flatMap((each) => Object.entries(each));
  const siblings = [...entries.map(([name]) => name), ...named, ...(parent === 'Values' ? chart.subcharts.keys() : [])];
  const misspelt = key.length > 2 ? likelyMeant(key, siblings) : undefined;
  // A map that is passed on whole may take any key, and values.yaml often shows those in a comment.
  if (named.length === 0)
    return misspelt && !new RegExp(`#[ \\t]*${escaped(key)}:`).test(chart.valuesText) ? misspelt : undefined;
  const [holder] = entries.find(([, value]) => isRecord(value) && Object.hasOwn(value, key)) ?? [];
  const start = key.replace(/s$/, '');
  const longer = start.length >= MIN_SHARED_START ? named.find((name) => name.startsWith(start)) : undefined;
  const meant = misspelt ?? longer ?? (holder && `${holder}.${key}`);
  if (!meant) return undefined;
  // A template may reach a key through a variable or `with`.
  const isAliased = new RegExp(`(?:with|=) \\$?[.\\w]*\\.${escaped(parent)}[ }]`).test(chart.templates);
  return isAliased && new RegExp(`(?:[\\s(]|\\$\\w+)\\.${escaped(key)}\\b`).test(chart.templates) ? undefined : meant;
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
    if (meant) yield [[...path, key].join('.'), [...path, meant].join('.')];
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
