/** Plain scalars as Kubernetes reads them. Its Go library follows neither YAML 1.1 nor 1.2 exactly. */
import {
  binaryTag,
  defineMappingTag,
  defineScalarTag,
  defineSequenceTag,
  FAILSAFE_SCHEMA,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  nullCoreTag,
  type Schema,
  seqTag,
} from 'js-yaml';

const BOOLEANS = new Map([
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((word) => [word, true] as const),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((word) => [word, false] as const),
]);

const NUMBER_STARTS = [...'+-.0123456789'];
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

function readNumber(source: string): number | typeof NOT_RESOLVED {
  // Go drops underscores, though after a leading dot only those between digits, and lets a sign follow `0b`.
  if (/^\.(?:.*\D)?_|^\..*_(?!\d)/.test(source)) return NOT_RESOLVED;
  const text = source.replaceAll('_', '').replace(/^0b([-+])/, '$10b');
  const sign = text.startsWith('-') ? -1 : 1;
  const digits = text.replace(/^[-+]/, '');
  if (/^0(?:x[\da-f]+|o[0-7]+|b[01]+)$/i.test(digits)) return sign * Number(digits);
  if (/^0[0-7]+$/.test(digits)) return sign * Number.parseInt(digits, 8);
  return DECIMAL.test(text) && Number.isFinite(Number(text)) ? Number(text) : NOT_RESOLVED;
}

const never = (): boolean => false;
const tag = (name: string): string => `tag:yaml.org,2002:${name}`;

export const GO_SCHEMA: Schema = FAILSAFE_SCHEMA.withTags(
  nullCoreTag,
  mergeTag,
  defineScalarTag(tag('bool'), {
    implicit: true,
    implicitFirstChars: [...'yYnNoOtTfF'],
    resolve: (source) => BOOLEANS.get(source) ?? NOT_RESOLVED,
    identify: never,
  }),
  defineScalarTag(tag('float'), {
    implicit: true,
    implicitFirstChars: NUMBER_STARTS,
    resolve: readNumber,
    identify: never,
  }),
  defineScalarTag(tag('int'), { resolve: readNumber, identify: never }),
  defineScalarTag(tag('timestamp'), { resolve: (source) => source, identify: never }),
  defineScalarTag(binaryTag.tagName, {
    resolve: (source) => Buffer.from(source, 'base64').toString(),
    identify: never,
  }),
  // Any other tag is ignored, but for making a scalar a string.
  defineScalarTag('', { matchByTagPrefix: true, resolve: (source) => source, identify: never }),
  defineSequenceTag('', { ...seqTag, matchByTagPrefix: true, identify: never }),
  defineMappingTag('', { ...mapTag, matchByTagPrefix: true, identify: never }),
);
