import { plan } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { planText } from '../../../src/cli/views/plan';
import { planMarkdown } from '../../../src/cli/views/plan-markdown';
import { container, deployment, edited, object, times } from '../../support/objects';
import { CHECKOUT, testProject } from '../../support/project';

describe('small pairs', () => {
  const planOf = async (name, ...flags) => {
    const paths = ['old', 'new'].map((side) => `${CHECKOUT}/test/fixtures/plan/${name}/${side}.yaml`);
    return (await testProject().run('plan', ...paths, ...flags)).stdout;
  };

  test('an inserted alert is one addition', async () => {
    expect((await planOf('inserted-item')).match(/rules\S+ \S+/g)).toEqual([
      'rules[A]: unset',
      'rules[B].for: 5m',
      'rules[C].for: 5m',
    ]);
  });

  test('a live dump compares cleanly', async () => {
    expect(await planOf('live-dump')).toBe('No changes.\n');
  });

  test('a namespace that is spelled out deletes nothing, unless the object was elsewhere', async () => {
    expect(await planOf('namespace-spelled-out')).toMatch(/--namespace.*Objects: 1 changed/s);
    expect(await planOf('namespace-spelled-out', '-n', 'shop')).toBe('No changes.\n');
    expect(await planOf('namespace-spelled-out', '-n', 'other')).toContain('deleted, with the data');
  });

  test('descriptions are counted and a label is said once, but not with --all', async () => {
    const [short, all] = [await planOf('version-labels'), await planOf('version-labels', '--all')];
    expect(short).toMatch(/5 descriptions changed\n +5 objects: .*\n +metadata.labels.version: 1 → 2\n\n/);
    expect([all.match(/Text 1 → Text 2/g).length, all.match(/version: 1 → 2/g).length]).toEqual([5, 5]);
  });
});

describe('a large upgrade', () => {
  const release = (version) =>
    [
      ...times(300, (id) =>
        object('v1', 'ConfigMap', `board-${id}`, {
          data: { [`${id}.json`]: times(30, (line) => `${id} ${line} ${version}`).join('\n') },
        }),
      ),
      ...times(300, (id) => object('example.com/v1', 'Widget', `w-${id}`, { spec: { [`note${id}`]: `${version}` } })),
      object('example.com/v1', 'Rules', 'alerts', {
        rules: times(200 - version, (id) => ({ alert: `A${id}`, expr: `up${id} > ${version}` })),
      }),
      object('rbac.authorization.k8s.io/v1', 'Role', 'reader', {
        rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get', 'delete'].slice(0, version) }],
      }),
      deployment('web', 1, container({ image: `web:${version}` })),
      object('v1', 'ConfigMap', `only-in-${version}`),
    ].map((each, id) => edited(each, 'metadata.labels', { version: `${id}.${version}` }));
  const upgrade = plan(release(1), release(2));

  test.each([planText, planMarkdown])('%o fits 200 lines, and keeps what is dangerous', (view) => {
    const text = view(upgrade, []);
    expect(text.split('\n').length).toBeLessThanOrEqual(200);
    for (const kept of ['only-in-1', 'only-in-2', 'web:1 → web:2', 'unset → delete', 'rules[A198]', 'plan --all'])
      expect(text).toContain(kept);
  });

  test('--all has every change', () => {
    const text = planText(upgrade, [], true);
    const firstLines = upgrade.changes.map(({ summary }) => summary.split('\n')[0]);
    expect(firstLines.filter((line) => !text.includes(line))).toEqual([]);
  });
});

test('what is dangerous stays, however long the plan', () => {
  const release = (tag) => times(250, (id) => deployment(`d${id}`, 1, container({ image: `i${id}:${tag}` })));
  const text = planText(plan(release(1), release(2)), []);
  expect([text.match(/:1 → i\d+:2/g).length, text.includes('summed up')]).toEqual([250, false]);
});

test('a change to different objects in different environments is said once', () => {
  const change = { category: 'update', summary: 'spec.replicas: 1 → 2' };
  const changes = ['a', 'b'].map((name) => ({ ...change, object: `Deployment/${name}`, environments: [`e${name}`] }));
  expect(planText({ changes }, [])).toContain(
    '2 environments: ea, eb\n  Changed\n    2 objects: Deployment/a (in ea), Deployment/b (in eb)\n      spec.replicas: 1 → 2\n\n',
  );
});
