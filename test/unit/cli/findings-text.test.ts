import { expect, test } from 'vitest';
import { avoiding, deployment, node, nodes, term, times } from '../../support/objects';
import { testProject } from '../../support/project';

const cluster = [
  ...nodes(3),
  node('gpu', { gpu: 'yes' }, { taints: [{ key: 'gpu', effect: 'NoSchedule' }] }),
  ...times(60, (id) => deployment(`web-${id}`, 2)),
  deployment('stale', 2, avoiding(term('other'))),
  ...times(20, (id) => deployment(`trainer-${id}`, 1, { nodeSelector: { gpu: 'yes' } })),
];
const checked = async (...flags) =>
  (
    await testProject()
      .write('all.json', cluster)
      .run('check', 'all.json', ...flags)
  ).stdout;

test('like findings are grouped with one remedy, and neither an error nor a rare cause is buried', async () => {
  const text = await checked();
  expect(text.split('\n').length).toBeLessThan(40);
  expect(text.match(/^\w+ \S+ \(\d+/gm)).toEqual(['error unschedulable (20', 'warning replicas-can-share-node (61']);
  expect([text.match(/Fix: /g).length, text.match(/tolerations: /g).length]).toEqual([2, 1]);
  expect(new Set(text.match(/trainer-\d+/g)).size).toBe(20);
  expect(text).toMatch(/demo\/stale.*no required anti-affinity.*and 55 more/s);
});

test('--all and JSON have every finding', async () => {
  expect((await checked('--all')).match(/Fix: /g)).toHaveLength(81);
  expect(JSON.parse(await checked('--format', 'json')).findings).toHaveLength(81);
});
