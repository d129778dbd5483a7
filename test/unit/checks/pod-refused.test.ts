import { check } from 'cdk8s-fleet';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PodAdmission } from '../../../src/admission/pod-admission';
import { ObjectIndex } from '../../../src/model/object-index';
import { workloadsOf } from '../../../src/model/workload';
import {
  account,
  autoscaler,
  binding,
  claim,
  enforcing,
  finder,
  helmHook,
  limitRange,
  namespace,
  one,
  podWebhook,
  quota,
  rbac,
  service,
} from '../../support/admission-objects';
import {
  container,
  daemonSet,
  deployment,
  edited,
  job,
  KUBERNETES,
  nodes,
  OPENSHIFT,
  object,
  POD,
  requesting,
  rolling,
  workload,
} from '../../support/objects';

const found = finder('pod-refused');
const on = (kubernetesVersion, facts = KUBERNETES) => ({ cluster: { ...facts, kubernetesVersion } });
const secured = (securityContext) => container({ securityContext });
const web = (pod = {}) => deployment('web', 1, pod);

describe('Pod Security', () => {
  const sysctl = web({ securityContext: { sysctls: [{ name: 'net.ipv4.tcp_keepalive_time', value: '60' }] } });

  test('names all that a bare pod lacks for restricted, which baseline admits', () => {
    expect(found([namespace(enforcing('restricted')), web()])).toEqual(
      one(
        /^error.*level restricted.*runAsNonRoot: true.*seccompProfile.*allowPrivilegeEscalation: false.*drop: \[ALL\]/,
      ),
    );
    expect(found([namespace(enforcing('baseline')), web()])).toEqual([]);
  });

  test("goes by the label's version, up to the cluster's", () => {
    const refuses = (version, cluster) =>
      found([namespace(enforcing('baseline', version)), sysctl], on(cluster)).length;
    expect([
      refuses('v1.28', '1.31'),
      refuses('v1.29', '1.31'),
      refuses('latest', '1.28'),
      refuses('v1.31', '1.28'),
    ]).toEqual([1, 0, 1, 1]);
  });

  test('lets root run in a user namespace from 1.35', () => {
    const objects = [namespace(enforcing('restricted')), web({ hostUsers: false, ...secured({ runAsUser: 0 }) })];
    expect(found(objects, on('1.34'))).toEqual(one(/runAsUser 0/));
    expect(found(objects, on('1.35'))).not.toEqual(one(/runAs/));
  });

  test('says nothing of warn and audit, or of a test hook, and only warns of what is scaled to zero', () => {
    const home = namespace(enforcing('restricted'));
    expect(found([namespace({ 'pod-security.kubernetes.io/warn': 'restricted' }), web()])).toEqual([]);
    expect(found([home, helmHook('test', job('probe'))])).toEqual([]);
    expect(found([home, deployment('web', 0)])).toEqual(one(/^warning/));
  });
});

