import { plan } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { KINDS_WITH_IMMUTABLE_FIELDS } from '../../../src/plan/immutable';
import { container, daemonSet, deployment, edited, job, node, object, requesting } from '../../support/objects';
import { UPDATE_CASES } from '../../support/update-cases';

const lines = ({ changes }) => changes.map(({ category, object: name, summary }) => `${category} ${name}: ${summary}`);
const summaries = (before, after) =>
  plan([before], [after])
    .changes.filter(({ category }) => category !== 'finding')
    .map(({ category, summary }) => `${category} ${summary.replace('spec.template.spec.', '')}`);
const running = (fields) => deployment('web', 1, container(fields));
const settings = (data, name = 'settings') => object('v1', 'ConfigMap', name, { data });

describe('immutable fields', () => {
  test.each(UPDATE_CASES)('$before.kind', ({ before, updates }) => {
    const verdicts = updates.map(({ path, after }) => [
      path,
      plan([before], [after]).changes.some(({ category }) => category === 'immutable'),
    ]);
    expect(verdicts).toEqual(updates.map(({ path, isRefused }) => [path, isRefused]));
  });

  test('every kind with a verdict has cases, which the real server is also given', () => {
    expect(new Set(UPDATE_CASES.map(({ before }) => before.kind))).toEqual(
      new Set(KINDS_WITH_IMMUTABLE_FIELDS.map((kind) => kind.split('/')[1])),
    );
  });

  test('a hook is recreated instead', () => {
    const hook = (image) =>
      edited(job('once', container({ image })), 'metadata.annotations', { 'argocd.argoproj.io/hook': 'PreSync' });
    expect(summaries(hook('a'), hook('b'))).toEqual(['restart containers[main].image: a → b']);
  });
});

describe('fields', () => {
  test('lists are matched by their keys, and flags by their names', () => {
    const env = (...names) => names.map((name) => ({ name, value: name }));
    expect(
      summaries(
        running({ env: env('A', 'B'), args: ['--v', '2', '--a'] }),
        running({ env: env('NEW', 'A', 'B'), args: ['--skip-nodes-with-local-storage=false', '--v=4', '--a'] }),
      ),
    ).toEqual([
      'restart containers[main].env[NEW]: unset → {"name":"NEW","value":"NEW"}',
      'restart containers[main].args --v: 2 → 4',
      'restart containers[main].args --skip-nodes-with-local-storage: unset → false',
    ]);
    expect(summaries(running({ env: env('A', 'B') }), running({ env: env('B', 'A') }))).toEqual([
      'restart containers[main].env: the order or the spelling changes',
    ]);
  });

  test('only a real change to the pod template restarts', () => {
    expect(summaries(deployment('web', 1), deployment('web', 2))).toEqual(['update spec.replicas: 1 → 2']);
    expect(
      summaries(
        deployment('web', 1, requesting('1000m')),
        deployment('web', 1, { ...requesting(1), dnsPolicy: 'ClusterFirst', tolerations: [] }),
      ).join(),
    ).not.toContain('restart');
    const onDelete = (image) => daemonSet('agent', container({ image }), { updateStrategy: { type: 'OnDelete' } });
    expect(summaries(onDelete('a'), onDelete('b'))).toEqual(['update containers[main].image: a → b']);
  });

  test("a checksum's values are left out, so that environments share the change", () => {
    const hashed = (hash) =>
      edited(deployment('web', 1), 'spec.template.metadata.annotations', { 'checksum/config': hash });
    expect(summaries(hashed('0123abcd'), hashed('4567abcd'))).toEqual([
      'restart spec.template.metadata.annotations.checksum/config changes',
    ]);
  });

  test('a long text shows its changed lines', () => {
    expect(summaries(settings({ a: 'one\ntwo\nthree\n' }), settings({ a: 'one\n2\nthree\n' }))).toEqual([
      'update data.a:\n-two\n+2',
    ]);
  });

  test('secret values never appear', () => {
    const secret = (value) =>
      object(
        'v1',
        'Secret',
        'a',
        { data: { a: btoa(value) }, stringData: { b: value } },
        { annotations: { copy: value } },
      );
    const template = (...objects) => object('template.openshift.io/v1', 'Template', 'a', { objects });
    const result = plan([secret('old-value'), template()], [secret('new-value'), template(secret('new-value'))]);
    expect(lines(result)).toContain('update Secret/a: data.b: (hidden) → (hidden)');
    expect(JSON.stringify(result)).not.toMatch(new RegExp(`-value|${btoa('new-value')}|${btoa('old-value')}`));
  });

  test('nodes and findings that come and go', () => {
    const on = (gpu) => [
      daemonSet('agent', { nodeSelector: { gpu } }),
      deployment('web', 1, { nodeSelector: { gpu: gpu === 'a' ? 'a' : 'none' } }),
    ];
    expect(lines(plan(on('a'), on('b'), [node('n-a', { gpu: 'a' }), node('n-b', { gpu: 'b' })])).slice(2)).toEqual([
      'nodes DaemonSet/demo/agent: loses n-a',
      'nodes DaemonSet/demo/agent: gains n-b',
      'nodes Deployment/demo/web: loses n-a',
      expect.stringMatching(/^finding Deployment\/demo\/web: new error unschedulable/),
    ]);
  });
});
