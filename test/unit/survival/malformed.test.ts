import { check, rolePool, survive } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { ValidatedObjects } from '../../../src/checks/validated-objects';
import { inventoryText } from '../../../src/inventory/write';
import { walk } from '../../../src/model/collections';
import {
  budget,
  claim,
  claiming,
  daemonSet,
  deployment,
  edited,
  HOSTNAME,
  mounting,
  node,
  object,
  podsOf,
  poolObject,
  requesting,
  roles,
  statefulSet,
  storageClass,
  volume,
  ZONAL,
  ZONE,
} from '../../support/objects';

const database = statefulSet('db', 1, requesting(1), { ...claiming('fast'), ordinals: { start: 0 } });
const { template } = deployment('x', 1).spec;
const ephemeral = { name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claim('x').spec } } };
const OBJECTS = [
  node('n0', { [ZONE]: 'a', ...roles('worker') }),
  node('n1', { [ZONE]: 'b' }),
  edited(poolObject(rolePool('worker')), 'spec.maxUnavailable', '50%'),
  storageClass('fast', ZONAL, {
    parameters: { type: 'gp3' },
    allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: ['a', 'b'] }] }],
  }),
  storageClass(
    'other',
    'disk.example.com',
    {},
    { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  ),
  volume('taken', [HOSTNAME, 'n0'], { storageClassName: 'other', claimRef: { namespace: 'demo', name: 'data-db-0' } }),
  volume('free', [ZONE, 'a'], { storageClassName: 'manual', volumeMode: 'Filesystem' }),
  claim('data', { storageClassName: 'manual' }),
  database,
  edited(podsOf(database, ['n0'])[0], 'status.conditions', [{ type: 'Ready', status: 'True' }]),
  ...podsOf(daemonSet('agent'), ['n0']),
  deployment('web', 1, { volumes: [...mounting('data').volumes, ephemeral] }),
  budget('db', 'db', { maxUnavailable: 1 }),
  object('argoproj.io/v1alpha1', 'Rollout', 'canary', {
    spec: { replicas: 1, template, strategy: { canary: { maxSurge: 1, antiAffinity: {} } } },
  }),
  object('apps.openshift.io/v1', 'DeploymentConfig', 'old', {
    spec: { replicas: 1, template, strategy: { rollingParams: { maxSurge: '25%' } } },
  }),
  object('keda.sh/v1alpha1', 'ScaledObject', 'web', { spec: { scaleTargetRef: { name: 'web' }, minReplicaCount: 1 } }),
];

test('no wrong value in a dump makes survival or an inventory throw', { timeout: 300_000 }, () => {
  const paths = [];
  walk(OBJECTS, (_, path) => path.length > 1 && paths.push(path.slice()));
  const failures = paths.flatMap((path) =>
    [null, 'text', 7, [null]].flatMap((value) => {
      const objects = structuredClone(OBJECTS);
      path.slice(0, -1).reduce((holder, step) => holder[step], objects)[path.at(-1)] = value;
      try {
        check(objects, { survives: ['upgrade'] });
        // It would name the node as invalid, or as missing.
        if (path[0] > 0) survive(objects, { lose: ['n0'] });
        inventoryText(new ValidatedObjects(objects).wellFormed);
        return [];
      } catch (error) {
        return `${path.join('.')} = ${JSON.stringify(value)}: ${error.message}`;
      }
    }),
  );
  expect(failures).toEqual([]);
});