describe('quotas', () => {
  const two = deployment('web', 2, requesting('500m'));

  test('count each replica, and each node of a DaemonSet', () => {
    expect(found([quota({ cpu: '1' }), two])).toEqual([]);
    expect(found([quota({ cpu: '900m' }), two])).toEqual(
      one(/^error: Only 1 of its 2 pods.*sets cpu to 900m, each pod takes 500m/),
    );
    expect(found([nodes(3), quota({ pods: '2' }), daemonSet('agent')])).toEqual(one(/^error: Only 2 of its 3/));
  });

  test('are overdrawn once by workloads that each fit', () => {
    expect(found([quota({ pods: '3' }), two, deployment('api', 2)])).toEqual(
      one(/^error: Some pods of Deployment\/demo\/web, Deployment\/demo\/api.*needs 4/),
    );
  });

  test('need every container to state its share, which a LimitRange can do for it', () => {
    const cap = quota({ 'limits.memory': '1Gi' });
    const defaults = (memory) => [
      limitRange([{ type: 'Container', default: { cpu: '1' } }], 'cpu'),
      limitRange([{ type: 'Container', default: { memory } }], 'memory'),
    ];
    expect(found([cap, two])).toEqual(one(/^error.*container main lacks limits.memory/));
    expect(found([cap, defaults('512Mi'), two])).toEqual([]);
    expect(found([cap, defaults('600Mi'), two])).toEqual(one(/Only 1 of its 2/));
  });

  test('follow their scopes, with the default priority class', () => {
    const scopeSelector = { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['low'] }] };
    const low = object('scheduling.k8s.io/v1', 'PriorityClass', 'low', { value: 1, globalDefault: true }, {});
    expect(found([quota({ pods: '0' }, { scopeSelector }), two])).toEqual([]);
    expect(found([quota({ pods: '0' }, { scopeSelector }), two, low])).toEqual(one(/^error/));
  });

  test("let a Job's pods take turns, and warn where nothing is left for them or for an autoscaler", () => {
    expect(found([quota({ pods: '3' }), two, job('batch', {}, { parallelism: 5 })])).toEqual([]);
    expect(found([quota({ pods: '2' }), two, job('batch')])).toEqual(one(/^warning.*once the other workloads run/));
    expect(found([quota({ pods: '3' }), two, autoscaler('web', 2, 5)])).toEqual(one(/^warning.*only 3 of 5/));
  });

  test("count a StatefulSet's claims, and those that stand alone", () => {
    const db = workload(
      'StatefulSet',
      'db',
      {},
      { replicas: 3, volumeClaimTemplates: [claim('data', 'fast', '10Gi')] },
    );
    expect(found([quota({ 'fast.storageclass.storage.k8s.io/requests.storage': '25Gi' }), db])).toEqual(
      one(/Only 2 of its 3/),
    );
    expect(found([quota({ persistentvolumeclaims: '3' }), db, claim('data-db-0')])).toEqual([]);
    expect(found([quota({ persistentvolumeclaims: '3' }), db, claim('other')])).toEqual(one(/needs 4/));
  });

  test('deadlock a rollout that must surge into no room', () => {
    const deadlocks = finder('rollout-deadlock');
    const surging = daemonSet('agent', {}, { updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } });
    expect(deadlocks([quota({ cpu: '1400m' }), two])).toEqual(one(/^error.*sets cpu to 1400m/));
    expect(deadlocks([quota({ pods: '3' }), two, job('batch')])).toEqual([]);
    expect(deadlocks([quota({ pods: '3' }), two, deployment('api', 1, {}, rolling(0, 1))])).toEqual(
      one(/rest of the namespace takes 1/),
    );
    expect(deadlocks([nodes(2), quota({ pods: '2' }), surging])).toEqual(one(/^error/));
    expect(deadlocks([nodes(2), quota({ pods: '2' }), daemonSet('agent')])).toEqual([]);
  });
});

test.each([
  [{ type: 'Container', min: { cpu: '600m' } }, /cpu request of 500m where the minimum is 600m/],
  [{ type: 'Container', default: { cpu: '200m' } }, /cpu request of 500m where the default limit is 200m/],
  [
    { type: 'Container', default: { cpu: '2' }, maxLimitRequestRatio: { cpu: '2' } },
    /limit of 2 and a request of 500m/,
  ],
  [{ type: 'Pod', max: { memory: '1Gi' } }, /the pod has no memory limit where the maximum is 1Gi/],
])('a LimitRange of %j refuses the pod', (bounds, pattern) => {
  expect(found([limitRange([bounds]), web(requesting('500m'))])).toEqual(one(pattern));
});

