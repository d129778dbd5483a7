import { readArguments } from '../../src/model/autoscaler/arguments';
import { FLAGS_BY_NAME, type FlagType } from '../../src/model/autoscaler/flags';
import { type AutoscalerOptions, flagNameOf, flagValuesOf, type Setting } from '../../src/model/autoscaler/options';
import { compareText, isRecord } from '../../src/model/collections';
import { FleetError } from '../../src/model/error';
import { quote } from '../../src/model/text';
import { minorOf } from '../../src/model/version';

const isText = (value: unknown): boolean => typeof value === 'string';
const isTextList = (value: unknown): boolean => Array.isArray(value) && value.every(isText);

const SHAPES: Record<FlagType, readonly [accepts: (value: unknown) => boolean, expected: string]> = {
  boolean: [(value) => typeof value === 'boolean', 'true or false'],
  integer: [Number.isInteger, 'a whole number'],
  number: [Number.isFinite, 'a number'],
  duration: [isText, 'a duration such as "10m"'],
  string: [isText, 'a string'],
  list: [isTextList, 'a list of strings'],
  expanders: [isTextList, 'a list of expanders'],
  range: [isRecord, '{ min, max }'],
  gpus: [(value) => Array.isArray(value) && value.every(isRecord), 'a list of { type, min, max }'],
};

/** The options that are set, in the order of their flags. Absence is the only thing that omits one. */
export function settingsOf(options: AutoscalerOptions): Setting[] {
  return Object.entries(options)
    .filter(([, value]) => value !== undefined)
    .map(([option, value]) => {
      const name = flagNameOf(option);
      const flag = FLAGS_BY_NAME.get(name);
      if (!flag)
        throw new FleetError(`there is no option ${quote(option)}. Options are the autoscaler's flags in camel case.`);
      const [accepts, expected] = SHAPES[flag.type];
      if (!accepts(value)) throw new FleetError(`option ${option} is ${quote(value)}, but must be ${expected}.`);
      return { name, flag, value };
    })
    .sort((left, right) => compareText(left.name, right.name));
}

/** The command line for these options. Throws where the autoscaler of that version would refuse or misread it. */
export function autoscalerArgs(
  options: AutoscalerOptions,
  kubernetesVersion: string,
  extraArgs: readonly string[] = [],
): string[] {
  const settings = settingsOf(options);
  const typed = settings.flatMap((setting) => flagValuesOf(setting).map((value) => `--${setting.name}=${value}`));
  const args = [...typed, ...extraArgs];
  const read = readArguments(args, minorOf(kubernetesVersion));
  const override = read.arguments.find(
    ({ index, name }) => index >= typed.length && settings.some((setting) => setting.name === name),
  );
  if (override) {
    throw new FleetError(
      `extra argument ${quote(args[override.index])} sets --${override.name}, as an option does. Keep only the option.`,
    );
  }
  // Extra arguments exist for flags that the table does not know.
  const problems = read.problems.filter(
    ({ unknownFlag }) => unknownFlag === undefined || FLAGS_BY_NAME.has(unknownFlag),
  );
  if (problems.length > 0) throw new FleetError(`${problems.map(({ message }) => message).join('; ')}.`);
  return args;
}
