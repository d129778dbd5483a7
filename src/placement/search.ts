/** Plays every order of scheduling, for the small interactions that no closed form decides. */
import type { Claim } from './claims';
import { type ClusterNode, type Domains, domainOf } from './nodes';
import type { PodSet } from './pod-set';
import { preemptionsFor } from './preemption';
import type { Pod, Scheduler } from './scheduler';
import { PENDING, type RoleOf, type State, Symmetry, UNMADE } from './symmetry';

export type { State };

/** The work that a cluster's searches may still do. It is counted in steps, so no answer depends on the machine. */
export interface Allowance {
  left: number;
  /** The most that one search may take of it. */
  readonly perSearch: number;
}

/** What the states of one search mean, beyond where the pods are. */
export interface Rules {
  /** Called with the scheduler in that state. */
  next(state: State): State[];
  readonly roleOf?: RoleOf;
  /** Called with the scheduler in each state that nothing follows. True ends the search early. */
  atEnd?(state: State): boolean | undefined;
}

export class Search {
  /** The pods that a state tells about. All others stay where they are. */
  readonly pods: readonly Pod[];
  private readonly nodes: readonly ClusterNode[];
  private readonly positions: Map<Pod, number>;
  private readonly claims: readonly Claim[];
  private readonly symmetry: Symmetry;
  private work = 0;

  /** `differenceOf` tells apart pods that differ in more than scheduling. */
  constructor(
    readonly scheduler: Scheduler,
    readonly members: readonly PodSet[],
    private readonly allowance: Allowance,
    differenceOf: (pod: Pod) => unknown = () => '',
  ) {
    this.nodes = scheduler.podSets[0]?.snapshot.nodes.all ?? [];
    this.pods = members.flatMap((member) => scheduler.podsOf(member));
    this.positions = new Map(this.pods.map((pod, position) => [pod, position]));
    this.claims = [...new Set(this.pods.flatMap(({ claims }) => claims.filter(({ topology }) => topology)))];
    this.symmetry = new Symmetry(scheduler, this.pods, this.claims, differenceOf);
    allowance.left -= 4 * (4 * scheduler.podSets.length * this.nodes.length + scheduler.pods.length);
  }

  /** The scheduler's present state. */
  save(): State {
    const { provisioned } = this.scheduler;
    const nodes = this.pods.map(({ node }) => node?.index ?? PENDING);
    return { places: [...nodes, ...this.claims.map((claim) => provisioned.get(claim) ?? UNMADE)] };
  }

  /** A state of another search, whose members are the first of this one's. The other pods are pending. */
  adopt({ places }: State, { pods }: Search): State {
    return { places: places.toSpliced(pods.length, 0, ...this.pods.slice(pods.length).map(() => PENDING)) };
  }

  restore({ places }: State): Scheduler {
    const { scheduler, pods, claims, nodes } = this;
    for (const [position, pod] of pods.entries()) scheduler.move(pod, nodes[places[position] ?? PENDING]);
    for (const [at, claim] of claims.entries()) {
      const domain = places[pods.length + at] ?? UNMADE;
      scheduler.provision(claim, domain === UNMADE ? undefined : domain);
    }
    return scheduler;
  }

  /** The states in which nothing more can happen. Undefined if there are too many states to visit. */
  endStates(starts: readonly State[], rules: Rules): State[] | undefined {
    const limit = Math.min(this.allowance.perSearch, this.allowance.left);
    const seen = new Set<string>();
    const ends: State[] = [];
    const waiting = starts.toReversed();
    this.symmetry.roleOf = rules.roleOf;
    this.work = 0;
    for (let state = waiting.pop(); state && this.work <= limit; state = waiting.pop()) {
      this.work += 2 * state.places.length;
      if (seen.size === seen.add(this.symmetry.keyOf(state)).size) continue;
      this.restore(state);
      const next = rules.next(state);
      for (const each of next) waiting.push(each);
      if (next.length > 0) continue;
      ends.push(state);
      if (rules.atEnd?.(state)) break;
    }
    this.allowance.left -= this.work;
    return this.work > limit ? undefined : ends;
  }

  /** The state in which these pods have lost their nodes. */
  without(state: State, pods: readonly Pod[]): State {
    const places = state.places.slice();
    for (const pod of pods) places[this.positions.get(pod) as number] = PENDING;
    return { places, progress: state.progress };
  }

  /** Each different state that follows when the scheduler, or a provisioner, sees to one of the pending `pods`. */
  placements(state: State, pods: readonly Pod[] = this.pods): State[] {
    const { scheduler } = this;
    const tried = new Set<string>();
    const pending = pods.filter((pod) => scheduler.isPending(pod));
    const situationOf = pending.length > 0 ? this.symmetry.situationsIn(state) : () => 0;
    return pending.flatMap((pod) => {
      const volumes = pod.claims.map((claim) => scheduler.provisioned.get(claim));
      if (tried.size === tried.add(`${this.symmetry.kinds[this.positions.get(pod) as number]} ${volumes}`).size)
        return [];
      const awaited = scheduler.awaitedBy(pod);
      if (awaited) return this.provisionings(state, awaited);
      const { eligible } = pod.podSet;
      const accepts = scheduler.filterFor(pod);
      const situations = new Set<number>();
      const isNew = (node: ClusterNode): boolean => situations.size < situations.add(situationOf(node)).size;
      const nodes = eligible.filter((node) => accepts(node) && isNew(node));
      this.work += 8 + 2 * eligible.length;
      if (nodes.length > 0) return nodes.map((node) => this.bound(state, pod, node));
      return preemptionsFor(scheduler, pod).map(({ node, victims }) =>
        this.bound(this.without(state, victims), pod, node),
      );
    });
  }

  private bound(state: State, pod: Pod, node: ClusterNode): State {
    const places = state.places.with(this.positions.get(pod) as number, node.index);
    for (const claim of pod.claims) {
      const at = this.pods.length + this.claims.indexOf(claim);
      if (claim.topology && places[at] === UNMADE) places[at] = domainOf(claim.topology, node);
    }
    return { places, progress: state.progress };
  }

  private provisionings({ places, progress }: State, claim: Claim): State[] {
    const domains = new Set(Array.from(claim.nodes ?? this.nodes, (node) => domainOf(claim.topology as Domains, node)));
    const at = this.pods.length + this.claims.indexOf(claim);
    return Array.from(domains, (domain) => ({ places: places.with(at, domain), progress }));
  }
}