describe('a webhook', () => {
  const server = [service('guard', { app: 'web' }), web(), deployment('other', 1)];
  const without = (key) => ({
    namespaceSelector: { matchExpressions: [{ key, operator: 'NotIn', values: ['demo'] }] },
  });

  test('that fails closed refuses its own server', () => {
    expect(found([server, podWebhook()])).toEqual(one(/^error.*guard.example.com/));
    expect(found([server, namespace(), podWebhook(without('skip'))])).toEqual(one(/^error/));
  });

  test.each([
    { failurePolicy: 'Ignore' },
    without('kubernetes.io/metadata.name'),
    { namespaceSelector: { matchLabels: { inject: 'yes' } } },
    { objectSelector: { matchLabels: { app: 'other' } } },
    { rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods/exec'] }] },
  ])('with %j does not', (fields) => expect(found([server, podWebhook(fields)])).toEqual([]));

  test.each([without('skip'), { matchConditions: [{ name: 'a', expression: 'true' }] }])('with %j may', (fields) =>
    expect(found([server, podWebhook(fields)])).toEqual(one(/^unknown/)),
  );
});

describe('on OpenShift', () => {
  const there = (...objects) => found(objects, { cluster: OPENSHIFT });
  const fixedUser = web({ securityContext: { runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } } });
  const stock = (name) => binding('ClusterRole', `system:openshift:scc:${name}`);
  const using = (name) =>
    rbac('Role', 'scc', {
      rules: [
        {
          apiGroups: ['security.openshift.io'],
          resources: ['securitycontextconstraints'],
          verbs: ['use'],
          resourceNames: [name],
        },
      ],
    });
  const scc = (name, fields) => object('security.openshift.io/v1', 'SecurityContextConstraints', name, fields, {});

  test('a fixed user id needs an SCC that allows all of the pod', () => {
    expect(there(namespace(), fixedUser)).toEqual(
      one(/^error.*restricted-v2, the pod has runAsUser 1000.*SCC nonroot-v2/),
    );
    expect(there(namespace(), fixedUser, stock('nonroot-v2'))).toEqual([]);
    expect(there(namespace(), fixedUser, using('privileged'), binding('Role', 'scc'))).toEqual([]);
    expect(there(namespace(), fixedUser, binding('ClusterRole', 'cluster-admin'))).toEqual([]);
    // `anyuid` allows no seccomp profile.
    expect(there(namespace(), fixedUser, stock('anyuid'))).toEqual(one(/^error/));
    expect(found([namespace(), fixedUser], { cluster: KUBERNETES })).toEqual([]);
  });

  test('a grant reaches an account through its groups and the SCC itself, and no other account', () => {
    const role = 'system:openshift:scc:nonroot-v2';
    const own = {
      runAsUser: { type: 'RunAsAny' },
      seccompProfiles: ['*'],
      users: ['system:serviceaccount:demo:default'],
    };
    expect(
      there(
        namespace(),
        fixedUser,
        binding('ClusterRole', role, { kind: 'Group', name: 'system:serviceaccounts:demo' }),
      ),
    ).toEqual([]);
    expect(there(namespace(), fixedUser, scc('own', own))).toEqual([]);
    expect(
      there(namespace(), fixedUser, binding('ClusterRole', role, { kind: 'ServiceAccount', name: 'other' })),
    ).toEqual(one(/^error/));
    expect(there(namespace(), fixedUser, edited(stock('nonroot-v2'), 'metadata.namespace', 'other'))).toEqual(
      one(/^error/),
    );
  });

  test.each([
    [{ hostNetwork: true }, 'hostnetwork-v2'],
    [{ hostPID: true }, 'hostaccess'],
    [{ volumes: [{ name: 'a', hostPath: { path: '/' } }] }, 'hostmount-anyuid'],
    [{ securityContext: { fsGroup: 2000 } }, 'nonroot-v2'],
    [secured({ runAsUser: 0 }), 'anyuid'],
    [secured({ allowPrivilegeEscalation: true }), 'restricted'],
    [secured({ capabilities: { add: ['NET_ADMIN'] } }), 'privileged'],
    [secured({ seLinuxOptions: { type: 'spc_t' } }), 'hostmount-anyuid-v2'],
  ])('%j needs %s', (pod, name) => {
    expect(there(namespace(), web(pod))).toEqual(one(new RegExp(`^error.*SCC ${name}\\.$`)));
    expect(there(namespace(), web(pod), stock(name))).toEqual([]);
  });

  test("an id is held to the namespace's range, where that is known", () => {
    const ranged = namespace(undefined, { 'openshift.io/sa.scc.uid-range': '1000650000/10000' });
    const as = (runAsUser) => web(secured({ runAsUser }));
    expect(there(ranged, as(1000659999))).toEqual([]);
    expect(there(ranged, as(1000660000))).toEqual(one(/^error.*not 1000650000 to 1000659999/));
    expect(there(namespace(), as(1000660000))).toEqual(one(/^unknown/));
  });

  test('what may be granted elsewhere is no error', () => {
    expect(there(fixedUser)).toEqual(one(/^warning/));
    expect(there(account('web'), edited(fixedUser, 'spec.template.spec.serviceAccountName', 'web'))).toEqual(
      one(/^error/),
    );
    expect(there(namespace(), fixedUser, binding('ClusterRole', 'vendor'))).toEqual(one(/^unknown.*role vendor/));
    expect(there(namespace(), fixedUser, using('vendor'), binding('Role', 'scc'))).toEqual(one(/^unknown.*SCC vendor/));
    expect(there(namespace(), object('v1', 'Pod', 'web', { spec: { ...POD, hostPID: true } }))).toEqual(
      one(/^warning/),
    );
    expect(there(namespace({ 'openshift.io/run-level': '0' }), fixedUser)).toEqual([]);
  });

  test('a required SCC is the only one that counts', () => {
    const requiring = (name) =>
      edited(web(), 'spec.template.metadata.annotations', { 'openshift.io/required-scc': name });
    expect(there(namespace(), requiring('restricted-v2'))).toEqual([]);
    expect(there(namespace(), requiring('anyuid'))).toEqual(one(/^error.*requires anyuid/));
  });

  test('Pod Security sees what the SCC has filled in', () => {
    const home = namespace(enforcing('restricted'));
    expect(there(home, web())).toEqual([]);
    expect(there(home, web(), stock('anyuid'))).toEqual(one(/^error.*level restricted/));
  });
});

