import type { Api } from './api';
import type { Cpus } from './cpuset';
import { afterError, afterFailure, decide, FRESH, type Verdict } from './decide';
import type { Metrics } from './metrics';
import { type NodeFacts, nodeFactsOf } from './node';
import { type ApiPod, isBehind, NO_PODS, type Pod, podOf, relisted, sentinelOf, withoutPod, withPod } from './pods';
import type { Settings } from './settings';

const NODE_REFRESH_SECONDS = 300;

export interface Surroundings {
  readonly api: Api;
  readonly readCpus: () => Cpus;
  /** Seconds, on a clock that never jumps. */
  readonly now: () => number;
  readonly log: (level: 'info' | 'warning' | 'error', message: string, fields?: object) => void;
  readonly namespace: string;
  readonly podName: string;
}

/** Joins the decision logic to a node and an API server. */
export class Agent {
  readonly metrics: Metrics = {
    leakedCpus: 0,
    nudges: 0,
    cures: 0,
    failures: 0,
    errors: 0,
    sentinelPresent: 0,
    kubeletAffected: 0,
  };
  /** It has what it needs to decide. */
  isReady = false;
  private memory = FRESH;
  private view = NO_PODS;
  private node?: NodeFacts & { readAt: number };
  private resourceVersion?: string;
  private isWatching = false;
  private hasListed = false;
  private lastVerdict?: Verdict['type'];

  constructor(
    private readonly settings: Settings,
    private readonly around: Surroundings,
  ) {}

  /** Follows the node's pods until the watch ends. Only a watch tells a forced deletion from a quick one. */
  async watch(): Promise<void> {
    if (!this.node?.isAffected) return;
    const { api, now } = this.around;
    try {
      this.resourceVersion ??= await this.relist();
      const events = await api.watchPods(this.resourceVersion);
      this.isWatching = true;
      for await (const { type, object } of events) {
        // The history has expired.
        this.resourceVersion = type === 'ERROR' ? undefined : object.metadata.resourceVersion;
        if (type === 'ERROR') break;
        if (type !== 'BOOKMARK') this.view = withPod(this.view, this.podOf(object));
        if (type === 'DELETED') this.view = withoutPod(this.view, object.metadata.uid ?? '', now());
      }
    } catch (error) {
      this.noteError(error);
    } finally {
      this.isWatching = false;
    }
  }

  /** Looks once, and acts if it is time. On any error it does nothing. */
  async tick(): Promise<void> {
    try {
      const node = await this.nodeFacts();
      this.isReady = !node.isAffected || this.isWatching;
      if (!node.isAffected) this.metrics.leakedCpus = 0;
      if (!node.isAffected || !this.isWatching) return;
      const cpus = this.around.readCpus();
      const look = () =>
        decide(
          this.memory,
          { now: this.around.now(), cpus, view: this.view, reservedCpus: node.reservedCpus },
          this.settings,
        );
      let decision = look();
      if (decision.verdict.type === 'nudge') {
        // A watch can stall without a sign, so the last word goes to a fresh list.
        const { pods } = await this.list();
        if (isBehind(this.view, pods)) throw new Error("the watch is behind the node's pods");
        decision = look();
      }
      this.memory = decision.memory;
      this.metrics.leakedCpus = decision.leakedCpus;
      this.metrics.sentinelPresent = Number(sentinelOf(this.view) !== undefined);
      await this.act(decision.verdict);
    } catch (error) {
      this.isReady = false;
      this.noteError(error);
    }
  }

  private async act(verdict: Verdict): Promise<void> {
    const { log, api, now } = this.around;
    const { leakedCpus } = this.metrics;
    const isRepeat = verdict.type === this.lastVerdict;
    this.lastVerdict = verdict.type;
    switch (verdict.type) {
      case 'held':
        if (!isRepeat)
          log('info', 'a force-deleted pod may still be running, so its CPUs are left alone', {
            leakedCpus,
            seconds: Math.ceil(verdict.until - now()),
          });
        return;
      case 'would-nudge':
        return log('warning', 'dry run: would recreate the sentinel', { leakedCpus });
      case 'learned':
        return log('info', 'CPUs that were never shared stayed away after a sweep, so they count as reserved', {
          reservedCpus: verdict.reservedCpus,
        });
      case 'cured':
        this.metrics.cures++;
        return log('info', 'cured');
      case 'failed':
        this.metrics.failures++;
        return log('error', 'cure failed', { reason: verdict.reason, leakedCpus, failures: this.memory.failures });
      case 'nudge':
        try {
          await api.deletePod(verdict.sentinel.name, verdict.sentinel.uid);
        } catch (error) {
          this.memory = afterFailure(this.memory, now());
          return this.act({ type: 'failed', reason: (error as Error).message });
        }
        this.metrics.nudges++;
        return log('info', 'nudged: the sentinel is being recreated', { leakedCpus, sentinel: verdict.sentinel.name });
    }
  }

  private async nodeFacts(): Promise<NodeFacts> {
    const { api, now, log } = this.around;
    if (this.node && now() - this.node.readAt < NODE_REFRESH_SECONDS) return this.node;
    const facts = nodeFactsOf(await api.node());
    if (!this.node || facts.kubeletVersion !== this.node.kubeletVersion)
      log('info', facts.isAffected ? 'watching' : 'idle: this kubelet does not leak', facts);
    this.node = { ...facts, readAt: now() };
    this.metrics.kubeletAffected = Number(facts.isAffected);
    return facts;
  }

  private async list(): Promise<{ pods: Pod[]; resourceVersion: string; hasRestarted: boolean }> {
    const { api, namespace, podName } = this.around;
    const pods: Pod[] = [];
    let hasRestarted = false;
    const resourceVersion = await api.listPods((pod) => {
      pods.push(this.podOf(pod));
      const isOwn = pod.metadata.namespace === namespace && pod.metadata.name === podName;
      // The status lags, so at the first restart it may still show the container that ended.
      hasRestarted ||=
        isOwn &&
        Boolean(pod.status?.containerStatuses?.some(({ restartCount, state }) => restartCount || state?.terminated));
    });
    return { pods, resourceVersion, hasRestarted };
  }

  private async relist(): Promise<string> {
    const { pods, resourceVersion, hasRestarted } = await this.list();
    // The admission of a new agent pod swept the node, so nothing from before it can have leaked.
    this.view = relisted(
      this.view,
      pods,
      this.around.now(),
      this.settings.unseenGraceSeconds,
      this.hasListed || hasRestarted,
    );
    this.hasListed = true;
    return resourceVersion;
  }

  private podOf(pod: ApiPod): Pod {
    return podOf(pod, { name: this.settings.name, namespace: this.around.namespace });
  }

  private noteError(error: unknown): void {
    this.memory = afterError(this.memory);
    this.metrics.errors++;
    this.around.log('warning', 'doing nothing until this passes', { error: (error as Error).message });
  }
}
