import { plan } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { edited, object } from '../../support/objects';

const properties = {
  size: { type: 'integer', maximum: 9 },
  mode: { type: 'string', enum: ['a', 'b'], default: 'a' },
  description: { type: 'string' },
  parts: { type: 'array', items: { type: 'object', properties: { name: { type: 'string' } } } },
  free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
};
const versions = [
  {
    name: 'v1',
    served: true,
    storage: true,
    subresources: { status: {} },
    schema: { openAPIV3Schema: { type: 'object', properties } },
  },
  { name: 'v2', served: true, storage: false },
];
const spec = { group: 'example.com', scope: 'Cluster', names: { kind: 'Thing', plural: 'things' }, versions };
const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'things.example.com', { spec }, {});

const ROOT = '.0.schema.openAPIV3Schema';
const FIELD = `${ROOT}.properties`;
const summaries = (path, value, wanted) =>
  plan([crd], [edited(crd, `spec.versions${path}`, value)])
    .changes.filter(({ category, importance }) => category === 'update' && wanted(importance))
    .map(({ summary }) => summary);

test.each([
  ['version removed: v2', '', versions.slice(0, 1)],
  ['version no longer served: v2', '.1.served', false],
  ['no longer the storage version: v1', '.0.storage', false],
  ['subresource removed: v1 status', '.0.subresources', undefined],
  ['field removed: v1 description', `${FIELD}.description`, undefined],
  ['field removed: v1 parts[].name', `${FIELD}.parts.items.properties`, {}],
  ['newly required: v1 parts[].name', `${FIELD}.parts.items.required`, ['name']],
  ['type changed: v1 size (integer → string)', `${FIELD}.size.type`, 'string'],
  ['enum narrowed: v1 mode (without b)', `${FIELD}.mode.enum`, ['a', 'c']],
  ['enum narrowed: v1 size (only 1, 2)', `${FIELD}.size.enum`, [1, 2]],
  ['default changed: v1 mode (a → b)', `${FIELD}.mode.default`, 'b'],
  ['validated more strictly: v1 size (maximum)', `${FIELD}.size.maximum`, 8],
  ['validated more strictly: v1 (x-kubernetes-validations)', `${ROOT}.x-kubernetes-validations`, [{ rule: 'false' }]],
  ['unknown fields are now dropped: v1 free', `${FIELD}.free`, { type: 'object' }],
])('%s', (summary, path, value) => {
  expect(summaries(path, value, (importance) => importance === 'breaking')).toEqual([summary]);
});

test.each([
  ['1 description changed', `${FIELD}.size.description`, 'How large.'],
  ['1 field added', `${FIELD}.extra`, { type: 'object', required: ['a'], properties: { a: { type: 'string' } } }],
  ['1 other change', `${FIELD}.mode.enum`, ['a', 'b', 'c']],
  ['1 other change', `${FIELD}.size.maximum`, 10],
  ['1 other change', `${FIELD}.size.type`, 'number'],
  ['changes that refuse no object', `${ROOT}.required`, ['mode']],
])('only counted: %s, at %s', (count, path, value) => {
  expect(summaries(path, value, (importance) => importance !== 'detail')).toEqual([`schema: ${count}`]);
});
