import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { edited, node, poolObject, roles } from '../../support/objects';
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
