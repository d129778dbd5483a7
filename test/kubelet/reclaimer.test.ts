import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { NODE_NAME, startControlPlane } from '../harness/control-plane';
import { Processes } from '../harness/processes';
import { BUSYBOX_IMAGE, startRealNode } from '../harness/real-node';
import { throughout, until } from '../harness/until';
import { object, ofKind, podOf, roles } from '../support/objects';
import { parseYaml, TestProject } from '../support/project';

const VERSION = process.env.KUBELET_VERSION;
const LEAKS = VERSION.startsWith('1.31');
const NAMESPACE = 'cpu-reclaimer';
/** The agent's hold-off, and one of the kubelet's reconcile periods. */
const PATIENCE_SECONDS = 42;

const processes = new Processes();
let client;
let manifests;
let wholeCpuset;

const pod = (name, container, spec = {}) =>
  object(
    'v1',
    'Pod',
    name,
    { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: BUSYBOX_IMAGE, ...container }], ...spec } },
    { namespace: 'default' },
  );
const guaranteed = (name, script = undefined, spec = {}) =>
  pod(name, { command: script && ['sh', '-c', script], resources: { limits: { cpu: '1', memory: '32Mi' } } }, spec);

const component = async (name) =>
  (await client.pods(NAMESPACE, { 'app.kubernetes.io/component': name })).find(
    ({ metadata }) => !metadata.deletionTimestamp,
  );
const reaches = (target, phase) =>
  until(`${target.metadata.name} to be ${phase}`, async () => (await client.get(target)).status.phase === phase);
const agentLog = async () =>
  (await client.call('GET', `/api/v1/namespaces/${NAMESPACE}/pods/${(await component('agent')).metadata.name}/log`))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

async function metric(name) {
  const text = await (await fetch(`http://${(await component('agent')).status.podIP}:9715/metrics`)).text();
  return Number(new RegExp(`^cpu_reclaimer_${name} (.*)$`, 'm').exec(text)[1]);
}

/** A field of the status of the process whose command line holds `marker`. Undefined if there is none. */
function processStatus(marker, field) {
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      if (readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(marker))
        return new RegExp(`^${field}:\\s*(.*)$`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
    } catch {
      // It ended meanwhile.
    }
  }
  return undefined;
}

const witnessCpuset = () => processStatus('the-witness', 'Cpus_allowed_list');
const isShrunk = () => witnessCpuset() !== undefined && witnessCpuset() !== wholeCpuset;

async function takeCpu(target) {
  await client.create(target);
  await until('the shared pool to shrink', isShrunk, 60);
}

async function expectCure(what) {
  const startedAt = performance.now();
  const [nudges, cures] = [await metric('nudges_total'), await metric('cures_total')];
  await until('the shared pool to be whole', () => witnessCpuset() === wholeCpuset, 60);
  console.log(`Cured ${((performance.now() - startedAt) / 1000).toFixed(0)} s after ${what}`);
  await until('the agent to verify it', async () => (await metric('cures_total')) === cures + 1);
  expect(await metric('nudges_total')).toBe(nudges + 1);
  expect(await metric('failures_total')).toBe(0);
}

async function expectNoNudge(seconds, assert = () => {}) {
  const { uid } = (await component('sentinel')).metadata;
  await throughout(seconds, async () => {
    expect((await component('sentinel'))?.metadata.uid).toBe(uid);
    assert();
  });
}

async function deployAgent() {
  await client.kubectl(['apply', '-f', '-'], manifests);
  const isReady = async (name) =>
    (await component(name)).status.conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
  await until('the agent and the sentinel', async () => (await isReady('agent')) && isReady('sentinel'));
}

beforeAll(async () => {
  // The production example as plain Kubernetes: only OpenShift gives a pod a user id by itself.
  const project = new TestProject().write(
    'environments/index.ts',
    `import { CpuReclaimer, defineFleet, rolePool } from 'cdk8s-fleet';
    export default defineFleet({ repoUrl: 'file:///repo', environments: [{
      name: 'node',
      cluster: { platform: 'kubernetes', kubernetesVersion: '${VERSION}', server: 'https://node.invalid', pools: ['worker', 'worker-cnf'].map((name) => rolePool(name)) },
      components: { reclaimer: (chart, cluster) => new CpuReclaimer(chart, 'reclaimer', { cluster, pools: ['worker-cnf'], olderKubeletsRemain: true }) },
    }] });`,
  );
  await project.synth();
  manifests = project.read('dist/node/reclaimer/manifests.yaml');
  const [agentImage, sentinelImage] = ofKind(parseYaml(manifests), 'DaemonSet').map(
    (each) => podOf(each).containers[0].image,
  );

  client = await startControlPlane(processes, { hasKubelet: true });
  await startRealNode(processes, client, { agentImage, sentinelImage });
  await client.call('PATCH', `/api/v1/nodes/${NODE_NAME}`, { metadata: { labels: roles('worker', 'worker-cnf') } });

  await client.create(
    pod('witness', {
      command: ['sh', '-c', 'while :; do sleep 3600; done', 'the-witness'],
      resources: { requests: { memory: '8Mi' } },
    }),
  );
  wholeCpuset = await until('the witness', witnessCpuset);
});

afterAll(() => processes.stop());

