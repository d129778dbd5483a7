import { readFileSync } from 'node:fs';
import { check } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { avoiding, deployment, masters, node, nodes, requesting, term } from '../../support/objects';
import { CHECKOUT, parseYaml } from '../../support/project';

const findingsOf = (objects, rule) => check(objects).filter((finding) => finding.rule === rule);
const tainted = (name, ...taints) => node(name, {}, { taints });
const GPU = { key: 'example.com/gpu', value: 'true', effect: 'NoSchedule' };

test.each([
  ['unschedulable', [...masters(3), tainted('gpu', GPU, { key: 'on', effect: 'NoExecute' }), deployment('web', 1)]],
  ['replicas-can-share-node', [...nodes(3), deployment('web', 2)]],
  ['rollout-deadlock', [...nodes(2), deployment('web', 2, avoiding(term('web')))]],
  ['operand-scheduling', parseYaml(readFileSync(`${CHECKOUT}/test/fixtures/reports/operand-bare.yaml`, 'utf8'))],
])('what the remedy of %s says to add cures it', (rule, objects) => {
  const [{ remedy }] = findingsOf(objects, rule);
  const [, place, yaml] = /\nAdd to (.*?): (.*)$/.exec(remedy);
  const cured = structuredClone(objects);
  const { spec } = cured.findLast(({ kind }) => kind === 'Deployment');
  Object.assign(place === 'its spec' ? spec : spec.template.spec, parseYaml(yaml)[0]);
  expect(findingsOf(cured, rule)).toEqual([]);
});

test.each([
  [
    'a broken node',
    [tainted('n', { key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }), deployment('web', 1)],
  ],
  ['a pod that is too large', [...nodes(1), tainted('gpu', GPU), deployment('web', 1, requesting('64'))]],
])('no toleration is offered for %s', (_, objects) => {
  expect(findingsOf(objects, 'unschedulable')).toMatchObject([{ remedy: expect.not.stringContaining('Add to') }]);
});
