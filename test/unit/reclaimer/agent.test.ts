import { EventEmitter, on } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Agent } from '../../../src/reclaimer/agent';
import { parseCpuList, readCpus } from '../../../src/reclaimer/cpuset';
import { metricsText } from '../../../src/reclaimer/metrics';
import { podOf } from '../../../src/reclaimer/pods';
import { DEFAULT_SETTINGS } from '../../../src/reclaimer/settings';
import { times } from '../../support/objects';
import { testProject } from '../../support/project';

const fixed = (cpu) => ({ resources: { limits: { cpu, memory: '1Gi' } } });
const RECONCILE_SECONDS = 10;

/** A kubelet with the leak, its API server and a clock, around the real agent. */
class SimulatedNode {
  now = 0;
  nudges = [];
  logs = [];
  /** Set when a nudge freed CPUs under a process that was still running. */
  harmed = false;
  isDown = false;
  sweeps = true;
  recreatesSentinel = true;
  private readonly pods = new Map();
  private readonly assigned = new Map();
  private readonly runningUntil = new Map();
  private readonly events = new EventEmitter();
  private lastAdmitted;
  private ids = 0;

  constructor({ cpus = 16, reserved = 0, isPartitioned = false, kubeletVersion = 'v1.31.4', ...settings } = {}) {
    this.online = new Set(times(cpus, (cpu) => cpu));
    this.reserved = reserved;
    const capacity = { cpu: `${cpus}`, ...(isPartitioned && { 'management.workload.openshift.io/cores': '1' }) };
    const answer = (value) => (this.isDown ? Promise.reject(new Error('down')) : Promise.resolve(value));
    const api = {
      node: () =>
        answer({ status: { capacity, allocatable: { cpu: `${cpus - reserved}` }, nodeInfo: { kubeletVersion } } }),
      listPods: async (onPod) => (await answer([...this.pods.values()])).forEach(onPod) ?? '1',
      watchPods: () => answer(this.stream(on(this.events, 'event'))),
      deletePod: async (_, uid) => this.nudge(await answer(uid)),
    };
    const read = () => ({ online: this.online, shared: this.shared });
    const log = (_, message) => this.logs.push(message);
    this.agent = new Agent(
      { name: 'r', ...DEFAULT_SETTINGS, ...settings },
      { api, readCpus: read, now: () => this.now, log, namespace: 'r', podName: 'agent' },
    );
    this.startSentinel();
    this.reconcile();
  }

  static async started(options = undefined) {
    const simulated = new SimulatedNode(options);
    await simulated.agent.tick();
    void simulated.agent.watch();
    await simulated.wait(2);
    return simulated;
  }

  get leaked() {
    return [...this.assigned].reduce((total, [uid, cpus]) => total + (this.isActive(uid) ? 0 : cpus.length), 0);
  }

  /** `init` CPUs are reused by the main container, as far as it needs them. */
  start({ cpus = '100m', init = 0, grace = 30, holds = Math.max(Number(cpus) || 0, init), labels = {} } = {}) {
    const uid = `pod-${this.ids++}`;
    const spec = {
      terminationGracePeriodSeconds: grace,
      containers: [fixed(cpus)],
      initContainers: init ? [fixed(init)] : [],
    };
    this.lastAdmitted = uid;
    if (this.sweeps) this.sweep();
    const taken = new Set([...this.assigned.values()].flat());
    this.assigned.set(
      uid,
      [...this.online].filter((cpu) => cpu >= Math.max(1, this.reserved) && !taken.has(cpu)).slice(0, holds),
    );
    this.emit('ADDED', {
      metadata: { uid, name: uid, namespace: 'r', labels },
      spec,
      status: { phase: 'Running', startTime: 'now', containerStatuses: [{ state: { running: {} } }] },
    });
    return uid;
  }

  end(uid, how) {
    const pod = this.pods.get(uid);
    if (how === 'forced') this.runningUntil.set(uid, this.now + pod.spec.terminationGracePeriodSeconds);
    else
      this.emit('MODIFIED', {
        ...pod,
        status: { ...pod.status, phase: 'Succeeded', containerStatuses: [{ state: { terminated: {} } }] },
      });
    if (how !== 'succeeded') this.emit('DELETED', this.pods.get(uid));
  }

  async wait(seconds) {
    for (const end = this.now + seconds; this.now < end; ) {
      this.now += 2;
      if (this.now % RECONCILE_SECONDS === 0) this.reconcile();
      await setImmediate();
      await this.agent.tick();
    }
  }

