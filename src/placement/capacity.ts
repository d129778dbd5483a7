/**
 * How many pods of one workload a set of nodes holds, in closed form.
 *
 * A lower bound here holds for every state in which no further pod fits, however it came about.
 * So it covers each order of scheduling, and each step of a rollout.
 */
import { groupBy, least, sum } from '../model/collections';
import { type ClusterNode, type Domains, domainOf } from './nodes';
import type { Spread } from './pod-set';
import type { PodTerm } from './pod-terms';

export interface Room {
  readonly nodes: readonly ClusterNode[];
  /** How many pods each node holds, before the workload's own terms. */
  readonly slotsAt: (node: ClusterNode) => number;
  /** How many nodes others may take away, of their choosing. */
  readonly lost: number;
}

/** The terms by which a workload limits its own pods. */
export interface Limits {
  /** The nodes whose pods a spread counts. */
  readonly countedBy: (spread: Spread) => readonly ClusterNode[];
  readonly apart: readonly PodTerm[];
  readonly spreads: readonly Spread[];
  /** The spreads that count other workloads' pods too. */
  readonly shared: readonly Spread[];
}

const isPerNode = ({ widest }: Domains): boolean => widest <= 1;

/** Folds the anti-affinity that is per node into the slots, and returns the rest. */
function splitApart(room: Room, limits: Limits): { room: Room; wide: Domains[] } {
  const all = [...new Set(limits.apart.map((term) => term.domains))];
  const perNode = all.filter(isPerNode);
  const slotsAt = (node: ClusterNode): number =>
    perNode.some((domains) => domainOf(domains, node) >= 0) ? Math.min(1, room.slotsAt(node)) : room.slotsAt(node);
  return { room: perNode.length > 0 ? { ...room, slotsAt } : room, wide: all.filter((domains) => !isPerNode(domains)) };
}

/** How many of these go, smallest first, when others take `lost` nodes away. Each is a domain's number of nodes. */
function domainsLost(sizes: number[], lost: number): number {
  let left = lost;
  return sizes
    .sort((smaller, larger) => smaller - larger)
    .filter((size) => {
      left -= size;
      return left >= 0;
    }).length;
}

/** The pods that fit with at most one in each domain of `apart`, up to `limit`. */
function holds({ nodes, slotsAt, lost }: Room, apart: Domains | undefined, limit: number): number {
  const shares: number[] = [];
  const sizes = new Map<number, number>();
  let total = 0;
  for (const node of nodes) {
    const domain = apart ? domainOf(apart, node) : -1;
    const slots = Math.min(slotsAt(node), domain < 0 ? limit : 1);
    if (slots <= 0) continue;
    const size = sizes.get(domain) ?? 0;
    if (domain >= 0) sizes.set(domain, size + 1);
    if (size > 0) continue;
    shares.push(slots);
    total += slots;
    if (shares.length >= limit + lost || (lost === 0 && total >= limit)) return limit;
  }
  const alone = new Array<number>(shares.length - sizes.size).fill(1);
  const gone = lost === 0 || !apart ? lost : domainsLost([...alone, ...sizes.values()], lost);
  const kept = gone === 0 ? shares : shares.sort((left, right) => right - left).slice(gone);
  return Math.min(
    limit,
    sum(kept, (share) => share),
  );
}

/** Whether two nodes in one domain of `fine` are always in one domain of `coarse`. */
function nestsIn(fine: Domains, coarse: Domains, nodes: readonly ClusterNode[]): boolean {
  const enclosing = new Map<number, number>();
  return nodes.every((node) => {
    const [inner, outer] = [domainOf(fine, node), domainOf(coarse, node)];
    if (inner < 0) return true;
    if (!enclosing.has(inner)) enclosing.set(inner, outer);
    return outer >= 0 && enclosing.get(inner) === outer;
  });
}

/** What each domain of a spread constraint holds. A domain that no pod can enter holds 0, and still counts. */
function perDomain(room: Room, spread: Spread, limits: Limits, capacityOf: (room: Room) => number): number[] {
  const domains = spread.term.domains;
  const usable = groupBy(room.nodes, (node) => domainOf(domains, node));
  const ids = new Set(limits.countedBy(spread).map((node) => domainOf(domains, node)));
  return Array.from(ids, (id) => capacityOf({ ...room, nodes: usable.get(id) ?? [] }));
}

/** No domain gets more than `maxSkew` ahead of the one that fills first. */
function evenTotal(capacities: readonly number[], { constraint }: Spread): number {
  const level = capacities.length < (constraint.minDomains ?? 1) ? 0 : least(capacities, (capacity) => capacity);
  return sum(capacities, (capacity) => Math.min(capacity, level + constraint.maxSkew));
}

/** No order of scheduling places more than this, counting up to `limit`. */
export function atMost(given: Room, limits: Limits, limit: number): number {
  const { room, wide } = splitApart(given, limits);
  const capacityOf = (part: Room): number => least([undefined, ...wide], (apart) => holds(part, apart, limit));
  const own = limits.spreads.filter((spread) => !limits.shared.includes(spread));
  return Math.min(
    capacityOf(room),
    least(own, (spread) => evenTotal(perDomain(room, spread, limits, capacityOf), spread)),
  );
}

/** Every order of scheduling places this many, counting up to `limit`. */
export function atLeast(given: Room, limits: Limits, limit: number): number {
  const { room, wide } = splitApart(given, limits);
  // A domain with no pod always takes one, so a spread can be traded for the stricter rule of one pod to a domain.
  const own = limits.spreads.filter((spread) => !limits.shared.includes(spread));
  const perNode = own.filter(({ term }) => isPerNode(term.domains));
  const cap = least(perNode, ({ constraint }) => constraint.maxSkew);
  const capped =
    perNode.length > 0 ? { ...room, slotsAt: (node: ClusterNode) => Math.min(cap, room.slotsAt(node)) } : room;
  const others = limits.spreads.filter((spread) => !perNode.includes(spread));
  const readings: [Room, Domains[], readonly Spread[]][] = [
    [
      capped,
      [...wide, ...own.filter((spread) => others.includes(spread)).map(({ term }) => term.domains)],
      limits.shared,
    ],
    [capped, wide, others],
    [room, wide, limits.spreads],
  ];
  let best = 0;
  for (const reading of limits.spreads.length > 0 ? readings : readings.slice(-1)) {
    if (best < limit) best = Math.max(best, atLeastUnder(...reading, limits, limit));
  }
  return best;
}

/** Exact for anti-affinities that nest, within at most one spread. Otherwise it vouches for one pod. */
function atLeastUnder(
  room: Room,
  wide: readonly Domains[],
  spreads: readonly Spread[],
  limits: Limits,
  limit: number,
): number {
  const apart = wide.find((coarse) => wide.every((fine) => fine === coarse || nestsIn(fine, coarse, room.nodes)));
  const [spread] = spreads;
  const hasClosedForm =
    spreads.length <= 1 &&
    (apart !== undefined || wide.length === 0) &&
    (!apart || !spread || nestsIn(apart, spread.term.domains, room.nodes));
  if (!hasClosedForm) return limits.shared.length > 0 ? 0 : holds(room, undefined, Math.min(1, limit));
  if (!spread) return holds(room, apart, limit);

  const capacities = perDomain(room, spread, limits, (part) => holds(part, apart, limit));
  if (!limits.shared.includes(spread)) return Math.min(limit, evenTotal(capacities, spread));
  // Whatever the others do, the emptiest domain is open, so each must have room.
  return capacities.length < (spread.constraint.minDomains ?? 1) ? 0 : least(capacities, (capacity) => capacity);
}
