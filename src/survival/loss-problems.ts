/** A workload survives a loss if all its pods run again afterwards and, where it has several, one runs throughout. */
import { HOSTNAME, ZONE } from '../model/keys';
import { labelOf } from '../model/object';
import { plural } from '../model/text';
import { topologiesOf } from '../placement/confinement';
import type { PodSet } from '../placement/pod-set';
import type { Example, Loss } from './loss';
import { recoversFromAnyNode, recoveryDoubt } from './loss-bounds';
import { CURES, type Problem, TOO_MANY_ORDERS, UNPROVED } from './problem';
import type { RunningCluster } from './running-cluster';

export interface NamedLoss {
  /** As in "the loss of zone a". */
  readonly name: string;
  readonly loss: Loss;
  readonly isZone?: boolean;
}

/** The worst is sought among no more losses than this. */
const LOSSES_COMPARED = 16;

function cureForOutage(own: PodSet, isZone: boolean): string {
  const places = new Set(own.eligible.map(({ name, labels }) => (isZone ? labelOf(labels, ZONE) : name)));
  if (places.size < 2) return isZone ? 'Let it reach a node in another zone.' : CURES.selector;
  if (topologiesOf(own.volumes.shared).length > 0) return CURES.volume;
  return `Keep its pods apart with a topology spread on ${isZone ? ZONE : HOSTNAME}: maxSkew: 1, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor.`;
}

class WorkloadLosses {
  /** The pods that it has to get back. What cannot run before the loss is another rule's to report. */
  private readonly target: number;

  constructor(
    private readonly cluster: RunningCluster,
    private readonly own: PodSet,
  ) {
    this.target = own.missingEvidence && !cluster.isKnown ? own.wanted : cluster.runningBefore(own).max;
  }

  worstOf(losses: readonly NamedLoss[]): Problem | undefined {
    const { cluster, own } = this;
    const isOneNode = losses.length > 1 && losses.every(({ loss }) => loss.nodes.length === 1);
    const recovers = isOneNode && !cluster.isKnown && recoversFromAnyNode(cluster, own);
    if (this.target === 0 || (recovers && this.target < 2)) return undefined;
    let worst: Problem | undefined;
    let found = 0;
    for (const named of losses) {
      const problem = named.loss.touches(own) ? this.problemIn(named, recovers) : undefined;
      if (problem && problem.harm > (worst?.harm ?? -1)) worst = problem;
      if (problem && ++found >= LOSSES_COMPARED) break;
      if (worst?.severity === 'error' && (recovers || (worst.shortage && losses.length > LOSSES_COMPARED))) break;
    }
    return worst;
  }

  private fails({ keeps, recovers }: Example): boolean {
    return recovers < this.target || (keeps === 0 && this.target > 1);
  }

  private problemIn(named: NamedLoss, isRecovered: boolean): Problem | undefined {
    const { own, target } = this;
    const { loss, name } = named;
    const keeps = loss.fewestKept(own);
    const bounded = { keeps, recovers: isRecovered ? target : loss.bounded(own).recovers.min };
    if (!this.fails(bounded)) return undefined;
    // A pod that never had a node in the model tells nothing of the loss.
    const isPlayed = this.cluster.example.running(own) >= target;
    const examples = isPlayed
      ? [loss.atWorst(own) ?? [], bounded.recovers < target ? loss.inPlainOrder(own) : []].flat()
      : [];
    if (!examples.some((example) => this.fails(example))) {
      const exact = loss.searched(own);
      if (exact && !this.fails(exact.worst)) return undefined;
      if (exact) examples.push(exact.worst);
    }
    const [example] = examples
      .filter((each) => this.fails(each))
      .sort((left, right) => left.recovers - right.recovers || left.keeps - right.keeps);
    if (example) return this.failure(named, example);
    const what =
      bounded.recovers < target ? `all its pods run again after ${name}` : `a pod keeps running through ${name}`;
    const message = `It is not proved that ${what}: ${recoveryDoubt(own) ?? TOO_MANY_ORDERS}.`;
    return { severity: 'unknown', object: own.workload.object, message, cure: UNPROVED, harm: 0 };
  }

  private failure({ name, loss, isZone = false }: NamedLoss, { keeps, recovers, obstacle }: Example): Problem {
    const { own, target } = this;
    const isSure = this.cluster.isKnown;
    const isDown = keeps === 0 && target > 1;
    const shortage = recovers < target && obstacle ? { podSet: own, obstacle } : undefined;
    const effects = [
      ...(isDown ? [`${isSure ? 'stops' : 'can stop'} all ${target} of its pods at once`] : []),
      ...(shortage
        ? [
            `${isSure && loss.bounded(own).recovers.max <= recovers ? 'leaves' : 'can leave'} it with ${recovers} of ${plural(target, 'pod')}: ${shortage.obstacle.text}`,
          ]
        : []),
    ];
    return {
      severity: 'error',
      object: own.workload.object,
      node: loss.nodes[0]?.name,
      message: `${name.replace(/^t/, 'T')} ${effects.join(', and ')}.`,
      cure: shortage ? CURES[shortage.obstacle.kind] : cureForOutage(own, isZone),
      // Staying down is worst, then going down, then staying short.
      harm: recovers === 0 ? 2 : Number(isDown) + 1 - recovers / (target + 1),
      shortage,
    };
  }
}

/** Whether a loss can be held against it. A DaemonSet's pods go with their nodes. */
export function isJudged(cluster: RunningCluster, own: PodSet): boolean {
  return cluster.member(own).isOwn && !own.isDaemon;
}

/** The worst that one of the losses does to each workload. */
export function lossProblems(
  cluster: RunningCluster,
  losses: readonly NamedLoss[],
  podSets = cluster.podSets,
): Problem[] {
  return podSets
    .filter((own) => isJudged(cluster, own))
    .flatMap((own) => new WorkloadLosses(cluster, own).worstOf(losses) ?? []);
}