  /** The watch's history expires, and `meanwhile` happens unseen. */
  async loseWatch(meanwhile) {
    this.events.emit('event', { type: 'ERROR', object: { metadata: {} } });
    await setImmediate();
    meanwhile();
    void this.agent.watch();
  }

  private async *stream(events) {
    for await (const [event] of events) yield event;
  }

  private emit(type, object) {
    if (type === 'DELETED') this.pods.delete(object.metadata.uid);
    else this.pods.set(object.metadata.uid, object);
    this.events.emit('event', { type, object });
  }

  private isActive(uid) {
    return this.pods.get(uid)?.status.phase === 'Running';
  }

  private sweep() {
    for (const uid of this.assigned.keys())
      if (!this.isActive(uid) && uid !== this.lastAdmitted) this.assigned.delete(uid);
  }

  private reconcile() {
    if (this.sweeps) this.sweep();
    const taken = new Set([...this.assigned.values()].flat());
    this.shared = new Set([...this.online].filter((cpu) => cpu >= this.reserved && !taken.has(cpu)));
  }

  private startSentinel() {
    this.start({ labels: { 'app.kubernetes.io/name': 'r', 'app.kubernetes.io/component': 'sentinel' } });
  }

  private nudge(uid) {
    this.nudges.push(this.now);
    this.harmed ||=
      this.assigned.get(this.lastAdmitted)?.length > 0 && this.runningUntil.get(this.lastAdmitted) > this.now;
    this.end(uid, 'deleted');
    if (this.recreatesSentinel) this.startSentinel();
  }
}

async function afterLeak(options, how = 'deleted', pod = { cpus: 4 }) {
  const simulated = await SimulatedNode.started(options);
  const uid = simulated.start(pod);
  await simulated.wait(100);
  expect(simulated.nudges).toEqual([]);
  simulated.end(uid, how);
  return simulated;
}

