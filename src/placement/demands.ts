import { isSidecar } from '../model/exclusive-cpus';
import type { PodSpec, ResourceRequirements } from '../model/kubernetes.generated';
import { amountOf } from '../model/quantity';

export interface HostPort {
  readonly port: number;
  readonly protocol: string;
  readonly address: string;
}

const ANY_ADDRESS = '0.0.0.0';

/** A limit with no request is also the request. */
function requestsIn(resources: ResourceRequirements | undefined): Iterable<[string, number]> {
  if (!resources) return [];
  const { limits, requests } = resources;
  const amounts = new Map<string, number>();
  for (const side of [limits, requests])
    for (const name in side) amounts.set(name, amountOf(name, side[name] ?? 0) || 0);
  return amounts;
}

/** What the scheduler reserves for a pod, its place in the node's count of pods included. */
export function requestsOf(pod: PodSpec): Map<string, number> {
  const running = new Map([['pods', 1]]);
  const startUpPeak = new Map<string, number>();
  const add = (resources: ResourceRequirements | undefined): void => {
    for (const [name, amount] of requestsIn(resources)) running.set(name, (running.get(name) ?? 0) + amount);
  };
  for (const container of pod.initContainers ?? []) {
    if (isSidecar(container)) add(container.resources);
    else {
      // It runs beside the sidecars that started before it.
      for (const [name, amount] of requestsIn(container.resources)) {
        startUpPeak.set(name, Math.max(startUpPeak.get(name) ?? 0, (running.get(name) ?? 0) + amount));
      }
    }
  }
  for (const container of pod.containers) add(container.resources);
  for (const [name, peak] of startUpPeak) running.set(name, Math.max(running.get(name) ?? 0, peak));
  for (const [name, amount] of requestsIn(pod.resources)) {
    if (pod.resources?.requests?.[name] !== undefined || !running.has(name)) running.set(name, amount);
  }
  add(pod.overhead && { requests: pod.overhead });
  for (const [name, amount] of running) if (amount <= 0) running.delete(name);
  return running;
}

export function hostPortsOf(pod: PodSpec): HostPort[] {
  const found: HostPort[] = [];
  for (const { ports } of [...(pod.initContainers?.filter(isSidecar) ?? []), ...pod.containers]) {
    for (const { hostPort, containerPort, protocol, hostIP } of ports ?? []) {
      const port = hostPort || (pod.hostNetwork ? containerPort : 0);
      if (port) found.push({ port, protocol: protocol || 'TCP', address: hostIP || ANY_ADDRESS });
    }
  }
  return found;
}

export function firstClash(own: readonly HostPort[], others: readonly HostPort[]): HostPort | undefined {
  return own.find(({ port, protocol, address }) =>
    others.some(
      (other) =>
        other.port === port &&
        other.protocol === protocol &&
        (other.address === address || [address, other.address].includes(ANY_ADDRESS)),
    ),
  );
}

export function describeAmount(resource: string, amount: number): string {
  if (resource === 'cpu') return amount % 1000 === 0 ? `${amount / 1000}` : `${amount}m`;
  const isBytes = /memory|storage|hugepages/.test(resource);
  return isBytes && amount >= 2 ** 20 ? `${Math.round(amount / 2 ** 20)}Mi` : `${amount}`;
}
