import { remember, walk } from '../../model/collections';
import { type KubeObject, nameOf } from '../../model/object';
import { listSome } from '../../model/text';
import type { ChartContents } from './chart';

const NAMES_EXISTING_SECRET = /existing\w*secret|secret\w*existing/i;
const MAX_VALUES_NAMED = 3;

const valuesByChart = new WeakMap<ChartContents, readonly string[]>();

function existingSecretValues({ defaults, subcharts }: ChartContents): string[] {
  const found: string[] = [];
  walk(defaults, (_, path) => NAMES_EXISTING_SECRET.test(String(path.at(-1))) && found.push(path.join('.')));
  return [
    ...found,
    ...[...subcharts].flatMap(([key, subchart]) => existingSecretValues(subchart).map((path) => `${key}.${path}`)),
  ];
}

/** The ways to keep one of a chart's Secrets out of Git, starting with the chart's own values that look made for it. */
export function waysAroundSecret(chart: ChartContents | undefined, secret: KubeObject): string {
  const words = [nameOf(secret), ...Object.keys({ ...(secret.data as object), ...(secret.stringData as object) })]
    .join('-')
    .toLowerCase()
    .split(/\W+/);
  const likeness = (path: string): number =>
    path
      .toLowerCase()
      .split('.')
      .filter((part) => words.includes(part)).length;
  const values = [...new Set(chart ? remember(valuesByChart, chart, () => existingSecretValues(chart)) : [])].sort(
    (left, right) => likeness(right) - likeness(left),
  );
  const fitting = values.filter((path) => likeness(path) === likeness(values[0] ?? '')).slice(0, MAX_VALUES_NAMED);
  const own = fitting.length > 0 ? `name it in the chart's values (${listSome(fitting)}), or ` : '';
  return `Create the Secret outside Git, and ${own}drop this one with \`filter\`. If it holds nothing secret, add a waiver of plaintext-secret.`;
}
