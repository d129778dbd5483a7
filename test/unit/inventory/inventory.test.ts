import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import {
  avoiding,
  budget,
  claim,
  claiming,
  container,
  deployment,
  edited,
  HOSTNAME,
  job,
  node,
  nodes,
  object,
  podsOf,
  poolObject,
  requesting,
  roles,
  rolling,
  statefulSet,
  storageClass,
  term,
  volume,
  ZONAL,
} from '../../support/objects';
import { parseYaml, testProject } from '../../support/project';

const list = (items) => ({ apiVersion: 'v1', items, kind: 'List' });

describe('inventory', () => {
  const lasting = [
    node(
      'a',
      { ...roles('worker'), on: 'no', size: '0755' },
      { taints: [{ key: 'a', effect: 'NoSchedule' }], unschedulable: true },
    ),
    node('b'),
    poolObject({ name: 'worker', nodeSelector: { matchLabels: roles('worker') } }),
  ];
  const dump = (moment) =>
    lasting.map((each) => {
      const noisy = edited(edited(each, 'metadata.resourceVersion', `${moment}`), 'status.addresses', [
        { address: `10.0.0.${moment}` },
      ]);
      return each.spec.taints
        ? edited(noisy, 'spec.taints', [
            { key: 'DeletionCandidateOfClusterAutoscaler', value: `${moment}`, effect: 'PreferNoSchedule' },
            { ...each.spec.taints[0], timeAdded: `${moment}` },
          ])
        : noisy;
    });

  test('keeps what placement needs, and is the same for two dumps of one cluster', async () => {
    const project = testProject().write('dump.json', list(dump(2).toReversed()));
    const { stdout } = await project.pipe(stringify(list(dump(1)), { version: '1.1' }), 'inventory');
    await project.run('inventory', 'dump.json', '-o', 'out/nodes.yaml');
    expect(project.read('out/nodes.yaml')).toBe(stdout);
    expect(stdout).not.toMatch(/10\.0\.0|resourceVersion|timeAdded/);
    expect(parseYaml(stdout)[1]).toEqual(edited(lasting[0], 'status.capacity', undefined));
    expect((await project.run('inventory', 'out/nodes.yaml')).stdout).toBe(stdout);
  });

  test('a failed `oc` does not empty the file', async () => {
    const project = testProject().write('nodes.yaml', 'earlier');
    expect(await project.pipe('', 'inventory', '-o', 'nodes.yaml')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('holds no Node'),
    });
    expect(project.read('nodes.yaml')).toBe('earlier');
  });
});

describe('a dump with Pods and volumes', () => {
  const secretive = container({
    resources: { requests: { cpu: '6' } },
    args: ['--password=hunter2'],
    env: [{ name: 'TOKEN', value: 'hunter2' }],
  });
  const own = deployment('own', 1, requesting(5), rolling(0, 1));
  const database = statefulSet('db', 1, avoiding(term('db')), claiming('fast'));
  const dump = (suffix) =>
    [
      ...nodes(3),
      ...podsOf(deployment('theirs', 2, secretive), suffix === 'a' ? ['n0', 'n1'] : ['n1', 'n0']).map((pod) =>
        edited(pod, 'metadata.name', pod.metadata.name + suffix),
      ),
      ...podsOf(own, ['n2']),
      ...podsOf(job(`backup-${suffix}`, requesting(3)), ['n2']),
      edited(budget('theirs', 'theirs', { minAvailable: '100%' }), 'spec.selector', {}),
      storageClass('fast', ZONAL, { parameters: { password: 'hunter2' } }),
      claim('data-db-0', { storageClassName: 'fast', volumeName: 'v' }),
      volume('v', [HOSTNAME, 'n1'], { csi: undefined, nfs: { server: '10.0.0.9', path: '/hunter2' } }),
    ].map((each) => edited(each, 'metadata.labels.app', each.metadata.labels?.app));

  test("keeps others' load, budgets and volumes, counts the fleet's own pods once, and answers as the dump does", async () => {
    const project = testProject()
      .write('a.json', list(dump('a')))
      .write('b.json', list(dump('b')))
      .write('fleet.json', list([own, database]));
    await project.run('inventory', 'a.json', '-o', 'inventory.yaml');
    expect(project.read('inventory.yaml')).not.toMatch(/hunter2|10\.0\.0|backup/);
    for (const source of ['b.json', 'inventory.yaml'])
      expect((await project.run('inventory', source)).stdout).toBe(project.read('inventory.yaml'));
    for (const inventory of ['inventory.yaml', 'a.json']) {
      expect((await project.json('where', 'fleet.json', '-i', inventory)).clusters[0].workloads).toMatchObject([
        { nodes: ['n2'], scheduled: 1 },
        { nodes: ['n1'], scheduled: 1 },
      ]);
      expect((await project.run('survive', 'fleet.json', '-i', inventory, '--all')).stdout).toMatch(
        /hangs on node.*PodDisruptionBudget\/demo\/theirs/,
      );
    }
  });

  test('keeps quotas, and who may use an SCC, without the names of people', async () => {
    const scc = object(
      'security.openshift.io/v1',
      'SecurityContextConstraints',
      'mine',
      { users: ['someone@example.com'], runAsUser: { type: 'RunAsAny' } },
      {},
    );
    const binding = (name, role) =>
      object('rbac.authorization.k8s.io/v1', 'RoleBinding', name, {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role },
        subjects: [
          { kind: 'ServiceAccount', name: 'default' },
          { kind: 'User', name: 'someone@example.com' },
        ],
      });
    const quota = object('v1', 'ResourceQuota', 'small', {
      spec: { hard: { pods: '1' } },
      status: { used: { pods: '1' } },
    });
    const project = testProject()
      .write(
        'dump.json',
        list([...nodes(1), scc, binding('grant', 'system:openshift:scc:anyuid'), binding('other', 'view'), quota]),
      )
      .write('app.json', deployment('x', 2, { securityContext: { runAsUser: 0 } }));
    await project.run('inventory', 'dump.json', '-o', 'inventory.yaml');
    expect(project.read('inventory.yaml')).not.toMatch(/someone|other|used/);
    const { findings } = await project.json('check', 'app.json', '-i', 'inventory.yaml');
    expect(findings.filter(({ rule }) => rule === 'pod-refused')).toMatchObject([
      { message: expect.stringContaining('Only 1 of its 2 pods') },
    ]);
  });
});