function leakingKubelet() {
  test('without the agent, the shared pool stays shrunk after a Guaranteed pod is deleted', async () => {
    const target = guaranteed('unattended');
    await takeCpu(target);
    await client.delete(target);
    await until('the pod to go', async () => !(await client.get(target)));
    await throughout(25, () => expect(isShrunk()).toBe(true));
  });

  test('the rendered manifests run under the restricted level', async () => {
    await deployAgent();
    await until('their admission to free that CPU', () => witnessCpuset() === wholeCpuset);
    expect(
      (await client.call('GET', `/api/v1/namespaces/${NAMESPACE}`)).metadata.labels[
        'pod-security.kubernetes.io/enforce'
      ],
    ).toBe('restricted');
    expect(processStatus('/opt/cpu-reclaimer/', 'Uid')).toMatch(/^65534/);
  });

  test('it leaves a live Guaranteed pod alone, and cures within 60 s of its deletion', async () => {
    // A graceful deletion must not cost the whole grace period.
    const target = guaranteed('deleted', undefined, { terminationGracePeriodSeconds: 600 });
    await takeCpu(target);
    await expectNoNudge(PATIENCE_SECONDS);
    await client.delete(target);
    await expectCure('a deletion');
  });

  test('it cures within 60 s of a pod that succeeded', async () => {
    const target = guaranteed('finished', 'sleep 15');
    await takeCpu(target);
    await reaches(target, 'Succeeded');
    await expectCure('a pod succeeded');
  });

  test("it waits out a force-deleted pod's grace period", async () => {
    const grace = 55;
    const target = guaranteed('forced', 'trap "" TERM; while :; do sleep 1; done # the-stubborn', {
      terminationGracePeriodSeconds: grace,
    });
    await takeCpu(target);
    // Forced outright, this kubelet kills it within seconds. Forced while it terminates, it runs on for its whole grace period.
    await client.delete(target);
    await until(
      'the kubelet to start stopping it',
      async () =>
        (await client.list('v1', 'Event', 'default', 'fieldSelector=reason=Killing,involvedObject.name=forced')).length,
    );
    await client.delete(target, { gracePeriodSeconds: 0 });
    expect(await client.get(target)).toBeUndefined();
    await expectNoNudge(grace - 5, () => {
      expect(processStatus('the-stubborn', 'Pid')).toBeDefined();
      expect(isShrunk()).toBe(true);
    });
    await expectNoNudge(5);
    await expectCure("a force-deleted pod's grace period");
  });

  test('the policy lets it delete its own sentinel and no other pod', async () => {
    const [agent, sentinel] = [await component('agent'), await component('sentinel')];
    const tokenFor = async (spec) =>
      (await client.call('POST', `/api/v1/namespaces/${NAMESPACE}/serviceaccounts/cpu-reclaimer/token`, { spec }))
        .status.token;
    const token = await tokenFor({ boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name: agent.metadata.name } });
    const elsewhere = await client.create({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: {
        name: 'elsewhere',
        namespace: NAMESPACE,
        labels: sentinel.metadata.labels,
        ownerReferences: [
          { apiVersion: 'v1', kind: 'Pod', name: agent.metadata.name, uid: agent.metadata.uid, controller: true },
        ],
      },
      spec: { ...sentinel.spec, nodeName: 'another-node' },
    });
    const tryDelete = async ({ metadata }, as = token) => {
      const { status, body } = await client.send(
        'DELETE',
        `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`,
        { dryRun: ['All'] },
        as,
      );
      return status === 200 ? 'allowed' : body.message;
    };
    expect(await tryDelete(sentinel)).toBe('allowed');
    expect(await tryDelete(agent)).toContain('only the sentinel on its own node');
    expect(await tryDelete(elsewhere)).toContain('only the sentinel on its own node');
    expect(await tryDelete(sentinel, await tokenFor({}))).toContain('only the sentinel on its own node');
    expect(await tryDelete(pod('witness'))).toContain('cannot delete');
  });

  test('it stays under 60 MB, logs JSON, and exits promptly', async () => {
    const peakMegabytes = (Number.parseInt(processStatus('/opt/cpu-reclaimer/', 'VmHWM'), 10) * 1024) / 1e6;
    console.log(`Peak resident memory: ${peakMegabytes.toFixed(1)} MB`);
    expect(peakMegabytes).toBeLessThan(60);
    expect((await agentLog()).filter(({ message }) => message === 'cured')).toHaveLength(3);
    const pid = processStatus('/opt/cpu-reclaimer/', 'Pid');
    await client.delete({ apiVersion: 'v1', kind: 'Pod', ...(await component('agent')) }, { gracePeriodSeconds: 120 });
    await until('the agent to exit', () => processStatus('/opt/cpu-reclaimer/', 'Pid') !== pid, 10);
  });
}

function fixedKubelet() {
  test('the CPUs return by themselves, and the agent never nudges', async () => {
    await deployAgent();
    const target = guaranteed('deleted');
    await takeCpu(target);
    await client.delete(target);
    await expectNoNudge(PATIENCE_SECONDS);
    expect(witnessCpuset()).toBe(wholeCpuset);
    expect([await metric('nudges_total'), await metric('kubelet_affected')]).toEqual([0, 0]);
    expect((await agentLog()).map(({ message }) => message)).toContain('idle: this kubelet does not leak');
  });
}

describe(`kubelet ${VERSION}`, LEAKS ? leakingKubelet : fixedKubelet);
