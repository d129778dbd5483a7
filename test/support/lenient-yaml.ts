/** Text that the YAML specification forbids and Kubernetes reads, each with the value of its `a`. */
export const LENIENT_YAML = [
  ['a: [\n  "one",\n]', ['one']],
  ['a: {b: [\n],\nc: {\n}}', { b: [], c: {} }],
  ['a:\n  b: [\n1,\n# two\n2\n]', { b: [1, 2] }],
  ['a:\n- [\n  1\n]\n- 2', [[1], 2]],
  ['a: {\n\t"b": 1\n}', { b: 1 }],
  ['a: [\r\n  one,\r\n]\r', ['one']],
  [`a:\n  b:\n  - ${' '.repeat(40)}c: [\n1]`, { b: [{ c: [1] }] }],
  ['a:\n  b: [x\n  z]', { b: ['x z'] }],
  ['a:\n  b: "x\n\nz"', { b: 'x\nz' }],
  ["a:\n  b: 'x\n  z'", { b: 'x z' }],
  ['a: "x\\\nz"', 'xz'],
  ['a: "x"#note', 'x'],
  ['a: [1,#note\n  2]#note', [1, 2]],
  ['a: |#note\n  x', 'x\n'],
  ['a:\n  b:\n  |-\n    x', { b: 'x' }],
  ['a: "it\\\'s"', "it's"],
  ['a: [-, x, -]', ['-', 'x', '-']],
  ['b: &key c\na:\n  *key: 1', { c: 1 }],
  ['a: !local 1', '1'],
  ['a: !local {b: !!omap [c: 1]}', { b: [{ c: 1 }] }],
];

export const MALFORMED_YAML = ['a: [1,\nb: 2\nc: 3', 'a: "x\nb: 2', 'a: "x" z', 'a: [1,,2]', 'a: "\\q"', 'a: b: c'];
