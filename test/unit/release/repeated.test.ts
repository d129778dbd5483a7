import { render } from 'cdk8s-fleet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { environment, filesOf, holding } from '../../support/fleets';
import { object } from '../../support/objects';

test('an environment renders the same whichever ones came before it', () => {
  const leaf = fc.constantFrom(1, '1', true, [], {});
  const nested = (inner) =>
    fc.oneof(inner, fc.array(inner, { maxLength: 2 }), fc.dictionary(fc.constantFrom('0', 'a'), inner));
  const valuesOf = (specs) => {
    const files = filesOf(
      specs.map((value, index) =>
        environment(`e${index}`, { a: holding(object('example.com/v1', 'Widget', 'a', { spec: { value } })) }),
      ),
    );
    return specs.map((_, index) => files.get(`e${index}/a/manifests.yaml`).objects[0].spec.value);
  };
  for (const specs of fc.sample(fc.array(nested(nested(leaf)), { minLength: 20, maxLength: 20 }), {
    seed: 1,
    numRuns: 20,
  }))
    expect(JSON.stringify(valuesOf(specs))).toBe(JSON.stringify(specs));
});

test('a mistake that environments repeat is found in each', () => {
  const broken = holding(object('v1', 'ConfigMap', 'a', { data: { 'no spaces': 'x' } }));
  const environments = ['one', 'two', 'three'].map((name) => environment(name, { a: broken }));
  const { findings } = render({ repoUrl: 'https://git.example.com/a.git', environments });
  expect(
    findings
      .filter(({ rule }) => rule === 'invalid-object')
      .flatMap((finding) => finding.environments)
      .sort(),
  ).toEqual(['one', 'three', 'two']);
});
