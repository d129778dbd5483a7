import { CpuReclaimer, check, place, render, rolePool } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { container, deployment, node, OPENSHIFT, ofKind, poolObject, rendered, roles } from '../../support/objects';

const pools = ['worker', 'worker-cnf'].map((name) => rolePool(name));
const build = (kubernetesVersion, props = {}) =>
  rendered(
    (chart) =>
      new CpuReclaimer(chart, 'x', {
        cluster: { ...OPENSHIFT, kubernetesVersion, pools },
        pools: ['worker-cnf'],
        ...props,
      }),
  );
const kindsOf = (objects) => objects.map(({ kind }) => kind);

test('agent and sentinel reach the pool, tainted or not, and silence cpu-leak there', () => {
  const all = [
    node('worker', roles('worker')),
    node('cnf', roles('worker', 'worker-cnf'), { taints: [{ key: 'cnf', effect: 'NoSchedule' }] }),
    ...pools.map(poolObject),
  ];
  expect(place([...all, ...build('1.31')]).workloads.map(({ nodes }) => nodes)).toEqual([['cnf'], ['cnf']]);
  const pinned = deployment('dpdk', 1, {
    tolerations: [{ operator: 'Exists' }],
    ...container({ resources: { limits: { cpu: 2, memory: '1Gi' } } }),
  });
  expect(check([...all, ...build('1.31'), pinned])).toMatchObject([{ rule: 'cpu-leak', node: 'worker' }]);
});

test('it can create nothing, mounts nothing of the host, and in a dry run deletes nothing', () => {
  const verbsOf = (objects) => objects.flatMap(({ rules = [] }) => rules.flatMap(({ verbs }) => verbs)).sort();
  expect(verbsOf(build('1.31'))).toEqual(['delete', 'get', 'list', 'watch']);
  expect(verbsOf(build('1.31', { dryRun: true }))).not.toContain('delete');
  expect(JSON.stringify(ofKind(build('1.31'), 'DaemonSet'))).not.toMatch(/hostPath|hostPID|hostNetwork|runAsUser/);
});

test('the policy comes from 1.30, and monitoring on request', () => {
  expect(['1.29', '1.30'].map((version) => kindsOf(build(version)).includes('ValidatingAdmissionPolicy'))).toEqual([
    false,
    true,
  ]);
  expect(kindsOf(build('1.31', { monitoring: { podMonitor: true, alerts: true } }))).toEqual(
    expect.arrayContaining(['PodMonitor', 'PrometheusRule']),
  );
  expect(() => build('1.31', { namespace: 'kube-system' })).toThrow('one of its own');
});

test('from 1.32 it renders nothing, and its Application may prune everything', () => {
  expect([build('1.32').length, ofKind(build('1.32', { olderKubeletsRemain: true }), 'DaemonSet').length]).toEqual([
    0, 2,
  ]);
  const cluster = { ...OPENSHIFT, kubernetesVersion: '1.32', server: 'https://a.example.com' };
  const components = { reclaimer: (chart) => new CpuReclaimer(chart, 'x', { cluster, pools: ['worker'] }) };
  const { files } = render({
    repoUrl: 'https://git.example.com/a.git',
    environments: [{ name: 'a', cluster, components }],
  });
  expect(files.get('_argocd/apps/a.yaml').objects[1].spec.syncPolicy.automated).toMatchObject({
    prune: true,
    allowEmpty: true,
  });
});
