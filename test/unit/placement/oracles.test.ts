import { readdirSync, readFileSync } from 'node:fs';
import { check, exactPoolSelector, place } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { daemonSet, poolObject, requiring } from '../../support/objects';
import { parseYaml } from '../../support/project';

const read = (name) => readFileSync(`${__dirname}/../../fixtures/${name}`, 'utf8');

test('place gives what the real scheduler did, with no unknown', () => {
  for (const [index, { nodes, workload, observed }] of JSON.parse(read('scheduler.json')).cases.entries()) {
    expect(place([...nodes, workload]).workloads[0], `case ${index}`).toMatchObject(observed);
  }
});

describe("the Machine Config Operator's answers", () => {
  const cases = JSON.parse(read('pools.json')).cases.map(({ pools, nodes }) => ({
    pools,
    answers: nodes,
    nodes: nodes.map(({ labels }, index) => ({
      apiVersion: 'v1',
      kind: 'Node',
      metadata: { name: `n${index}`, labels },
    })),
  }));
  const isValid = ({ pools }) => !pools.some(({ name }) => name === 'broken');

  test('place gives each node its pool', () => {
    for (const { pools, nodes, answers } of cases) {
      expect(place([...nodes, ...pools.map(poolObject)]).nodes.map(({ pool }) => pool)).toEqual(
        answers.map(({ pool }) => pool),
      );
    }
  });

  test("exactPoolSelector matches a pool's nodes and no other", () => {
    let compared = 0;
    for (const { pools, nodes, answers } of cases.filter(isValid)) {
      for (const { name } of pools) {
        const members = answers.flatMap(({ pool }, index) => (pool === name ? [`n${index}`] : []));
        let selector;
        try {
          selector = exactPoolSelector(name, pools);
        } catch (error) {
          expect([error.message, members]).toEqual([expect.stringContaining('empty'), []]);
          continue;
        }
        // A master in two custom pools is an error to the operator, and may go either way.
        const reached = place([...nodes, daemonSet('probe', requiring(selector))]).workloads[0].nodes;
        expect(reached.filter((each) => !(name === 'master' && answers[each.slice(1)].error))).toEqual(members);
        compared++;
      }
    }
    expect(compared).toBeGreaterThan(400);
  });

  test('exactPoolSelector refuses every pool when one is invalid', () => {
    const invalid = cases.filter((each) => !isValid(each));
    expect(invalid).not.toEqual([]);
    for (const { pools } of invalid)
      for (const { name } of pools) expect(() => exactPoolSelector(name, pools)).toThrow('Pool "broken" is invalid');
  });
});

test.each(readdirSync(`${__dirname}/../../fixtures/reports`))('%s gives what its header says', (name) => {
  const text = read(`reports/${name}`);
  const listed = (label) => new RegExp(`^# ${label}: (.*)$`, 'm').exec(text)?.[1].split(' ') ?? [];
  const findings = check(parseYaml(text));
  expect(findings.filter(({ severity }) => severity !== 'unknown').map(({ rule }) => rule)).toEqual(
    expect.arrayContaining(listed('reports')),
  );
  if (/no finding at all/.test(text)) expect(findings).toEqual([]);
  if (/not-modelled, as an unknown/.test(text))
    expect(findings).toMatchObject([{ rule: 'not-modelled', severity: 'unknown' }]);
  expect(findings.filter(({ rule }) => listed('does not report').includes(rule))).toEqual([]);
});
