import { check } from 'cdk8s-fleet';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { includesMinor, SERVED_KINDS } from '../../src/model/served';
import { ArgoCd, application, IN_CLUSTER } from '../harness/argo-cd';
import { Cluster } from '../harness/cluster';
import { throughout, until } from '../harness/until';
import {
  configMap,
  enforcing,
  inWave,
  movedTo,
  namespace,
  podWebhook,
  quota,
  service,
} from '../support/admission-objects';
import { LENIENT_YAML, MALFORMED_YAML } from '../support/lenient-yaml';
import { deployment, node, object, rolling } from '../support/objects';
import { TestProject } from '../support/project';
import { POLICY_VERSIONS, randomQuotaCases, randomSecuredPods } from '../support/random-pods';
import { HANG_CASES, IGNORED, LOOP_CASES } from '../support/sync-cases';

const SEED = Number(process.env.FLEET_TEST_SEED ?? 1);
const CASES = Number(process.env.FLEET_TEST_CASES ?? 150);
const FACTS = { platform: 'kubernetes', kubernetesVersion: '1.34' };
const CLASSES = [
  object('scheduling.k8s.io/v1', 'PriorityClass', 'high', { value: 10 }, {}),
  object(
    'node.k8s.io/v1',
    'RuntimeClass',
    'heavy',
    { handler: 'heavy', overhead: { podFixed: { cpu: '100m', memory: '64Mi' } } },
    {},
  ),
];

const project = new TestProject();
const inTurn = pLimit(8);
let cluster;
let client;
beforeAll(async () => {
  cluster = await Cluster.start();
  client = cluster.client;
  await Promise.all([ArgoCd.start(cluster), cluster.addInventory([node('n0')]), client.createAll(CLASSES)]);
  await client.create(
    object(
      'argoproj.io/v1alpha1',
      'AppProject',
      'default',
      {
        spec: {
          sourceRepos: ['*'],
          destinations: [{ server: '*', namespace: '*' }],
          clusterResourceWhitelist: [{ group: '*', kind: '*' }],
        },
      },
      { namespace: 'argocd' },
    ),
  );
});
afterAll(async () => {
  await cluster.stop();
  project.remove();
});

const errorsOf = (rule, objects) =>
  check(objects, { cluster: FACTS }).filter((finding) => finding.rule === rule && finding.severity === 'error');
const pod = (name, home, spec, annotations = undefined) =>
  object('v1', 'Pod', name, { spec }, { namespace: home, annotations });
const post = async (each, query = '') => client.send('POST', `${await client.collectionOf(each)}${query}`, each);
const quotasAreCounted = (home) =>
  until('the quotas', async () =>
    (await client.list('v1', 'ResourceQuota', home)).every(({ spec, status }) => !spec.hard || status.used),
  );

