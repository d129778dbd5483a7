import { remember, sortedUnique } from '../model/collections';
import type { PodSpec } from '../model/kubernetes.generated';
import { describeRequirement, labelRequirements, type Requirement } from '../model/selector';
import { describeTaint, firstUnmet, firstUntolerated, unmetTerms } from './match';
import type { ClusterNode } from './nodes';

const CORDON = [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }];

export type NodeConstraints = Pick<PodSpec, 'nodeName' | 'nodeSelector' | 'affinity' | 'tolerations'>;

/** The nodes that a pod's selectors and tolerations admit. Pods that ask the same share one. */
export class Reach {
  readonly nodes: readonly ClusterNode[];
  private readonly includes: Uint8Array;
  private readonly selector: readonly Requirement[];
  private readonly sharedCounts = new Map<Reach, number>();

  constructor(
    private readonly pod: NodeConstraints,
    all: readonly ClusterNode[],
  ) {
    this.selector = labelRequirements(pod.nodeSelector);
    this.nodes = all.filter((node) => this.selects(node) && !this.barrierAt(node));
    this.includes = new Uint8Array(all.length);
    for (const { index } of this.nodes) this.includes[index] = 1;
  }

  has({ index }: ClusterNode): boolean {
    return this.includes[index] === 1;
  }

  /** How many nodes both reach. */
  sharedWith(other: Reach): number {
    if (other.nodes.length < this.nodes.length) return other.sharedWith(this);
    return remember(this.sharedCounts, other, () =>
      this.nodes.reduce((count, node) => count + Number(other.has(node)), 0),
    );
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
    if (this.selects(node)) return this.barrierAt(node);
    const label = firstUnmet(node.labels, this.selector);
    if (label) return `nodeSelector wants ${describeRequirement(label)}`;
    const terms = this.unmetAffinity(node);
    if (!terms) return `nodeName is ${this.pod.nodeName}`;
    return `node affinity wants ${sortedUnique(terms.map(describeRequirement)).join(' or ') || 'nothing: its terms are empty'}`;
  }

  private unmetAffinity(node: Pick<ClusterNode, 'name' | 'labels'>): Requirement[] | undefined {
    const required = this.pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
    return required ? unmetTerms(required, node) : undefined;
  }

  private barrierAt({ taints, cordoned }: ClusterNode): string | undefined {
    if (taints.length === 0 && !cordoned) return undefined;
    const { nodeName, tolerations = [] } = this.pod;
    // A pod that names its node skips the scheduler, and the kubelet minds only NoExecute.
    if (cordoned && !nodeName && firstUntolerated(CORDON, tolerations)) return 'the node is cordoned';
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
