import {
  CORE_SCHEMA,
  DEFAULT_SCALAR_STYLE_RULES,
  dump,
  floatCoreTag,
  SCALAR_STYLE,
  type ScalarStyleRule,
  strTag,
} from 'js-yaml';

/** Text that Go, YAML 1.1 or YAML 1.2 could take for something else. It errs towards quoting. */
const LOOKS_TYPED =
  /^(?:y|n|yes|no|on|off|true|false|null|~|=|<<|[-+]?\.(?:inf|nan)|[-+]?[\d._:]*(?:e[-+_\d]+)?|[-+]?_*0_*[xob][-+\w]*|\d{4}-\d\d?-\d\d?(?:[t ].*)?)$/i;

/** Block scalars with such edges need indicators that readers disagree about. */
const HAS_FRAGILE_EDGES = /^\s|\n\s*\n$|\n[ ]+$/;

export function looksTyped(text: string): boolean {
  return LOOKS_TYPED.test(text);
}

/** Why a scalar cannot reach Kubernetes at all, if it cannot. */
export function faultIn(value: unknown): string | undefined {
  if (typeof value === 'number' && !Number.isFinite(value))
    return `is ${value}, which Kubernetes cannot read. Give a finite number`;
  if (typeof value === 'bigint' || typeof value === 'function') return `is a ${typeof value}, which has no YAML form`;
  return typeof value === 'string' && /\p{Surrogate}/u.test(value)
    ? 'holds half of a Unicode character. Use base64 for binary data'
    : undefined;
}

const quoteForGo: ScalarStyleRule = (layout) => {
  const { tag, value } = layout.node;
  const fault = faultIn(tag === floatCoreTag.tagName ? Number(value) : value);
  if (fault) throw new Error(`a value ${fault}`);
  if (tag === strTag.tagName && (looksTyped(value) || HAS_FRAGILE_EDGES.test(value)))
    layout.style = SCALAR_STYLE.DOUBLE_QUOTED;
};

const OPTIONS = {
  schema: CORE_SCHEMA,
  lineWidth: -1,
  noRefs: true,
  skipInvalid: true,
  quoteStyle: 'double',
  scalarStyleRules: [quoteForGo, ...Object.values(DEFAULT_SCALAR_STYLE_RULES)],
} as const;

/** One YAML document, in which every string reaches Kubernetes unchanged. */
export function writeYaml(value: object): string {
  return dump(value, OPTIONS);
}
