import type { ClusterNode } from './nodes';
import type { Pod, Scheduler } from './scheduler';

export interface Preemption {
  readonly node: ClusterNode;
  readonly victims: readonly Pod[];
}

/**
 * The ways in which a pod that fits nowhere can get a node. The scheduler takes away every pod of lower priority, and
 * puts back each that still leaves room. Which it tries first depends on budgets and start times, so every order
 * counts here, unless `firstOnly`.
 */
export function preemptionsFor(scheduler: Scheduler, pod: Pod, firstOnly = false): Preemption[] {
  const found: Preemption[] = [];
  for (const node of pod.podSet.eligible) {
    const lower = scheduler.podsOn(node).filter(({ podSet }) => pod.podSet.canPreempt(podSet));
    if (lower.length === 0) continue;
    const fitsBeside = (other: Pod): boolean => {
      scheduler.move(other, node);
      const fits = scheduler.filterFor(pod)(node);
      scheduler.move(other, undefined);
      return fits;
    };
    const putBack = ([next, ...rest]: readonly Pod[], victims: readonly Pod[]): void => {
      if (!next) {
        if (!victims.some(fitsBeside)) found.push({ node, victims });
        return;
      }
      if (fitsBeside(next)) {
        scheduler.move(next, node);
        putBack(rest, victims);
        scheduler.move(next, undefined);
        if (firstOnly) return;
      }
      putBack(rest, [...victims, next]);
    };
    for (const other of lower) scheduler.move(other, undefined);
    if (scheduler.filterFor(pod)(node))
      putBack(
        lower.toSorted((left, right) => right.podSet.priority - left.podSet.priority),
        [],
      );
    for (const other of lower) scheduler.move(other, node);
    if (firstOnly && found.length > 0) break;
  }
  return found;
}