describe('the agent', () => {
  test.each([
    ['a deleted pod', {}, 'deleted'],
    ['a pod that succeeded', {}, 'succeeded'],
    ['a node of 256 CPUs', { cpus: 256 }, 'deleted'],
    ['a partitioned node', { reserved: 4, isPartitioned: true }, 'deleted'],
  ])('cures %s within a minute, with one nudge', async (_, options, how) => {
    const simulated = await afterLeak(options, how);
    await simulated.wait(20);
    expect(metricsText(simulated.agent.metrics)).toContain('cpu_reclaimer_leaked_cpus 4\n');
    await simulated.wait(40);
    expect(simulated.agent.metrics).toMatchObject({ leakedCpus: 0, nudges: 1, cures: 1, failures: 0 });
    await simulated.wait(2000);
    expect([simulated.leaked, simulated.nudges.length]).toEqual([0, 1]);
  });

  test('finds a leak that a large init container masks', async () => {
    const simulated = await SimulatedNode.started();
    simulated.start({ cpus: 2, init: 8, holds: 8 });
    await simulated.wait(700);
    const uid = simulated.start({ cpus: 1 });
    await simulated.wait(20);
    expect(simulated.nudges).toEqual([]);
    simulated.end(uid, 'deleted');
    await simulated.wait(60);
    expect([simulated.leaked, simulated.nudges.length]).toEqual([0, 1]);
  });

  test('learns reserved CPUs that the Node does not announce', async () => {
    const simulated = await SimulatedNode.started({ reserved: 2 });
    await simulated.wait(3000);
    expect(simulated.agent.metrics).toMatchObject({ leakedCpus: 0, nudges: 1, failures: 0 });
  });

  test.each([
    ['saw', (_, act) => act(), 300],
    ['missed', (simulated, act) => simulated.loseWatch(act), 600],
  ])('waits out a force-deleted pod that it %s', async (_, during, seconds) => {
    const simulated = await SimulatedNode.started();
    await during(simulated, () => simulated.end(simulated.start({ cpus: 4, grace: 300 }), 'forced'));
    await simulated.wait(seconds - 4);
    expect(simulated.nudges).toEqual([]);
    await simulated.wait(30);
    expect([simulated.leaked, simulated.harmed]).toEqual([0, false]);
  });

  test('does nothing while the API fails, and cures afterwards', async () => {
    const simulated = await afterLeak();
    simulated.isDown = true;
    await simulated.wait(400);
    expect([simulated.nudges, simulated.agent.isReady]).toEqual([[], false]);
    simulated.isDown = false;
    await simulated.wait(60);
    expect(simulated.leaked).toBe(0);
  });

  test.each(['sweeps', 'recreatesSentinel'])('says so, and backs off, when %s is off', async (fault) => {
    const simulated = await afterLeak();
    simulated[fault] = false;
    await simulated.wait(3600);
    expect(simulated.logs).toContain('cure failed');
    expect(simulated.agent.metrics).toMatchObject({ leakedCpus: 4, cures: 0, failures: 7 });
  });

  test.each([
    [{ dryRun: true }, 'dry run: would recreate the sentinel'],
    [{ kubeletVersion: 'v1.32.0' }, 'idle: this kubelet does not leak'],
  ])('with %o it never nudges', async (options, message) => {
    const simulated = await afterLeak(options);
    await simulated.wait(300);
    expect([simulated.nudges, simulated.logs.filter((each) => each === message)]).toEqual([[], [message]]);
  });

  test('for any history, it harms no running pod, leaves no leak, and nudges at most once for each pod that ends', async () => {
    const step = fc.record({
      cpus: fc.constantFrom('500m', 1, 2, 8),
      init: fc.constantFrom(0, 0, 4, 12),
      grace: fc.constantFrom(0, 30, 200),
      ends: fc.constantFrom(undefined, 'deleted', 'succeeded', 'forced'),
      lives: fc.constantFrom(0, 4, 50),
      pause: fc.constantFrom(0, 20, 120),
    });
    const property = fc.asyncProperty(
      fc.constantFrom(128, 192, 256),
      fc.constantFrom(0, 2, 8),
      fc.array(step, { maxLength: 8 }),
      async (cpus, reserved, steps) => {
        const simulated = await SimulatedNode.started({ cpus, reserved, isPartitioned: reserved > 0 });
        for (const { ends, lives, pause, ...pod } of steps) {
          const uid = simulated.start(pod);
          await simulated.wait(lives);
          if (ends) simulated.end(uid, ends);
          await simulated.wait(pause);
        }
        await simulated.wait(280);
        expect([simulated.harmed, simulated.leaked, simulated.agent.metrics.failures]).toEqual([false, 0, 0]);
        expect(simulated.nudges.length).toBeLessThanOrEqual(steps.filter(({ ends }) => ends).length);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

test.each([
  ['ended', 'Succeeded', 'terminated', 'terminated', true],
  ['exited, on a kubelet before 1.27', 'Running', 'terminated', 'terminated', true],
  ['still in its init container', 'Pending', 'running', 'waiting', false],
  ['about to start', 'Pending', 'terminated', 'waiting', false],
  ['marked Failed by the control plane', 'Failed', 'terminated', 'running', false],
])('whether a deleted pod has stopped: %s', (_, phase, init, main, hasStopped) => {
  const status = {
    phase,
    initContainerStatuses: [{ state: { [init]: {} } }],
    containerStatuses: [{ state: { [main]: {} } }],
  };
  expect(
    podOf({ metadata: { deletionTimestamp: 'now' }, spec: { containers: [fixed(2)] }, status }, {}).hasStopped,
  ).toBe(hasStopped);
});

describe('reading the cpuset', () => {
  test('a CPU list gives back its CPUs', () => {
    const property = fc.property(fc.uniqueArray(fc.nat(511), { minLength: 1 }), (cpus) => {
      const runs = cpus
        .filter((cpu) => !cpus.includes(cpu - 1))
        .map((start) => [start, times(512, (offset) => start + offset).find((cpu) => !cpus.includes(cpu + 1))]);
      expect(parseCpuList(`${runs.map(([start, end]) => (start === end ? start : `${start}-${end}`))}\n`)).toEqual(
        new Set(cpus),
      );
    });
    fc.assert(property, { seed: 1 });
    for (const text of ['', '\n', '1-', 'a']) expect(() => parseCpuList(text)).toThrow('not a CPU list');
  });

  test.each([
    ['cgroup v2', '0::/', 'sys/fs/cgroup/cpuset.cpus.effective'],
    ['cgroup v2 with no namespace', '0::/kubepods/pod1', 'sys/fs/cgroup/kubepods/pod1/cpuset.cpus.effective'],
    ['cgroup v1', '3:cpuset:/kubepods/pod1', 'sys/fs/cgroup/cpuset/cpuset.cpus'],
    ['no cgroup mount', '0::/', 'proc/self/status'],
  ])('under %s', (_, membership, file) => {
    const host = testProject()
      .write('proc/self/cgroup', `${membership}\n`)
      .write('sys/devices/system/cpu/online', '0-95\n');
    host.write(file, `${file.endsWith('status') ? 'Name:\tnode\nCpus_allowed_list:\t' : ''}0-1,48-49\n`);
    expect(readCpus(host.root)).toEqual({ online: parseCpuList('0-95'), shared: new Set([0, 1, 48, 49]) });
  });
});
