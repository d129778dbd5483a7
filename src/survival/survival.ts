import { sum } from '../model/collections';
import type { KubeObject } from '../model/object';
import { isLastingPod } from '../model/running-pods';
import { SCENARIO_TITLES } from '../model/survival';
import { listSome } from '../model/text';
import type { Placement } from '../placement/placement';
import { MAX_PODS_PLAYED } from '../placement/scheduler';
import { curesFor } from './cure';
import { bearsOnSurvival, nodesNamed } from './event';
import { type Problem, UNPROVED } from './problem';
import { RunningCluster, WORK } from './running-cluster';
import { type Assessment, assess, type Question } from './scenarios';

export function titleOf(question: Question): string {
  if (typeof question === 'string') return SCENARIO_TITLES[question];
  return 'drain' in question ? `a drain of ${listSome(question.drain)}` : `the loss of ${listSome(question.lose)}`;
}

/** What one cluster survives. The answers are the same in any order of asking. */
export class Survival {
  private cluster?: RunningCluster;

  constructor(
    private readonly placement: Placement,
    private readonly malformed: readonly KubeObject[],
  ) {}

  /** Whether the answers start from where a dump's pods really are. */
  get startsFromPods(): boolean {
    return [...this.placement.livePods.owned.values()].some((pods) => pods.some(isLastingPod));
  }

  /** The worst comes first. */
  problemsIn(question: Question, work = typeof question === 'string' ? WORK.scenario : WORK.oneEvent): Assessment {
    if (this.placement.nodes.length === 0) {
      const message = `With no nodes known, it is not proved that the cluster survives ${titleOf(question)}.`;
      return { problems: [{ severity: 'unknown', message, cure: 'Give an inventory.', harm: 0 }], notes: [] };
    }
    const pods = sum(this.placement.workloads, (workload) => this.placement.wantedBy(workload));
    if (pods > MAX_PODS_PLAYED) {
      const message = `The cluster wants ${pods} pods, and whether it survives ${titleOf(question)} is worked out for at most ${MAX_PODS_PLAYED}.`;
      return {
        problems: [{ severity: 'unknown', message, cure: 'Check the numbers of replicas.', harm: 0 }],
        notes: [],
      };
    }
    if (typeof question !== 'string') nodesNamed(Object.values(question).flat(), this.placement, this.malformed);
    this.cluster ??= new RunningCluster(this.placement, work);
    this.cluster.allow(work);
    const { problems, notes } = assess(this.cluster, question);
    return {
      problems: [...problems, ...this.unreadable(question)].sort((left, right) => right.harm - left.harm),
      notes,
    };
  }

  /** The same, with the nodes that would mend the worst shortages. */
  withCures(question: Question): Assessment {
    const { problems, notes } = this.problemsIn(question);
    const cures = this.cluster ? curesFor(this.cluster, question, problems) : new Map<Problem, string>();
    return { problems: problems.map((problem) => ({ ...problem, cure: cures.get(problem) ?? problem.cure })), notes };
  }

  private unreadable(question: Question): Problem[] {
    return this.malformed.filter(bearsOnSurvival).map((object) => ({
      severity: 'unknown',
      object,
      message: `It is invalid, as \`check\` shows, so it is left out of the answer about ${titleOf(question)}.`,
      cure: UNPROVED,
      harm: 0,
    }));
  }
}
