import fc from 'fast-check';

const KNOWN = [
  ...'on On yes y N no off true null Null ~ << = 0777 0o17 0O17 089 1e3 1E3 1_000 1e1_0 0x1F 0X1F 0b11 0B11 0b-1 -0b1 +1 1_ 1. 1.10 .5 ._5 1234e56 .inf -.INF .nan 12:30 2001-01-01 1.2.3 e5 0_x1 constructor __proto__ toString'.split(
    ' ',
  ),
  ...[
    '',
    ' ',
    ' lead',
    'trail ',
    'a: b',
    'a #b',
    '- a',
    '---',
    '...',
    '? a',
    '*a',
    '&a',
    '!a',
    '%a',
    '@a',
    '`a',
    '{a}',
    '[a]',
    "it's",
    '"a"',
    '\\n',
    'é😀',
  ],
  ...[
    'a\nb',
    'a\nb\n',
    'a\n\n',
    '\n',
    '\na',
    ' a\nb',
    'a\n b\n ',
    'a\n---\nb',
    'a\r\nb',
    '\ta\n',
    'a \nb',
    '\u0000',
    '\u001b',
    '\u007f',
    '\u0085',
    '\u00a0',
    '\u2028',
    '\ufeff',
    'k'.repeat(1500),
    'é'.repeat(700),
  ],
];

/** Strings that YAML writers get wrong, and seeded ones made of the same stuff. */
export function awkwardStrings(count, seed) {
  const from = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 6 });
  const random = fc.oneof(
    from('0178_.eExXoObB+-:'),
    from(' \n\t\r#:-|>\'"\\a{,\u0085\u2028'),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  return [...new Set([...KNOWN, ...fc.sample(random, { numRuns: count, seed })])];
}
