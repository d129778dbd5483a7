import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { object, ofKind, requiring, times, workload } from '../support/objects';
import { startControlPlane } from './control-plane';
import { installCrds } from './crds';
import { Processes } from './processes';
import { isBeingBound, provisionVolumes } from './provisioner';
import { until } from './until';

const isUnschedulable = (pod) => pod.status.conditions?.some(({ reason }) => reason === 'Unschedulable');
const uids = (pods) =>
  pods
    .map(({ metadata }) => metadata.uid)
    .sort()
    .join();
const asPod = (pod) => ({ ...pod, apiVersion: 'v1', kind: 'Pod' });

/** A real control plane whose nodes have no kubelet. */
export class Cluster {
  readonly processes = new Processes();
  client;
  private standIn;
  private isRunning = true;

  static async start() {
    const cluster = new Cluster();
    cluster.client = await startControlPlane(cluster.processes);
    await installCrds(cluster.client);
    cluster.standIn = cluster.standInForKubelets();
    return cluster;
  }

  async stop() {
    this.isRunning = false;
    await this.standIn;
    await this.processes.stop();
  }

  /** Creates the Nodes and PriorityClasses of an inventory. */
  async addInventory(objects) {
    const ready = (node) => ({
      ...node,
      status: { ...node.status, capacity: node.status.allocatable, conditions: [{ type: 'Ready', status: 'True' }] },
    });
    const created = objects.filter(({ kind }) => kind === 'Node' || kind === 'PriorityClass');
    await Promise.all(created.map((each) => this.client.create(each.kind === 'Node' ? ready(each) : each)));
    await this.nodesAreSeen(ofKind(objects, 'Node'));
  }

  async addNamespace(name) {
    await this.client.create(object('v1', 'Namespace', name, {}, {}));
    await until(`namespace ${name}`, () =>
      this.client.get(object('v1', 'ServiceAccount', 'default', {}, { namespace: name })),
    );
  }

  /**
   * Waits until nothing more can happen in a namespace, and gives its pods. A pending pod's verdict may be
   * out of date, so it is replaced, until fresh ones are refused twice while the bound pods stay the same.
   */
  async settled(namespace) {
    let earlier;
    let refusals = 0;
    return until(`${namespace} to settle`, async () => {
      const pods = await this.client.pods(namespace);
      const [bound, pending] = [pods.filter(({ spec }) => spec.nodeName), pods.filter(({ spec }) => !spec.nodeName)];
      const isQuiet =
        bound.every(({ status, metadata }) => status.phase === 'Running' && !metadata.deletionTimestamp) &&
        pending.every(isUnschedulable);
      if (!isQuiet || !(await this.controllersAreDone(namespace, pods))) return undefined;
      if (pending.length > 0 && !(await this.claimsAreBound(namespace))) return undefined;
      refusals = earlier === uids(bound) ? refusals + 1 : 0;
      if (pending.length === 0 || refusals === 2) return pods;
      // Only as listed: deleting one that has just been bound would hold its node against its successor.
      const replace = (pod) =>
        this.client.delete(asPod(pod), { preconditions: { resourceVersion: pod.metadata.resourceVersion } });
      const replies = await Promise.all(pending.map(replace));
      earlier = replies.every(({ status }) => status === 200) ? uids(bound) : undefined;
      return undefined;
    });
  }

  /** The sorted nodes of a workload's pods, with null for a pending one. */
  async nodesOf({ metadata, spec }) {
    await this.settled(metadata.namespace);
    const pods = await this.client.pods(metadata.namespace, spec.selector.matchLabels);
    return pods.map((pod) => pod.spec.nodeName ?? null).sort();
  }

  /** Changes the pod template, and tells how the rollout ends. */
  async roll(deployment) {
    const revision = String(performance.now());
    await this.client.patch(deployment, { spec: { template: { metadata: { annotations: { revision } } } } });
    await this.settled(deployment.metadata.namespace);
    const pods = await this.client.pods(deployment.metadata.namespace, deployment.spec.selector.matchLabels);
    return pods.every(({ metadata, spec }) => metadata.annotations?.revision === revision && spec.nodeName)
      ? 'completes'
      : 'deadlocks';
  }

