import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readYaml } from '../../../src/yaml/read';
import { writeYaml } from '../../../src/yaml/write';
import { writeYamlCached } from '../../../src/yaml/write-cached';
import { awkwardStrings } from '../../support/awkward-strings';
import { fileOf, holding } from '../../support/fleets';
import { object, times } from '../../support/objects';

test('every string survives Go, YAML 1.1 and YAML 1.2, as a key and as a value', () => {
  const spec = Object.fromEntries(awkwardStrings(3000, 1).map((text) => [text, text]));
  const { text } = fileOf(holding(object('example.com/v1', 'Widget', 'a', { spec })));
  const readings = [
    readYaml(text, (error) => expect.fail(error.message))[0].value,
    parse(text, { version: '1.1' }),
    parse(text),
  ];
  for (const { spec: read } of readings) expect(new Map(Object.entries(read))).toEqual(new Map(Object.entries(spec)));
});

test('the writer gives the same text with a cold cache, a warm one and none', () => {
  const text = fc.constantFrom(...awkwardStrings(200, 3), 'blank-7f3a9c');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const property = fc.property(fc.array(fc.record({ spec: value }, { noNullPrototype: true })), (objects) => {
    expect([writeYamlCached(objects), writeYamlCached(objects)]).toEqual(times(2, () => objects.map(writeYaml)));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('text that is nearly a plain name is written as the library writes it', () => {
  const nearlyPlain = fc.array(fc.constantFrom(...'-./=:_eEny01', '--', 'null', 'inf', 'NaN', 'True'), {
    maxLength: 5,
  });
  const values = fc.sample(nearlyPlain, { seed: 1, numRuns: 20_000 }).map((parts) => ({ value: parts.join('') }));
  expect(writeYamlCached(values)).toEqual(values.map(writeYaml));
});
