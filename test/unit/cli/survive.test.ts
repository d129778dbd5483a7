import { describe, expect, test } from 'vitest';
import {
  avoiding,
  budget,
  container,
  deployment,
  edited,
  node,
  object,
  podsOf,
  requesting,
  rolling,
  term,
  times,
  ZONE,
} from '../../support/objects';
import { expectRefusal, testProject } from '../../support/project';

const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items: items.flat() });
const NODES = times(3, (index) => node(`n${index}`, { [ZONE]: `z${index}` }));
const web = (replicas, pod = {}) => deployment('web', replicas, { ...avoiding(term('web')), ...pod }, rolling(0, 1));

function fleet(workloads, each = {}, project = testProject()) {
  return project
    .write('nodes.json', list(NODES))
    .withFleet({ one: { app: workloads } }, { each: { inventory: 'nodes.json', ...each } });
}

describe('survive', () => {
  test('leads with the verdicts, then gives the worst case and its cure', async () => {
    const project = testProject().write(
      'all.json',
      list(NODES, deployment('plain', 2), deployment('pinned', 1, { nodeSelector: { [ZONE]: 'z1' } })),
    );
    const { code, stdout } = await project.run('survive', 'all.json');
    expect([code, stdout.split('\n').slice(0, 9)]).toEqual([
      1,
      [
        'The cluster (3 nodes, over every placement of its pods)',
        '  does not survive the loss of any one node',
        '  does not survive the loss of any one zone',
        '  survives an upgrade',
        '',
        '  On the loss of any one node',
        '    Worst case: Deployment/demo/pinned',
        '      The loss of node n1 can leave it with 0 of 1 pod: no other node matches its selectors and tolerations.',
        '      Fix: Add 1 node like n1 in zone z1.',
      ],
    ]);
  });

  test('answers for one node of a dump, in JSON too', async () => {
    const [large, filler] = [deployment('web', 2, requesting(4)), deployment('filler', 2, requesting(6))];
    const dump = list(
      NODES,
      budget('web', 'web', { maxUnavailable: 1 }),
      podsOf(large, ['n0', 'n0']),
      podsOf(filler, ['n1', 'n2']),
    );
    const project = testProject().write('dump.json', dump);
    expect(await project.run('survive', 'dump.json', '--drain', 'n1')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('survives a drain of n1'),
    });
    expect((await project.json('survive', 'dump.json', '--drain', 'n0')).clusters).toMatchObject([
      {
        startsFromPods: true,
        answers: [{ event: 'drain', verdict: 'fails', findings: [{ node: 'n0', object: 'Deployment/demo/web' }] }],
      },
    ]);
    expect(await project.run('survive', 'dump.json', '--lose', 'n7')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('There is no node "n7"'),
    });
  });

  test('names the cause when the node cannot be read', async () => {
    const project = testProject()
      .write('broken.yaml', 'kind: Node\n\tmetadata: {}')
      .write('invalid.json', list(NODES[1], edited(NODES[0], 'spec.taints', 'none')));
    expect(
      await Promise.all(['broken.yaml', 'invalid.json'].map((file) => project.run('survive', file, '--drain', 'n0'))),
    ).toMatchObject([
      { code: 2, stderr: expect.stringContaining('broken.yaml:2') },
      { code: 2, stderr: expect.stringContaining('Node "n0" is invalid') },
    ]);
  });

  test('proves nothing of a cluster with pods that an operator makes', async () => {
    const project = testProject().write(
      'all.json',
      list(NODES, web(2), object('monitoring.coreos.com/v1', 'Prometheus', 'main', { spec: {} })),
    );
    const { answers } = (await project.json('survive', 'all.json')).clusters[0];
    expect(answers).toMatchObject(times(3, () => ({ verdict: 'unknown', findings: [{ rule: 'not-modelled' }] })));
  });

  test('takes --namespace, and asks for nodes', async () => {
    const project = testProject()
      .write('nodes.json', list(NODES))
      .write(
        'app.json',
        list(edited(web(1), 'metadata.namespace', undefined), budget('web', 'web', { minAvailable: 1 })),
      );
    const codes = [['-i', 'nodes.json'], ['-i', 'nodes.json', '-n', 'demo'], []].map(
      async (args) => (await project.run('survive', 'app.json', ...args)).code,
    );
    expect(await Promise.all(codes)).toEqual([0, 1, 2]);
  });

  test('fails for a fleet only on what is promised and not waived', async () => {
    const waivers = [{ rule: 'not-survived', object: 'Deployment/demo/web', reason: 'Two of three is a quorum.' }];
    const runs = await Promise.all(
      [{}, { survives: ['upgrade'] }, { survives: ['node'], waivers }].map((each) =>
        fleet([web(3)], each).run('survive', 'one'),
      ),
    );
    expect(runs).toMatchObject([
      { code: 1 },
      { code: 0, stdout: expect.stringContaining('does not survive the loss of any one node (not promised)') },
      { code: 0, stdout: expect.stringContaining('Waived: Deployment/demo/web.') },
    ]);
  });
});

describe('survives', () => {
  test('stops the change that breaks it, unless the workload is waived', async () => {
    const survives = ['node', 'zone', 'upgrade'];
    const project = fleet([web(2)], { survives });
    await project.synth();
    await expectRefusal(fleet([web(3)], { survives }, project), /error not-survived Deployment\/demo\/web/);
    await fleet(
      [web(3)],
      { survives, waivers: [{ rule: 'not-survived', object: 'Deployment/demo/web', reason: 'A quorum.' }] },
      project,
    ).synth();
  });

  test('names what it can be', async () => {
    await expectRefusal(fleet([web(2)], { survives: ['nodes'] }), /survives.*"nodes".*node.*zone.*upgrade/);
  });

  test("holds an environment's own workloads, and not its neighbour's", async () => {
    const each = { inventory: 'nodes.json', cluster: { server: 'https://same.example.com' } };
    const project = testProject().write('nodes.json', list(NODES));
    const environments = { careful: { app: [web(2)] }, careless: { app: [deployment('other', 2)] } };
    await project.withFleet(environments, { each, by: { careful: { survives: ['node'] } } }).synth();
    await expectRefusal(
      project.withFleet(environments, { each, by: { careless: { survives: ['node'] } } }),
      /not-survived Deployment\/demo\/other/,
    );
  });
});

test('plan says when a change loses or gains survival, and nothing when it does neither', async () => {
  const project = fleet([web(2)]);
  const planned = async (workloads, each = {}) =>
    (await fleet(workloads, each, project).json('plan')).changes
      .filter(({ summary }) => /surviv/.test(summary))
      .map(({ category, summary }) => `${category}: ${summary}`);
  await project.synth();
  project.commit();
  expect(await planned([web(2, container({ image: 'example.com/main:2' }))])).toEqual([]);
  expect(await planned([web(3)])).toEqual(
    ['node', 'zone'].map((what) =>
      expect.stringMatching(`^survival: no longer survives the loss of any one ${what}.*2 of 3 pods`),
    ),
  );
  expect(await planned([web(3)], { survives: ['node', 'zone'] })).toEqual(
    times(2, () => expect.stringContaining('finding: new error not-survived')),
  );
  await fleet([web(3)], {}, project).synth();
  project.commit();
  expect(await planned([web(2)])).toEqual(
    ['node', 'zone'].map((what) => `survival: now survives the loss of any one ${what}`),
  );
});