  /** A DaemonSet's pod on each node shows that both its controller and the scheduler know them all. */
  private async nodesAreSeen(nodes) {
    const app = `canary-${randomUUID()}`;
    const nodeSelectorTerms = nodes.map(({ metadata }) => ({
      matchFields: [{ key: 'metadata.name', operator: 'In', values: [metadata.name] }],
    }));
    const canary = workload(
      'DaemonSet',
      app,
      { tolerations: [{ operator: 'Exists' }], ...requiring({ nodeSelectorTerms }) },
      {},
      { namespace: 'default' },
    );
    await this.client.create(canary);
    await until(
      'the nodes to be seen',
      async () =>
        (await this.client.pods('default', { app })).filter(({ spec }) => spec.nodeName).length === nodes.length,
    );
    await this.client.delete(canary);
  }

  private async claimsAreBound(namespace) {
    const claims = await this.client.list('v1', 'PersistentVolumeClaim', namespace);
    const classes = claims.length > 0 ? await this.client.list('storage.k8s.io/v1', 'StorageClass') : [];
    return !claims.some((each) => isBeingBound(each, classes));
  }

  private async controllersAreDone(namespace, pods) {
    const kinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'];
    const [deployments, statefulSets, daemonSets, replicaSets] = await Promise.all(
      kinds.map((kind) => this.client.list('apps/v1', kind, namespace)),
    );
    const ownedBy = ({ metadata }, among) =>
      among.filter((each) => each.metadata.ownerReferences?.[0].uid === metadata.uid);
    // An ordered StatefulSet makes no pod beyond the first that does not run.
    const waitsInOrder = (owner) => {
      const podAt = (ordinal) => pods.find(({ metadata }) => metadata.name === `${owner.metadata.name}-${ordinal}`);
      const first = times(owner.spec.replicas, podAt).findIndex((pod) => !pod?.spec.nodeName);
      return owner.spec.podManagementPolicy === 'OrderedReady' && podAt(first) !== undefined;
    };
    const countsMatch = (owner) =>
      ownedBy(owner, pods).length === (owner.spec.replicas ?? owner.status.desiredNumberScheduled) ||
      waitsInOrder(owner);
    const hasNoStepLeft = (deployment) => {
      const { spec, status, metadata } = deployment;
      const sets = ownedBy(deployment, replicaSets);
      const revisionOf = ({ annotations }) => annotations?.['deployment.kubernetes.io/revision'];
      const newest = sets.find(
        (set) =>
          revisionOf(set.metadata) === revisionOf(metadata) &&
          set.spec.template.metadata.annotations?.revision === spec.template.metadata.annotations?.revision,
      );
      const total = sets.reduce((sum, set) => sum + set.spec.replicas, 0);
      const own = sets.flatMap((set) => ownedBy(set, pods));
      const available = own.filter((pod) => pod.spec.nodeName).length;
      if (!newest || (status.availableReplicas ?? 0) !== available) return false;
      if (total === newest.spec.replicas) return total === spec.replicas;
      const count = (value, round) =>
        typeof value === 'string' ? round((Number.parseInt(value, 10) * spec.replicas) / 100) : value;
      const { maxSurge, maxUnavailable } = spec.strategy.rollingUpdate ?? {};
      const isScaledUp = newest.spec.replicas === spec.replicas || total >= spec.replicas + count(maxSurge, Math.ceil);
      return isScaledUp && available <= spec.replicas - count(maxUnavailable, Math.floor);
    };
    const owners = [...statefulSets, ...daemonSets, ...replicaSets];
    return (
      [...deployments, ...owners].every(({ metadata, status }) => status.observedGeneration === metadata.generation) &&
      owners.every(countsMatch) &&
      deployments.every(hasNoStepLeft)
    );
  }

  /** Reports bound pods as ready, finishes deleted ones, and makes volumes. No container runs. */
  private async standInForKubelets() {
    for (; this.isRunning; await sleep(250)) {
      const pods = await this.client.list('v1', 'Pod', undefined, 'resourceVersion=0&fieldSelector=spec.nodeName!%3D');
      const tend = async (pod) => {
        const { metadata, spec, status } = pod;
        if (metadata.deletionTimestamp)
          return this.client.delete(asPod(pod), { gracePeriodSeconds: 0, preconditions: { uid: metadata.uid } });
        if (status.phase !== 'Pending') return undefined;
        const types = ['Ready', ...(spec.readinessGates ?? []).map(({ conditionType }) => conditionType)];
        const conditions = types.map((type) => ({
          type,
          status: 'True',
          lastTransitionTime: new Date().toISOString(),
        }));
        return this.client.send('PATCH', `${await this.client.pathOf(asPod(pod))}/status`, {
          metadata: { uid: metadata.uid },
          status: { phase: 'Running', conditions },
        });
      };
      await Promise.all([...pods.map(tend), provisionVolumes(this.client)]);
    }
  }
}
