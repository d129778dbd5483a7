/**
 * How many nodes some pods are enough to close to one more pod.
 *
 * A node is closed once the pods on it use up, in some resource, the room that the new pod would leave. Give each
 * resource a price, and let a pod weigh as much as its dearest request. The pods that close a node then weigh at least
 * that node's cheapest room. So all pods together close no more nodes than their weight pays for, cheapest first.
 * This holds for any prices. For like nodes the best are one over the room, so that a pod weighs its largest share.
 */
import { sum } from '../model/collections';

/** One resource that the new pod requests. */
export interface Pressure {
  /** For each kind of node, how much more closes it. Infinity where nothing can. */
  readonly room: readonly number[];
  /** For each kind of pod, what one requests. */
  readonly amounts: readonly number[];
}

/** How many there are of each kind. */
export interface Counts {
  readonly nodes: readonly number[];
  readonly pods: readonly number[];
}

/** Keeps rounding from ever making a weight too small. */
const MARGIN = 1 + 1e-9;
/** Nodes of different shapes call for different prices, and each try gives a valid bound. */
const NODES_PRICED = 3;

/** Each price is one over the `rooms` entry of its resource. */
function atPrices(pressures: readonly Pressure[], { nodes, pods }: Counts, rooms: readonly number[]): number {
  const costs = nodes.map((count) => ({ count, cost: Infinity }));
  const weights = pods.map(() => 0);
  for (const [index, { room, amounts }] of pressures.entries()) {
    const price = 1 / Math.max(1, rooms[index] ?? 1);
    for (const [at, kind] of costs.entries()) kind.cost = Math.min(kind.cost, (room[at] ?? 0) * price);
    for (let at = 0; at < weights.length; at++) weights[at] = Math.max(weights[at] ?? 0, (amounts[at] ?? 0) * price);
  }
  let left = MARGIN * weights.reduce((total, weight, at) => total + weight * (pods[at] ?? 0), 0);
  let closed = 0;
  for (const { count, cost } of costs.filter((kind) => kind.cost <= left).sort((one, other) => one.cost - other.cost)) {
    const paid = cost === 0 ? count : Math.min(count, Math.floor(left / cost));
    closed += paid;
    left -= paid * cost;
    if (paid < count) break;
  }
  return closed;
}

function meanRoom({ room }: Pressure, nodes: readonly number[]): number {
  let [total, count] = [0, 0];
  for (const [at, each] of room.entries()) {
    if (each === Infinity) continue;
    total += each * (nodes[at] ?? 0);
    count += nodes[at] ?? 0;
  }
  return total / count;
}

/** Requests add up only to multiples of their greatest common divisor, so a room in between takes the next one up. */
function inWholeSteps({ room, amounts }: Pressure): Pressure {
  let step = 0;
  for (let at = 0; at < amounts.length && step !== 1; at++) {
    for (let rest = amounts[at] ?? 0; rest > 0; ) [step, rest] = [rest, step % rest];
  }
  return { amounts, room: step > 1 ? room.map((each) => Math.ceil(each / step) * step) : room };
}

/** Once a bound is as low as `enough`, no better one is sought. */
export function fillableNodes(all: readonly Pressure[], counts: Counts, enough = 0): number {
  const pressures = all.filter(({ room }) => room.some(Number.isFinite)).map(inWholeSteps);
  if (pressures.length === 0) return 0;
  const means = pressures.map((pressure) => meanRoom(pressure, counts.nodes));
  let fewest = atPrices(pressures, counts, means);
  if (fewest <= enough || pressures.length === 1) return fewest;
  // Rounding down for each resource apart can do better on a few nodes.
  fewest = Math.min(
    fewest,
    sum(pressures, (pressure) => atPrices([pressure], counts, [1])),
  );
  const kinds = counts.nodes.length;
  for (let step = 0; step < NODES_PRICED && kinds > 1 && fewest > enough; step++) {
    const at = Math.floor((step * (kinds - 1)) / (NODES_PRICED - 1));
    const rooms = pressures.map(({ room }, index) => (Number.isFinite(room[at]) ? room[at] : means[index]) ?? 1);
    fewest = Math.min(fewest, atPrices(pressures, counts, rooms));
  }
  return fewest;
}
