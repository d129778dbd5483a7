import { CORE_SCHEMA, DEFAULT_SCALAR_STYLE_RULES, dump, SCALAR_STYLE, type ScalarStyleRule, strTag } from 'js-yaml';

/** Text that Go, YAML 1.1 or YAML 1.2 could take for something else. It errs towards quoting. */
const LOOKS_TYPED =
  /^(?:y|n|yes|no|on|off|true|false|null|~|=|<<|[-+]?\.(?:inf|nan)|[-+]?[\d._:]*(?:e[-+_\d]+)?|[-+]?_*0_*[xob][-+\w]*|\d{4}-\d\d?-\d\d?(?:[t ].*)?)$/i;

/** Block scalars with such edges need indicators that readers disagree about. */
const HAS_FRAGILE_EDGES = /^\s|\n\s*\n$|\n[ ]+$/;

export function looksTyped(text: string): boolean {
  return LOOKS_TYPED.test(text);
}

const quoteForGo: ScalarStyleRule = (layout) => {
  const { tag, value } = layout.node;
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
