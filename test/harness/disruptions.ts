/** Does to a real cluster what a failure and a drain do. It sets the taints that the node controller would. */
import { randomUUID } from 'node:crypto';
import { HOSTNAME, object, POD } from '../support/objects';
import { until } from './until';

const nodeNamed = (name) => object('v1', 'Node', name, {}, {});
const asPod = (pod) => ({ ...pod, apiVersion: 'v1', kind: 'Pod' });
const UNREACHABLE = ['NoSchedule', 'NoExecute'].map((effect) => ({ key: 'node.kubernetes.io/unreachable', effect }));
const CORDONED = { unschedulable: true, taints: [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }] };

/** Changes a node, and waits until a pod shows that the scheduler knows. */
async function setNode({ client }, name, spec) {
  await client.patch(nodeNamed(name), { spec });
  await until(`the scheduler to see ${name}`, async () => {
    const probe = object(
      'v1',
      'Pod',
      randomUUID(),
      { spec: { ...POD, nodeSelector: { [HOSTNAME]: name } } },
      { namespace: 'default' },
    );
    await client.create(probe);
    const seen = await until('a verdict', async () => {
      const pod = await client.get(probe);
      return (pod.spec.nodeName || pod.status.conditions) && pod;
    });
    await client.delete(probe, { gracePeriodSeconds: 0 });
    return Boolean(seen.spec.nodeName) === !spec.taints;
  });
}

/** Gives the pods that are left at the moment of the loss, and those that have a node in the end. */
export async function lose(cluster, namespace, names) {
  const all = await cluster.client.pods(namespace);
  const before = all.filter(({ spec }) => spec.nodeName);
  const isLost = ({ spec }) => names.includes(spec.nodeName);
  await Promise.all(names.map((name) => setNode(cluster, name, { taints: UNREACHABLE })));
  // A DaemonSet's pending pod may be meant for a lost node. Any other is made again.
  const removed = all.filter((pod) => isLost(pod) || !pod.spec.nodeName);
  await Promise.all(removed.map((pod) => cluster.client.delete(asPod(pod), { gracePeriodSeconds: 0 })));
  const after = await cluster.settled(namespace);
  return {
    keeps: before.filter((pod) => !isLost(pod)),
    recovers: after.filter((pod) => pod.spec.nodeName && !isLost(pod)),
  };
}

/** An eviction is judged by a budget's status, which lags behind the pods. */
async function budgetsCatchUp({ client }, namespace, pods) {
  await until(`the budgets of ${namespace}`, async () => {
    const budgets = await client.list('policy/v1', 'PodDisruptionBudget', namespace);
    for (const { metadata } of budgets.filter(({ status }) => status.disruptedPods)) {
      // A StatefulSet's new pod has the old one's name, and can count as evicted for two minutes.
      const path = `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets/${metadata.name}/status`;
      await client.send('PATCH', path, { status: { disruptedPods: null } });
    }
    return budgets.every(({ metadata, status }) => {
      const running = pods.filter((pod) => pod.metadata.labels.app === metadata.name && pod.spec.nodeName);
      return (
        status.observedGeneration === metadata.generation &&
        status.currentHealthy === running.length &&
        !status.disruptedPods
      );
    });
  });
}

/** Cordons each node, evicts until it is empty or nothing moves any more, and returns it. */
export async function drain(cluster, namespace, names) {
  const evict = ({ metadata: { name } }) =>
    cluster.client.send(
      'POST',
      `/api/v1/namespaces/${namespace}/pods/${name}/eviction`,
      object('policy/v1', 'Eviction', name, {}, { namespace }),
    );
  for (const name of names) {
    await setNode(cluster, name, CORDONED);
    for (;;) {
      const pods = await cluster.settled(namespace);
      const staying = pods.filter(
        ({ spec, metadata }) => spec.nodeName === name && metadata.ownerReferences[0].kind !== 'DaemonSet',
      );
      if (staying.length === 0) break;
      await budgetsCatchUp(cluster, namespace, pods);
      const replies = await Promise.all(staying.map(evict));
      if (replies.every(({ status }) => status === 429)) return 'blocks';
    }
    await setNode(cluster, name, { unschedulable: false, taints: null });
    await cluster.settled(namespace);
  }
  return 'completes';
}
