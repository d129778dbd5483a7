import type { KubeObject } from '../model/object';
import type { PodSet } from '../placement/pod-set';
import type { Obstacle } from './obstacle';

/** One way in which a cluster does not survive, or is not known to. */
export interface Problem {
  readonly severity: 'error' | 'unknown';
  readonly message: string;
  readonly cure: string;
  readonly object?: KubeObject;
  readonly node?: string;
  /** From 0 to 2. The highest is the worst case. */
  readonly harm: number;
  /** The pods that find no node, and why not. */
  readonly shortage?: { readonly podSet: PodSet; readonly obstacle: Obstacle };
}

/** What mends each obstacle. More nodes may too, which `cure.ts` tries. */
export const CURES: Readonly<Record<Obstacle['kind'], string>> = {
  controller: 'Run the pod under a Deployment or a StatefulSet.',
  toleration: 'Tolerate only the taints that it needs, and not node.kubernetes.io/unreachable:NoSchedule.',
  volume: 'Use storage that the other nodes can mount. If the workload keeps copies of its data itself, waive this.',
  selector: 'Let it reach another node, or add one that it selects.',
  room: 'Add nodes, or lower the requests.',
  terms: 'Add a node, or run fewer replicas than there are places for them.',
  spread: 'Set nodeTaintsPolicy: Honor on the spread, so that a domain with no usable node does not count.',
};

export const UNPROVED = 'Add the missing evidence or more room, or waive this once you have checked it.';
export const TOO_MANY_ORDERS =
  'other pods might take the room that it needs. A plain order is fine, but the search gave up, as there are too many to try';
