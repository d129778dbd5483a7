import { readFileSync } from 'node:fs';
import { survive } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { podsOf } from '../../support/objects';

const { cases } = JSON.parse(readFileSync(`${__dirname}/../../fixtures/survival.json`, 'utf8'));
const byName = (workloads, field) =>
  Object.fromEntries(workloads.filter(({ kind }) => kind !== 'DaemonSet').map((each) => [each.name, each[field]]));

function contradicts(answer, observed) {
  if (answer.drain) return ![observed.drain, 'depends'].includes(answer.drain);
  return ['keeps', 'recovers'].some((field) =>
    Object.entries(byName(answer.workloads, field)).some(
      ([name, { min, max }]) => observed[field][name] < min || observed[field][name] > max,
    ),
  );
}

test('survive gives exactly what a separate program found by playing every order', () => {
  const played = cases.filter(({ possible }) => possible);
  expect(played).toHaveLength(127);
  for (const { objects, event, possible } of played) {
    const { drain, workloads } = survive(objects, event);
    expect(drain ? { drain } : { keeps: byName(workloads, 'keeps'), recovers: byName(workloads, 'recovers') }).toEqual(
      possible,
    );
  }
});

test('it agrees with what a real control plane did, with no unknown, from the manifests and from a dump', () => {
  const disagreements = cases.flatMap(({ objects, event, observed }, index) => {
    const answer = survive(objects, event);
    return observed.flatMap((run, at) => {
      const pods = objects.flatMap((each) =>
        each.spec?.template ? podsOf(each, run.before[each.metadata.name] ?? []) : [],
      );
      return [answer, survive([...objects, ...pods], event)].some((each) => contradicts(each, run))
        ? `case ${index}, run ${at}`
        : [];
    });
  });
  // That run hung on the first node, which held one pod of a budget that had one eviction to give. No rule of the
  // Eviction API explains it, and the case completed in each of 30 more runs on the same version of Kubernetes.
  expect(disagreements).toEqual(['case 137, run 2']);
});
