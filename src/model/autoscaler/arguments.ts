import { groupBy } from '../collections';
import { DURATION, secondsOf } from '../duration';
import { quote } from '../text';
import { accumulates, EXPANDERS, FLAGS_BY_NAME, type Flag, type FlagType } from './flags';

/** One flag on a command line, as pflag reads it. */
export interface Argument {
  /** The position in the list of arguments. */
  readonly index: number;
  readonly name: string;
  readonly value: string;
}

export interface ArgumentProblem {
  readonly index: number;
  readonly message: string;
  /** Set when the only trouble is that the table lacks the flag, or lacks it for this version. */
  readonly unknownFlag?: string;
}

const TRUE = /^(?:1|t|T|true|True|TRUE)$/;

const FORMS: Partial<Record<FlagType, readonly [pattern: RegExp, expected: string]>> = {
  boolean: [/^(?:[01tTfF]|true|True|TRUE|false|False|FALSE)$/, 'true or false, without quotes'],
  integer: [/^[-+]?(?:0|[1-9]\d*)$/, 'a whole number with no leading zero'],
  number: [/^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i, 'a number'],
  duration: [DURATION, 'a duration such as 90s, 10m or 1h30m'],
  range: [/^\d+:\d+$/, 'min:max, in whole numbers'],
  gpus: [/^[^:]+:\d+:\d+$/, 'type:min:max'],
};

const EXCLUSIVE_PAIRS = [
  ['drain-priority-config', 'max-graceful-termination-sec'],
  ['balancing-label', 'balancing-ignore-label'],
] as const;

/** The kubelet fills in `$(NAME)`, so the value cannot be judged here. */
export function isSubstituted(value: string): boolean {
  return /\$\(\w+\)/.test(value);
}

/** Equal for two spellings of one value, such as `1h` and `60m`. */
export function meaningOf({ type }: Flag, value: string): string | number | boolean {
  if (type === 'boolean') return TRUE.test(value);
  if (type === 'integer' || type === 'number') return Number(value);
  return type === 'duration' ? secondsOf(value) : value;
}

function expandersProblem(names: readonly string[], minor: number | undefined): string | undefined {
  const known = EXPANDERS.filter((name) => name !== 'least-nodes' || (minor ?? 31) >= 31) as string[];
  const stranger = names.find((name) => !known.includes(name));
  if (stranger !== undefined) return `names ${quote(stranger)}, but the expanders are ${known.join(', ')}`;
  if (new Set(names).size < names.length) return 'names an expander twice';
  return names.slice(0, -1).includes('random') ? 'has an expander after random, which must come last' : undefined;
}

function valueProblem({ name, value }: Argument, flag: Flag, minor: number | undefined): string | undefined {
  if (isSubstituted(value)) return undefined;
  const form = FORMS[flag.type];
  if (form && !form[0].test(value)) return `is ${quote(value)}, but must be ${form[1]}`;
  if (flag.type === 'expanders') return expandersProblem(value.split(','), minor);
  if (flag.type === 'range' || flag.type === 'gpus') {
    const [min = 0, max = 0] = value.split(':').slice(-2).map(Number);
    if (min > max) return `is ${value}, but min must not exceed max`;
  }
  if (name === 'nodes' && !/^\d+:\d+:./.test(value)) return `is ${quote(value)}, but must be min:max:name`;
  if (name === 'enable-dynamic-resource-allocation' && (minor ?? 0) >= 35 && !TRUE.test(value)) {
    return 'cannot be false from 1.35 on';
  }
  return undefined;
}

function availabilityProblem({ since = 0, removed = Infinity }: Flag, minor: number | undefined): string | undefined {
  if (minor === undefined) return undefined;
  if (minor < since) return `needs autoscaler 1.${since} or later, and this is 1.${minor}`;
  return minor >= removed ? `was removed in autoscaler 1.${removed}, and this is 1.${minor}` : undefined;
}

/** Reads a command line as the autoscaler of Kubernetes 1.`minor` does, and lists what it would get wrong or refuse. */
export function readArguments(
  words: readonly string[],
  minor: number | undefined,
): { arguments: Argument[]; problems: ArgumentProblem[] } {
  const parsed: Argument[] = [];
  const problems: ArgumentProblem[] = [];
  for (let next = 0; next < words.length; ) {
    const index = next++;
    const word = words[index] ?? '';
    const complain = (message: string, unknownFlag?: string): unknown => problems.push({ index, message, unknownFlag });
    const [, spelling, inline] = /^--([\w.-]+)(?:=(.*))?$/s.exec(word) ?? /^-(v)(?:=?(\d+|\$.*))?$/.exec(word) ?? [];
    if (spelling === undefined) {
      complain(`${quote(word)} is not a flag: write one --name=value, with two dashes and no space`);
      continue;
    }
    const name = spelling.replaceAll('_', '-');
    const flag = FLAGS_BY_NAME.get(name);
    const following = words[next];
    const takesNext = inline === undefined && following !== undefined && !following.startsWith('--');
    let value = inline;
    if (flag?.type === 'boolean') {
      value ??= 'true';
      if (takesNext && !following.startsWith('-')) {
        complain(`--${name} ${following} is two arguments, which sets the flag to true: write --${name}=${following}`);
        next++;
      }
    } else if (takesNext) {
      value = words[next++];
    }
    if (flag && value === undefined) complain(`--${name} has no value`);
    const argument = { index, name, value: value ?? '' };
    parsed.push(argument);
    const unavailable = flag ? availabilityProblem(flag, minor) : 'is not a flag of the autoscaler';
    if (unavailable) complain(`--${name} ${unavailable}`, name);
    const malformed = flag && value !== undefined && valueProblem(argument, flag, minor);
    if (malformed) complain(`--${name} ${malformed}`);
  }
  return { arguments: parsed, problems: [...problems, ...combinationProblems(parsed)] };
}

function* combinationProblems(parsed: readonly Argument[]): Iterable<ArgumentProblem> {
  const byName = groupBy(parsed, ({ name }) => name);
  for (const [name, [first, repeat]] of byName) {
    const flag = FLAGS_BY_NAME.get(name);
    if (!repeat || !flag || accumulates(flag)) continue;
    const values = `${quote(first.value)} and then as ${quote(repeat.value)}`;
    yield { index: repeat.index, message: `--${name} is given as ${values}, and only the last counts` };
  }
  for (const [one, other] of EXCLUSIVE_PAIRS) {
    const clash = byName.has(one) && byName.get(other)?.[0];
    if (clash) yield { index: clash.index, message: `--${one} cannot be combined with --${other}` };
  }
}
