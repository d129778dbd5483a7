import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineOf } from '../../../src/yaml/locate';
import { readYaml } from '../../../src/yaml/read';
import { LENIENT_YAML, MALFORMED_YAML } from '../../support/lenient-yaml';

const read = (text) => readYaml(text, (error) => expect.fail(error.message))[0];
function errorLines(text) {
  const lines = [];
  readYaml(text, ({ line }) => lines.push(line));
  return lines;
}

test.each(LENIENT_YAML)('reads %j as Kubernetes does', (text, value) => {
  expect(read(`${text}\nlast: 1\n`).value).toMatchObject({ a: value, last: 1 });
});

test.each(MALFORMED_YAML)('refuses %j', (text) => expect(errorLines(text)).toHaveLength(1));

test('JSON under a key means the same at any indentation', () => {
  const json = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.nat(), fc.string(), fc.array(tie('value')), fc.record({ key: tie('value') })),
  })).value;
  fc.assert(
    fc.property(json, fc.constantFrom(1, 2, '\t'), (value, indent) => {
      expect(read(`a:\n  b: ${JSON.stringify(value, null, indent)}\n`).value).toEqual({ a: { b: value } });
    }),
    { seed: 1 },
  );
});

test('fields and errors keep their lines', () => {
  expect(lineOf(read('a: [\n1,\n]\nb:\n  c: 1\n').piece, ['b', 'c'])).toBe(5);
  expect(errorLines('a: [\n]\nb: 1\nc: d: e\n')).toEqual([4]);
  expect(errorLines('a: "open\nb: 1\nc: 2\nd: 3\n')).toEqual([2]);
});

test('a long list with no indentation is read, and what follows it is left as it is', () => {
  const items = Array.from({ length: 20_000 }, (_, index) => ({ index }));
  const text = `a: ${JSON.stringify(items, null, '\t')} # and,\nb: |\n  c,\n  ]\n`;
  expect(read(text).value).toEqual({ a: items, b: 'c,\n]\n' });
});

test('lines may end in a carriage return alone', () =>
  expect(read('a: [\r1,\r]\rb: 2\r').value).toEqual({ a: [1], b: 2 }));
