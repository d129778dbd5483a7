import { isRecord, valueAt } from '../collections';
import { type Expander, type FLAGS, FLAGS_BY_NAME, type Flag } from './flags';

interface Range {
  readonly min: number;
  readonly max: number;
}

interface OptionTypes {
  boolean: boolean;
  integer: number;
  number: number;
  duration: string;
  string: string;
  list: readonly string[];
  range: Range;
  gpus: readonly (Range & { readonly type: string })[];
  expanders: readonly Expander[];
}

type CamelCase<Name> = Name extends `${infer Head}-${infer Tail}`
  ? `${Head}${Capitalize<CamelCase<Tail>>}`
  : Name & string;

/** One option for each flag, in camel case. Unset writes nothing; `true`, `false` and `0` are always written. */
export type AutoscalerOptions = {
  readonly [Name in keyof typeof FLAGS as CamelCase<Name>]?: OptionTypes[(typeof FLAGS)[Name]['type']];
};

/** A flag and the value of its option. */
export interface Setting {
  readonly name: string;
  readonly flag: Flag;
  readonly value: unknown;
}

export function flagNameOf(option: string): string {
  return option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** The text after `=`, once for each time that the flag is given. */
export function flagValuesOf({ flag, value }: Setting): string[] {
  const write = (item: unknown): string =>
    isRecord(item) ? [...(flag.type === 'gpus' ? [item.type] : []), item.min, item.max].join(':') : String(item);
  if (!Array.isArray(value)) return [write(value)];
  return flag.type === 'expanders' && value.length > 0 ? [value.join(',')] : value.map(write);
}

/** Expanders as OpenShift's resource spells them. It has no others. */
export const RESOURCE_EXPANDERS: ReadonlyMap<unknown, string> = new Map([
  ['least-waste', 'LeastWaste'],
  ['priority', 'Priority'],
  ['random', 'Random'],
]);

export function toResourceValue({ flag, value }: Setting): unknown {
  if (flag.type === 'expanders') return (value as Expander[]).map((name) => RESOURCE_EXPANDERS.get(name));
  if (flag.fieldForm === 'enum') return value ? 'Enabled' : 'Disabled';
  return flag.fieldForm === 'text' ? String(value) : value;
}

/** OpenShift's operator ignores these fields once scale-down is off. */
export function needsScaleDown({ field }: Flag): boolean {
  return field?.startsWith('scaleDown.') === true && field !== 'scaleDown.enabled';
}

/** What a ClusterAutoscaler's spec asks for. The value of a field that it leaves out is undefined. */
export function settingsOfResource(spec: unknown): Setting[] {
  const scaleDownOff = valueAt(spec, ['scaleDown', 'enabled']) === false;
  return [...FLAGS_BY_NAME].flatMap(([name, flag]) => {
    if (!flag.field || (scaleDownOff && needsScaleDown(flag))) return [];
    let value = valueAt(spec, flag.field.split('.'));
    if (value === '') value = undefined;
    else if (value !== undefined && flag.fieldForm === 'enum') value = value === 'Enabled';
    else if (flag.type === 'expanders' && Array.isArray(value))
      value = value.map((item) => flagNameOf(String(item)).slice(1));
    return [{ name, flag, value }];
  });
}
