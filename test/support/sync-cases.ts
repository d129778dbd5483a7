/** Syncs that go wrong, each beside a look-alike that does not. `check` must tell them apart, and so must Argo CD. */
import {
  account,
  autoscaler,
  claim,
  configMap,
  helmHook,
  inWave,
  mounting,
  rbac,
  storageClass,
} from './admission-objects';
import { container, deployment, job, object } from './objects';

const volume = (name) =>
  object(
    'v1',
    'PersistentVolume',
    name,
    {
      spec: {
        storageClassName: name,
        capacity: { storage: '1Gi' },
        accessModes: ['ReadWriteOnce'],
        hostPath: { path: '/data' },
      },
    },
    {},
  );
const preSync = (isHook, target) => (isHook ? helmHook('pre-install', target) : target);

/** Each takes whether it is to be sound, and a name for what is cluster-scoped. */
export const HANG_CASES = {
  'hook-account': (isSound) => [
    helmHook('pre-upgrade', job('migrate', { serviceAccountName: 'migrator' })),
    preSync(isSound, account('migrator')),
  ],
  'hook-config': (isSound) => [
    helmHook('pre-install', job('migrate', container({ envFrom: [{ configMapRef: { name: 'settings' } }] }))),
    preSync(isSound, configMap('settings')),
  ],
  'wave-account': (isSound) => [
    deployment('web', 1, { serviceAccountName: 'web' }),
    inWave(isSound ? 0 : 1, account('web')),
  ],
  'wave-priority': (isSound, name) => [
    deployment('web', 1, { priorityClassName: name }),
    inWave(isSound ? -1 : 1, object('scheduling.k8s.io/v1', 'PriorityClass', name, { value: 1 }, {})),
  ],
  'wave-claim': (isSound, name) => [
    volume(name),
    deployment('web', 1, mounting('data')),
    inWave(isSound ? 0 : 1, claim('data', name)),
  ],
  'wave-class': (isSound, name) => [
    claim('data', name),
    ...[storageClass(name, 'Immediate'), volume(name)].map((each) => inWave(isSound ? 0 : 1, each)),
  ],
  'wave-autoscaler': (isSound) => [inWave(isSound ? 2 : 0, autoscaler('web')), inWave(1, deployment('web', undefined))],
  'first-consumer': (isSound, name) => [
    storageClass(name, 'WaitForFirstConsumer'),
    volume(name),
    inWave(isSound ? 1 : 0, claim('data', name)),
    inWave(1, deployment('web', 1, mounting('data'))),
  ],
};

const variables = (...values) =>
  deployment(
    'web',
    1,
    container({ env: [{ name: 'PORT', value: '25' }, ...values.map((value) => ({ name: 'LEVEL', value }))] }),
  );

export const LOOP_CASES = {
  replicas: (isSound) => [deployment('web', isSound ? undefined : 1), autoscaler('web')],
  aggregated: (isSound, name) => [
    rbac('ClusterRole', name, {
      aggregationRule: {
        clusterRoleSelectors: [{ matchLabels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } }],
      },
      ...(!isSound && { rules: [] }),
    }),
  ],
  variable: (isSound, _, last = 'debug') => [isSound ? variables(last) : variables('info', last)],
};

/** An Application's `ignoreDifferences` for all three, in each of its ways to name a field. */
export const IGNORED = [
  { group: 'apps', kind: 'Deployment', jsonPointers: ['/spec/replicas'] },
  { group: '*', kind: 'ClusterRole', managedFieldsManagers: ['clusterrole-aggregation-controller'] },
  { group: 'apps', kind: 'Deployment', name: 'web', jqPathExpressions: ['.spec.template.spec.containers[].env'] },
];
