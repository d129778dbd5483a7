import { remember, sortedUnique } from '../model/collections';
import type { PodSpec } from '../model/kubernetes.generated';
import { describeRequirement, labelRequirements, type Requirement } from '../model/selector';
import { describeTaint, firstUnmet, firstUntolerated, unmetTerms } from './match';
import type { ClusterNode } from './nodes';
import { CORDON } from './outage';

export type NodeConstraints = Pick<PodSpec, 'nodeName' | 'nodeSelector' | 'affinity' | 'tolerations'>;

function describeDemand(requirement: Requirement): string {
  const { key, operator } = requirement;
  if (operator === 'NotIn') return `rules out ${describeRequirement({ ...requirement, operator: 'In' })}`;
  return operator === 'DoesNotExist' ? `rules out the label ${key}` : `wants ${describeRequirement(requirement)}`;
}

/** The nodes that a pod's selectors and tolerations admit. Pods that ask the same share one. */
export class Reach {
  readonly nodes: readonly ClusterNode[];
  /** Those that it selects, taints and cordons aside. */
  readonly selected: readonly ClusterNode[];
  /** For the pods that share it: by their requests, the nodes that are large enough. */
  readonly withRoomFor = new Map<string, readonly ClusterNode[]>();
  /** A bit for each node. */
  private readonly bits: Int32Array;
  private readonly selector: readonly Requirement[];
  private readonly reasons = new Map<Requirement, string>();

  constructor(
    private readonly pod: NodeConstraints,
    all: readonly ClusterNode[],
  ) {
    this.selector = labelRequirements(pod.nodeSelector);
    this.selected = all.filter((node) => this.selects(node));
    this.nodes = this.selected.filter((node) => !this.barrierAt(node));
    this.bits = new Int32Array(Math.ceil(all.length / 32));
    for (const { index } of this.nodes) this.bits[index >> 5] = (this.bits[index >> 5] ?? 0) | (1 << index);
  }

  has({ index }: ClusterNode): boolean {
    return ((this.bits[index >> 5] ?? 0) & (1 << index)) !== 0;
  }

  overlaps(other: Reach): boolean {
    for (let at = 0; at < this.bits.length; at++) if ((this.bits[at] ?? 0) & (other.bits[at] ?? 0)) return true;
    return false;
  }

  isWithin(other: Reach): boolean {
    return this.bits.every((word, at) => (word & ~(other.bits[at] ?? 0)) === 0);
  }

  /** How many nodes both reach. */
  sharedWith(other: Reach): number {
    if (other === this) return this.nodes.length;
    let count = 0;
    for (let at = 0; at < this.bits.length; at++) {
      for (let word = (this.bits[at] ?? 0) & (other.bits[at] ?? 0); word !== 0; word &= word - 1) count++;
    }
    return count;
  }

  /** By name, node selector and required node affinity alone. */
  selects(node: Pick<ClusterNode, 'name' | 'labels'>): boolean {
    const { nodeName } = this.pod;
    return (
      (!nodeName || nodeName === node.name) && !firstUnmet(node.labels, this.selector) && !this.unmetAffinity(node)
    );
  }

  toleratesTaintsOf({ taints }: ClusterNode): boolean {
    return !firstUntolerated(taints, this.pod.tolerations ?? []);
  }

  rejectionOf(node: ClusterNode): string | undefined {
    if (this.has(node)) return undefined;
    const label = firstUnmet(node.labels, this.selector);
    if (label) return remember(this.reasons, label, () => `nodeSelector wants ${describeRequirement(label)}`);
    const unmet = this.unmetAffinity(node);
    if (!unmet)
      return (this.pod.nodeName || node.name) === node.name ? this.barrierAt(node) : `nodeName is ${this.pod.nodeName}`;
    const describe = (): string =>
      `node affinity ${sortedUnique(unmet.map(describeDemand)).join(', or ') || 'has only empty terms'}`;
    // Thousands of nodes may share one reason.
    return unmet.length === 1 ? remember(this.reasons, unmet[0] as Requirement, describe) : describe();
  }

  private unmetAffinity(node: Pick<ClusterNode, 'name' | 'labels'>): Requirement[] | undefined {
    const required = this.pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
    return required ? unmetTerms(required, node) : undefined;
  }

  private barrierAt({ taints, cordoned }: ClusterNode): string | undefined {
    if (taints.length === 0 && !cordoned) return undefined;
    const { nodeName, tolerations = [] } = this.pod;
    // A pod that names its node skips the scheduler, and the kubelet minds only NoExecute.
    if (cordoned && !nodeName && firstUntolerated([CORDON], tolerations)) return 'the node is cordoned';
    const taint = firstUntolerated(
      nodeName ? taints.filter(({ effect }) => effect === 'NoExecute') : taints,
      tolerations,
    );
    return taint && `taint ${describeTaint(taint)} is not tolerated`;
  }
}

export function reachKeyOf({ nodeName, nodeSelector, affinity, tolerations }: NodeConstraints): string {
  return JSON.stringify([
    nodeName,
    nodeSelector,
    affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
    tolerations,
  ]);
}
