import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffFields } from '../../../src/plan/diff';
import { isEqual } from '../../../src/plan/equal';
import { pairItems } from '../../../src/plan/pair-items';
import { times } from '../../support/objects';

const SEEDED = { seed: 1, numRuns: 500 };
const labels = (before, after) => diffFields({ list: before }, { list: after }).map(({ label }) => label);

const { value, list } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.constantFrom('a', 'b', 1, null), tie('list'), tie('map')),
  list: fc.array(tie('value'), { maxLength: 4 }),
  map: fc.dictionary(fc.constantFrom('name', 'alert', 'args', 'x'), tie('value'), { noNullPrototype: true }),
}));

test('each item is in exactly one pair', () => {
  fc.assert(
    fc.property(list, list, (before, after) => {
      const pairs = pairItems(before, after);
      const indexes = (side) => pairs.flatMap((pair) => pair[side] ?? []).sort();
      expect([indexes('from'), indexes('to')]).toEqual([[...before.keys()], [...after.keys()]]);
    }),
    SEEDED,
  );
});

test('two values have a difference exactly if they are not equal', () => {
  fc.assert(
    fc.property(value, value, (before, after) => {
      expect(diffFields({ x: before }, { x: after }).length === 0).toBe(isEqual(before, after));
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test('an item put among items that all change is one addition', () => {
  const rule = (id, action) => ({ regex: `r${id}`, target: `t${id}`, action });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 40 }), fc.nat(), (count, place) => {
      const after = times(count, (id) => rule(id, 'keep')).toSpliced(place % count, 0, rule('new', 'keep'));
      const changes = diffFields(
        times(count, (id) => rule(id, 'drop')),
        after,
      );
      expect(changes.filter(({ before }) => before !== 'drop')).toMatchObject([{ after: { regex: 'rnew' } }]);
    }),
    { ...SEEDED, numRuns: 50 },
  );
});

test('alerts of one name are told apart by the rest, and a different alert is no rename', () => {
  const alert = (name, severity, expr) => ({ alert: name, expr, for: '5m', labels: { severity } });
  expect(
    labels(
      [alert('Disk', 'warning', 'a'), alert('Disk', 'critical', 'b'), alert('Old', 'info', 'c')],
      [
        alert('Disk', 'info', 'x'),
        alert('Disk', 'warning', 'y'),
        alert('Disk', 'critical', 'z'),
        alert('New', 'info', 'd'),
      ],
    ),
  ).toEqual(['list[Old]', 'list[Disk at 0]', 'list[Disk at 1].expr', 'list[Disk at 2].expr', 'list[New]']);
});

test('a new order shows beside another change', () => {
  expect(labels([{ name: 'a', x: 1 }, { name: 'b' }], [{ name: 'b' }, { name: 'a', x: 2 }])).toEqual([
    'list[a].x',
    'list',
  ]);
});

test('a long list is paired without comparing all with all', () => {
  const rules = (wait) => times(10_000, (id) => ({ expr: `e${id}`, team: 'one', for: wait }));
  expect(labels(rules('5m'), [{ expr: 'new' }, ...rules('9m')])).toHaveLength(10_001);
}, 10_000);
