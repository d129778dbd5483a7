import type { Container, PodSpec } from './kubernetes.generated';
import { amountOf } from './quantity';

/** A sidecar is an init container that keeps running. */
export function isSidecar(initContainer: Container): boolean {
  return initContainer.restartPolicy === 'Always';
}

function fixedAmount({ resources }: Container, resource: 'cpu' | 'memory'): number {
  const limit = resources?.limits?.[resource] ?? 0;
  const amount = amountOf(resource, limit);
  return amountOf(resource, resources?.requests?.[resource] ?? limit) === amount ? amount : 0;
}

/**
 * How many CPUs the static CPU manager gives a pod for itself. It is a range, because a finished
 * init container keeps its CPUs and the other containers may or may not reuse them.
 */
export function exclusiveCpus({ containers, initContainers }: PodSpec): { atLeast: number; atMost: number } {
  const all = [...(initContainers ?? []), ...containers];
  const guaranteed = all.every(
    (container) => fixedAmount(container, 'cpu') > 0 && fixedAmount(container, 'memory') > 0,
  );
  if (!guaranteed) return { atLeast: 0, atMost: 0 };
  const wholeCpus = (among: readonly Container[]): number =>
    among
      .map((container) => fixedAmount(container, 'cpu') / 1000)
      .filter(Number.isInteger)
      .reduce((total, cpus) => total + cpus, 0);
  return { atLeast: wholeCpus(containers), atMost: wholeCpus(all) };
}
