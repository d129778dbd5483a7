import { check, plan } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { object } from '../../support/objects';
import { testProject } from '../../support/project';

const found = (rule, each) =>
  check([each])
    .filter((finding) => finding.rule === rule)
    .map(({ message }) => message);
const secret = (password) => object('v1', 'Secret', 'db', { stringData: { password } });
const custom = (spec) => object('example.com/v1', 'Widget', 'a', { spec });
const text = (value) => object('v1', 'ConfigMap', 'a', { data: { value } });

describe('plaintext-secret', () => {
  test.each([
    [custom({ manifests: [secret('hunter2')] }), 'spec.manifests[0].stringData.password'],
    [
      custom({ generate: { kind: 'Secret', data: { type: 'Opaque', data: { a: 'aHVudGVyMg==' } } } }),
      'spec.generate.data.data.a',
    ],
    [text('apiVersion: v1\nkind: Secret\nstringData:\n  password: hunter2\n'), 'data.value'],
    [
      object(
        'v1',
        'Secret',
        'a',
        {},
        { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(secret('hunter2')) } },
      ),
      'last-applied-configuration',
    ],
    [object('route.openshift.io/v1', 'Route', 'a', { spec: { tls: { key: 'hunter2' } } }), 'spec.tls.key'],
    [
      object('oauth.openshift.io/v1', 'OAuthClient', 'a', { secret: 'hunter2', additionalSecrets: ['hunter2'] }),
      'secret, additionalSecrets',
    ],
  ])('finds case %#, which plan does not print either', (each, path) => {
    expect(found('plaintext-secret', each)).toEqual([expect.stringContaining(`${path}.`)]);
    const changed = JSON.parse(JSON.stringify(each).replaceAll('hunter2', 'hunter3').replace('Mg==', 'Mw=='));
    expect(JSON.stringify([check([each]), plan([each], [changed])])).not.toMatch(/hunter|aHVudGVy/);
  });

  test.each([
    custom({ secretRef: { kind: 'Secret', name: 'db' } }),
    custom({ objects: [secret(['$', '{PASSWORD}'].join('')), secret('{{hub fromSecret "a" "b" "c" hub}}')] }),
    custom({ encryptedData: { a: 'AgB' }, template: { kind: 'Secret', metadata: { name: 'a' } } }),
    text('Create an object of kind: Secret first.'),
    object('route.openshift.io/v1', 'Route', 'a', { spec: { tls: { certificate: 'public' } } }),
  ])('passes look-alike %#', (each) => expect(found('plaintext-secret', each)).toEqual([]));

  test.each(['*hunter2', '!!int hunter2', '|hunter2', '"hunter2\\q"', 'hunter2: x', '@hunter2', '!a!hunter2 x'])(
    'the parse error for %s does not echo it',
    async (value) => {
      const { code, output } = await testProject().pipe(
        `kind: Secret\nstringData:\n  password: ${value}\n`,
        'check',
        '-',
      );
      expect([code, output]).toEqual([2, expect.not.stringContaining('hunter')]);
    },
  );
});

describe('unset-value', () => {
  test.each([
    'web:undefined',
    'shop-undefined',
    'https://api.undefined',
    'undefined',
    'web:vundefined',
    'undefined/web:1',
    'NaNMi',
    '--region=undefined',
    '[object Object]',
    'a: b\nhost: api.undefined\n',
    'A=1\nTOKEN=undefined',
    'curl https://undefined/health -s',
    '{"url":"https://api.undefined"}',
    'Hello [object Object]',
  ])('finds %j', (value) => expect(found('unset-value', text(value))).toEqual([expect.stringContaining('data.value')]));

  test.each([
    'The order is undefined.',
    'if (a === undefined) return;',
    'let a=undefined;f({b:undefined})',
    'const a = {\n  b: undefined,\n};',
    'isUndefined',
    'undefinedBehaviour',
    '{"from":"NaN","text":"N/A"}',
    "toString.call(a) === '[object Object]'",
    `${'A'.repeat(80)}+NaN/A`,
  ])('passes %j', (value) => expect(found('unset-value', text(value))).toEqual([]));
});

test('no message shows [object Object]', () => {
  const templated = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: { a: null }, namespace: { b: null } } };
  expect(JSON.stringify([check([templated]), plan([], [templated])])).not.toContain('[object');
});
