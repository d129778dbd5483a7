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
  /** For each node, how much more closes it. Infinity where nothing can. */
  readonly room: Float64Array;
  /** What one pod of each rival requests. */
  readonly amounts: ArrayLike<number>;
}

/** Keeps rounding from ever making a weight too small. */
const MARGIN = 1 + 1e-9;
/** Nodes of different shapes call for different prices, and each try gives a valid bound. */
const NODES_PRICED = 3;

function affordable(costs: Float64Array, weight: number): number {
  let left = weight * MARGIN;
  const count = costs.toSorted().findIndex((cost) => {
    left -= cost;
    return left < 0;
  });
  return count < 0 ? costs.length : count;
}

function atPrices(pressures: readonly Pressure[], pods: readonly number[], rooms: readonly number[]): number {
  const costs = new Float64Array(pressures[0]?.room.length ?? 0).fill(Infinity);
  const weights = new Float64Array(pods.length);
  for (const [index, { room, amounts }] of pressures.entries()) {
    const price = 1 / Math.max(1, rooms[index] ?? 1);
    for (let at = 0; at < costs.length; at++) costs[at] = Math.min(costs[at] ?? 0, (room[at] ?? 0) * price);
    for (let at = 0; at < weights.length; at++) weights[at] = Math.max(weights[at] ?? 0, (amounts[at] ?? 0) * price);
  }
  return affordable(
    costs,
    weights.reduce((total, weight, at) => total + weight * (pods[at] ?? 0), 0),
  );
}

function meanRoom({ room }: Pressure): number {
  const finite = room.filter(Number.isFinite);
  return finite.reduce((total, each) => total + each, 0) / finite.length;
}

/** Requests add up only to multiples of their greatest common divisor, so a room in between takes the next one up. */
function inWholeSteps({ room, amounts }: Pressure): Pressure {
  let step = 0;
  for (let at = 0; at < amounts.length && step !== 1; at++) {
    for (let rest = amounts[at] ?? 0; rest > 0; ) [step, rest] = [rest, step % rest];
  }
  return { amounts, room: step > 1 ? room.map((each) => Math.ceil(each / step) * step) : room };
}

/** `pods` is the number of each rival's pods. Once a bound is as low as `enough`, no better one is sought. */
export function fillableNodes(all: readonly Pressure[], pods: readonly number[], enough = 0): number {
  const pressures = all.filter(({ room }) => room.some(Number.isFinite)).map(inWholeSteps);
  if (pressures.length === 0) return 0;
  const means = pressures.map(meanRoom);
  let fewest = atPrices(pressures, pods, means);
  if (fewest <= enough || pressures.length === 1) return fewest;
  // Rounding down for each resource apart can do better on a few nodes.
  const apart = sum(pressures, (pressure) => atPrices([pressure], pods, [1]));
  fewest = Math.min(fewest, apart);
  const nodeCount = pressures[0]?.room.length ?? 0;
  for (let step = 0; step < NODES_PRICED && fewest > enough; step++) {
    const at = Math.floor((step * (nodeCount - 1)) / (NODES_PRICED - 1));
    const rooms = pressures.map(({ room }, index) => (Number.isFinite(room[at]) ? room[at] : means[index]) ?? 1);
    fewest = Math.min(fewest, atPrices(pressures, pods, rooms));
  }
  return fewest;
}
