import { expect, test } from 'vitest';
import { minimalCrd } from '../../harness/crds';
import { fileOf, holding, OPTIONS } from '../../support/fleets';
import { object, workload } from '../../support/objects';

test.each([
  [Number.NaN, 'spec.size is NaN'],
  [[1 / 0], 'spec.size[0] is Infinity'],
  ['\ud800', 'half of a Unicode character'],
])('%s is refused', (size, message) =>
  expect(() => fileOf(holding(object('example.com/v1', 'Widget', 'a', { spec: { size } })))).toThrow(message),
);

test('cluster-scoped objects lose the namespace of their chart', () => {
  const kinds = [
    ['v1', 'Namespace'],
    ['security.openshift.io/v1', 'SecurityContextConstraints'],
    ['example.com/v1', 'Widget'],
    ['example.com/v1', 'Declared'],
    ['example.com/v1', 'Other'],
    ['v1', 'ConfigMap'],
  ];
  const objects = [
    ...kinds.map(([apiVersion, kind]) => object(apiVersion, kind, 'a', {}, {})),
    minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Cluster']),
  ];
  const { objects: written } = fileOf(holding(...objects), {
    namespace: 'shop',
    clusterScopedKinds: ['example.com/Declared'],
  });
  expect(written.filter(({ metadata }) => metadata.namespace).map(({ kind }) => kind)).toEqual(['Other', 'ConfigMap']);
});

test('what holds data is kept from deletion, unless it says otherwise, and a large object is applied server-side', () => {
  const objects = [
    object('v1', 'PersistentVolumeClaim', 'a'),
    workload('StatefulSet', 'a', {}, { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } }),
    object('v1', 'Namespace', 'a', {}, { annotations: { [OPTIONS]: 'Prune=confirm' } }),
    object('v1', 'ConfigMap', 'large', { data: { a: '<'.repeat(50_000) } }),
    object('v1', 'ConfigMap', 'small'),
  ];
  expect(fileOf(holding(...objects)).objects.map(({ metadata }) => metadata.annotations?.[OPTIONS])).toEqual([
    'Prune=false,Delete=false',
    'Prune=false,Delete=false',
    'Prune=confirm,Delete=false',
    'ServerSideApply=true',
    undefined,
  ]);
});