describe.concurrent('the API server', () => {
  test('refuses the same random pods under Pod Security', async () => {
    const homeOf = (level, version = 'latest') =>
      namespace(enforcing(level, version), undefined, `${level}-${version.replace('.', '-')}`);
    for (const home of ['baseline', 'restricted'].flatMap((level) =>
      POLICY_VERSIONS.map((version) => homeOf(level, version)),
    )) {
      await cluster.addNamespace(home.metadata.name);
      await client.patch(home, home);
    }
    const tally = {};
    const compare = async ({ level, version, spec, annotations }) => {
      const home = homeOf(level, version);
      const subject = pod('subject', home.metadata.name, spec, annotations);
      const { status, body } = await post(subject, '?dryRun=All');
      const outcome = { 201: 'admitted', 403: 'refused', 422: 'invalid' }[status];
      tally[`${level} ${outcome}`] = (tally[`${level} ${outcome}`] ?? 0) + 1;
      const errors = errorsOf('pod-refused', [home, subject]);
      if (outcome !== 'invalid')
        expect(errors.length > 0 ? 403 : 201, JSON.stringify([subject, body.message, errors])).toBe(status);
    };
    await Promise.all(randomSecuredPods(SEED, CASES * 10).map((each) => inTurn(compare, each)));
    for (const key of ['baseline admitted', 'baseline refused', 'restricted admitted', 'restricted refused'])
      expect(tally[key], key).toBeGreaterThan(CASES / 2);
  });

  test('admits as many random pods under quotas and LimitRanges', async () => {
    const most = 6;
    const cases = randomQuotaCases(SEED, CASES).map((each, index) => ({ ...each, home: `quota-${index}` }));
    const prepare = async ({ home, policies }) => {
      await cluster.addNamespace(home);
      await client.createAll(movedTo(home, policies));
      await quotasAreCounted(home);
    };
    await Promise.all(cases.map((each) => inTurn(prepare, each)));
    const tally = {};
    const disagreements = [];
    const compare = async ({ home, policies, neighbour, spec }) => {
      const present =
        neighbour && (await post(pod('neighbour', home, neighbour))).status === 201
          ? [pod('neighbour', 'demo', neighbour)]
          : [];
      let [admitted, reply] = [0, undefined];
      while (admitted < most && (reply = await post(pod(`pod-${admitted}`, home, spec))).status === 201) admitted++;
      // A pod can be invalid by itself, which is not this rule's business.
      const isInvalid =
        reply.status === 422 && (await post(pod('alone', 'default', spec), '?dryRun=All')).status === 422;
      const outcome = isInvalid ? 'invalid' : admitted;
      tally[outcome] = (tally[outcome] ?? 0) + 1;
      if (isInvalid) return;
      const errorsWith = (replicas) =>
        errorsOf('pod-refused', [...CLASSES, ...policies, ...present, deployment('web', replicas, spec)]);
      const isRight = errorsWith(admitted).length === 0 && (admitted === most || errorsWith(admitted + 1).length > 0);
      if (!isRight)
        disagreements.push(
          JSON.stringify([policies, present, spec, admitted, reply.body.message, errorsWith(admitted)]),
        );
    };
    await Promise.all(cases.map((each) => inTurn(compare, each)));
    expect(disagreements).toEqual([]);
    for (const count of [0, 1, 2, 3, most]) expect(tally[count], `cases with ${count} pods`).toBeGreaterThan(0);
  });

  test.each([
    ['no-room', '2', rolling(1, 0), false],
    ['room', '3', rolling(1, 0), true],
    ['may-stop', '2', rolling(1, 1), true],
  ])('rolls under a quota as rollout-deadlock says: %s', async (home, pods, strategy, completes) => {
    const [cap, web] = movedTo(home, [quota({ pods }), deployment('web', 2, {}, strategy)]);
    expect(errorsOf('rollout-deadlock', [cap, web])).toHaveLength(completes ? 0 : 1);
    await cluster.addNamespace(home);
    await client.create(cap);
    await quotasAreCounted(home);
    await client.create(web);
    await until('the pods', async () => (await client.get(web)).status.availableReplicas === 2);
    await client.patch(web, { spec: { template: { metadata: { annotations: { revision: 'next' } } } } });
    const updated = async () =>
      (await client.pods(home)).filter(({ metadata }) => metadata.annotations?.revision).length;
    if (completes) await until('the rollout', async () => (await updated()) === 2);
    else {
      await until('the refusal', async () => JSON.stringify((await client.get(web)).status).includes('exceeded quota'));
      await throughout(10, async () => expect(await updated()).toBe(0));
    }
  });

  test('refuses the server of a webhook that covers it, and not one that it leaves out', async () => {
    const home = 'guarded';
    const selectors = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': home } },
      objectSelector: { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['exempt'] }] },
    };
    const [webhook] = movedTo(home, [podWebhook(selectors)]);
    await cluster.addNamespace(home);
    await client.create(webhook);
    const reply = (app) => {
      const { metadata, spec } = deployment(app, 1).spec.template;
      return post(object('v1', 'Pod', app, { spec }, { ...metadata, namespace: home }), '?dryRun=All');
    };
    await until('the webhook', async () => /failed calling webhook/.test((await reply('covered')).body.message));
    expect((await reply('exempt')).status).toBe(201);
    const errors = (app) =>
      errorsOf('pod-refused', [webhook, ...movedTo(home, [service('guard', { app }), deployment(app, 1)])]);
    expect([errors('covered').length, errors('exempt').length]).toEqual([1, 0]);
  });

  test('serves by default what the table says', async () => {
    const rows = (await client.kubectl(['api-resources', '--no-headers'])).trim().split('\n');
    const served = rows.map((row) => row.split(/\s+/)).map((cells) => `${cells.at(-3)} ${cells.at(-1)}`);
    const listed = SERVED_KINDS.filter(({ byDefault }) => includesMinor(byDefault, 34));
    // kubectl lists one version of each kind.
    expect(
      served
        .filter((each) => !/argoproj|openshift|coreos/.test(each))
        .concat('autoscaling/v1 HorizontalPodAutoscaler')
        .sort(),
    ).toEqual(listed.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`).sort());
  });

  test('has a YAML reader that agrees with ours on what the specification forbids', async () => {
    const read = async (text) =>
      JSON.parse(
        await client.kubectl(
          ['patch', '--local', '--type=merge', '-p', '{}', '-o', 'json', '-f', '-'],
          `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n${text}\n`,
        ),
      );
    for (const [text, value] of LENIENT_YAML) expect((await read(text)).a, text).toEqual(value);
    for (const text of MALFORMED_YAML) await expect(read(text), text).rejects.toThrow(/yaml/i);
  });
});

describe.concurrent('Argo CD', () => {
  const commit = (name, objects) => {
    project.write(
      `${name}/manifests.yaml`,
      movedTo(name, objects)
        .map((each) => JSON.stringify(each))
        .join('\n---\n'),
    );
    return project.commit();
  };
  async function deploy(name, objects, more = {}) {
    await cluster.addNamespace(name);
    const spec = {
      project: 'default',
      source: { repoURL: `file://${project.root}`, targetRevision: commit(name, objects), path: name },
      destination: { server: IN_CLUSTER, namespace: name },
      syncPolicy: { automated: { selfHeal: true } },
      ...more,
    };
    await client.create({ ...application(name), spec });
  }
  const statusOf = async (name) => (await client.get(application(name))).status ?? {};
  const isSynced = async (name) => {
    const { sync, operationState } = await statusOf(name);
    return sync?.status === 'Synced' && operationState?.phase === 'Succeeded';
  };
  const rulesOn = (objects) => check(objects).map(({ rule }) => rule);

  /** As a kubelet would, it runs a Job's pod to its end once the pod's ConfigMaps exist. */
  async function finishJobs(home) {
    for (const { metadata, spec, status } of await client.pods(home)) {
      if (spec.restartPolicy !== 'Never' || status.phase !== 'Running') continue;
      const needed = (spec.containers[0].envFrom ?? []).map(({ configMapRef }) => configMap(configMapRef.name));
      if (!(await Promise.all(movedTo(home, needed).map((each) => client.get(each)))).every(Boolean)) continue;
      await client.call('PATCH', `/api/v1/namespaces/${home}/pods/${metadata.name}/status`, {
        status: { phase: 'Succeeded' },
      });
    }
  }

  test('hangs on each kind that sync-hangs finds, and syncs its look-alike', async () => {
    const last = inWave(2, configMap('last'));
    const watch = async ([kind, objectsOf]) => {
      const [bad, good] = [`${kind}-bad`, `${kind}-good`];
      expect(
        [rulesOn(objectsOf(false, bad)), rulesOn(objectsOf(true, good))].map((rules) => rules.includes('sync-hangs')),
      ).toEqual([true, false]);
      await deploy(bad, [...objectsOf(false, bad), last]);
      await deploy(good, [...objectsOf(true, good), last]);
      await until(`${good} to sync`, async () => (await finishJobs(good)) ?? isSynced(good));
      await until(`${bad} to wait`, async () =>
        /waiting for|Retrying/.test((await statusOf(bad)).operationState.message),
      );
      await throughout(15, async () => {
        await finishJobs(bad);
        expect(await client.get(movedTo(bad, last)), bad).toBeUndefined();
      });
    };
    await Promise.all(Object.entries(HANG_CASES).map(watch));
  });

  test('heals again and again on each kind that sync-loop finds, and not on its look-alike', async () => {
    const staysSynced = async (name) => {
      await until(`${name} to sync`, () => isSynced(name));
      const { startedAt } = (await statusOf(name)).operationState;
      return async () =>
        expect([await isSynced(name), (await statusOf(name)).operationState.startedAt], name).toEqual([
          true,
          startedAt,
        ]);
    };
    const edit = async (name, objects) => {
      await until(`${name} to be applied`, async () => (await statusOf(name)).operationState?.phase === 'Succeeded');
      const targetRevision = commit(name, objects);
      await client.patch(application(name), { spec: { source: { targetRevision } } });
      await until(`${name} to be edited`, async () => (await statusOf(name)).sync.revision === targetRevision);
    };
    const watch = async ([kind, objectsOf]) => {
      const [bad, good, ignored] = ['bad', 'good', 'ignored'].map((suffix) => `${kind}-${suffix}`);
      expect(
        [rulesOn(objectsOf(false, bad)), rulesOn(objectsOf(true, good))].map((rules) => rules.includes('sync-loop')),
      ).toEqual([true, false]);
      await deploy(bad, objectsOf(false, bad));
      await deploy(good, objectsOf(true, good));
      await deploy(ignored, objectsOf(false, ignored), { ignoreDifferences: IGNORED });
      if (kind === 'variable')
        await Promise.all([bad, good, ignored].map((name) => edit(name, objectsOf(name === good, name, 'warn'))));
      const checks = await Promise.all([good, ignored].map(staysSynced));
      await until(`${bad} to heal twice`, async () => {
        const status = await statusOf(bad);
        if (status.operationState.operation.sync.autoHealAttemptsCount >= 2) return true;
        throw new Error(
          JSON.stringify([status.sync.status, status.operationState.operation, status.operationState.message]),
        );
      });
      for (const stillSynced of checks) await stillSynced();
    };
    await Promise.all(Object.entries(LOOP_CASES).map(watch));
  });
});