describe('the limit that placement is given', () => {
  function answersFor(objects, evidence = []) {
    const workloads = workloadsOf(objects);
    const { limitOf, doubtOf } = new PodAdmission(new ObjectIndex(objects, evidence), undefined, {
      workloads,
      wantedBy: ({ replicas }) => replicas,
    });
    return workloads.map((each) => [limitOf(each)?.pods, doubtOf(each) !== undefined]);
  }

  test('is none, zero, or what a quota leaves, and the inventory counts', () => {
    expect(answersFor([web()])).toEqual([[undefined, false]]);
    expect(answersFor([web()], [namespace(enforcing('restricted'))])).toEqual([[0, false]]);
    expect(answersFor([namespace(), web()], [namespace(enforcing('restricted'))])).toEqual([[undefined, false]]);
    expect(answersFor([namespace(), web({ serviceAccountName: 'gone' })])).toEqual([[0, false]]);
    expect(answersFor([web(), deployment('api', 2)], [quota({ pods: '5' })])).toEqual([
      [3, false],
      [4, false],
    ]);
    expect(answersFor([web(), deployment('api', 2)], [quota({ pods: '2' })])).toEqual([
      [2, true],
      [2, true],
    ]);
  });

  test('leaves every workload its replicas without doubt exactly when the rule finds no error', () => {
    const sizes = fc.array(fc.tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 5 })), {
      minLength: 1,
      maxLength: 4,
    });
    fc.assert(
      fc.property(sizes, fc.nat(30), (all, cpu) => {
        const objects = [
          ...all.map(([replicas, each], index) => deployment(`w${index}`, replicas, requesting(each))),
          quota({ cpu }),
        ];
        const fits = all.reduce((total, [replicas, each]) => total + replicas * each, 0) <= cpu;
        expect(answersFor(objects).every(([pods, hasDoubt], index) => pods >= all[index][0] && !hasDoubt)).toBe(fits);
        expect(found(objects).length === 0).toBe(fits);
      }),
      { seed: 1 },
    );
  });
});

test('on a cluster with restricted-v3, a fixed user id is still named as the cause', () => {
  const objects = [deployment('x', 1, { securityContext: { runAsUser: 65534, fsGroup: 65534 } })];
  const [finding] = check(objects, { cluster: { ...OPENSHIFT, kubernetesVersion: '1.33' } });
  expect(finding.message).toMatch(/under restricted-v2.*65534/);
});
