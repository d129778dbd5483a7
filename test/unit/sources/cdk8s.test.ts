import { ApiObject, JsonPatch, Lazy } from 'cdk8s';
import { confineToPool } from 'cdk8s-fleet';
import { k8s } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { describe, expect, test } from 'vitest';
import { shortcutHolds } from '../../../src/sources/resolver';
import { environment, fileOf, filesOf, holding, map, WAVE } from '../../support/fleets';
import { daemonSet, OPENSHIFT, object, rendered } from '../../support/objects';
import { testProject } from '../../support/project';

test('objects come out as stock cdk8s renders them', () => {
  const build = (chart) => {
    const lazy = Lazy.any({ produce: () => ({ b: [{ name: 'a', value: 'b' }], a: null }) });
    new ApiObject(
      chart,
      'lazy',
      object('example.com/v1', 'Widget', 'a', { spec: { lazy, env: { name: 'a', value: 1 }, gone: undefined } }),
    ).addJsonPatch(JsonPatch.add('/spec/z', 1));
    new k8s.KubePriorityClass(chart, 'value', { metadata: { name: 'a' }, value: 1, description: 'b' });
    new k8s.KubeService(chart, 'union', {
      metadata: { name: 'a' },
      spec: { ports: [{ port: 80, targetPort: k8s.IntOrString.fromString('http') }] },
    });
  };
  expect(JSON.stringify(fileOf(build).objects)).toBe(JSON.stringify(rendered(build)));
});

test('keys that cdk8s chokes on pass through its typed classes too', () => {
  const data = JSON.parse('{"constructor":"a","__proto__":"b"}');
  expect(fileOf((chart) => new k8s.KubeConfigMap(chart, 'a', { data })).text).toContain(
    '  __proto__: b\n  constructor: a\n',
  );
});

test('an async component is refused', () => {
  expect(() => fileOf(async () => {})).toThrow('async function');
});

describe('sync waves', () => {
  test('follow dependencies, through constructs and past waves set by hand', () => {
    const { objects } = fileOf((chart) => {
      const group = new Construct(chart, 'group');
      const [first, second] = [map(chart, 'first', { [WAVE]: '5' }), map(group, 'second')];
      map(group, 'third').addDependency(second);
      group.node.addDependency(first);
      map(chart, 'last').addDependency(group);
      map(chart, 'free');
    });
    expect(Object.fromEntries(objects.map(({ metadata }) => [metadata.name, metadata.annotations?.[WAVE]]))).toEqual({
      first: '5',
      second: '6',
      third: '7',
      last: '8',
      free: undefined,
    });
  });

  test('cannot form a circle, or cross components', () => {
    const circle = (chart) => {
      const [a, b] = [map(chart, 'a'), map(chart, 'b')];
      a.addDependency(b);
      b.addDependency(a);
    };
    expect(() => fileOf(circle)).toThrow('a/a -> a/b -> a/a');
    const shared = [];
    expect(() =>
      filesOf([
        environment('one', {
          a: (chart) => shared.push(map(chart, 'a')),
          b: (chart) => map(chart, 'b').addDependency(...shared),
        }),
      ]),
    ).toThrow('put both in one component');
  });
});

test('NaN in a confined workload is an error', () => {
  const confined = (chart) => {
    holding(daemonSet('a', { terminationGracePeriodSeconds: Number.NaN }))(chart);
    confineToPool(chart, { cluster: OPENSHIFT, pool: 'worker' });
  };
  expect(() => fileOf(confined)).toThrow('terminationGracePeriodSeconds is NaN');
});

test("the shortcut past cdk8s's resolvers steps aside when cdk8s no longer allows it", async () => {
  // As cdk8s would be after one tidy-up: it tests the constructor itself, and not its name.
  const prelude = `const util = require(require.resolve('cdk8s'.slice(0)).replace('index.js', '_util.js')), { sanitizeValue } = util;
    const strict = (value: any): void => { if (value && typeof value === 'object') { if (!Array.isArray(value) && value.constructor !== Object) throw new Error('not plain'); Object.values(value).forEach(strict); } };
    util.sanitizeValue = (value: any, options: any) => (strict(value), sanitizeValue(value, options));`;
  const project = testProject().withComponent("(chart) => map(chart, 'a', { b: 'c' })", { prelude });
  await project.synth();
  expect([shortcutHolds(), project.objects('dist/one/app/manifests.yaml')[0].data]).toEqual([true, { b: 'c' }]);
});
