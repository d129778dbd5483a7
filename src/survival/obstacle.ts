import { ZONE } from '../model/keys';
import { labelOf } from '../model/object';
import { listSome } from '../model/text';
import { describeAmount } from '../placement/demands';
import { type ClusterNode, type Domains, domainOf, WHOLE_CLUSTER } from '../placement/nodes';
import { firstUnusable } from '../placement/pod-volumes';
import type { Pod, Scheduler } from '../placement/scheduler';

/** Why a pod does not run again. */
export interface Obstacle {
  readonly kind: 'controller' | 'toleration' | 'volume' | 'selector' | 'room' | 'terms' | 'spread';
  readonly text: string;
}

function placeOf(nodes: readonly ClusterNode[]): string {
  const zones = new Set(nodes.map(({ labels }) => labelOf(labels, ZONE)));
  const [zone] = zones;
  return nodes.length > 1 && zones.size === 1 && zone
    ? `zone ${zone}`
    : listSome(nodes.map(({ name }) => name)) || 'no node';
}

/** For a pod that does not run, in a state in which nothing more can happen. */
export function obstacleTo(pod: Pod, scheduler: Scheduler, isRecreated: boolean): Obstacle {
  const { podSet: own, claims } = pod;
  if (!isRecreated) return { kind: 'controller', text: 'no controller makes the pod again' };
  if (pod.node)
    return { kind: 'toleration', text: `it tolerates every taint, so a new pod can be sent to ${pod.node.name}` };
  const isLeft = (node: ClusterNode): boolean => !scheduler.outage.nodes?.has(node);
  const usable = own.eligible.filter(
    (node) =>
      !firstUnusable(claims, node) &&
      claims.every((claim) =>
        [undefined, claim.topology && domainOf(claim.topology as Domains, node)].includes(
          scheduler.provisioned.get(claim),
        ),
      ),
  );
  const left = usable.filter(isLeft);
  const tie = claims.find((claim) => claim.nodes || scheduler.provisioned.has(claim));
  if (left.length === 0) {
    return tie
      ? { kind: 'volume', text: `the volume of claim ${tie.name} serves only ${placeOf(usable)}` }
      : { kind: 'selector', text: 'no other node matches its selectors and tolerations' };
  }
  const where = tie ? ` in ${placeOf(usable)}, where its volume is,` : '';
  const slotsAt = scheduler.used.slotsFor(own);
  const [spread] = own.spreads;
  if (spread && left.some(scheduler.filterFor(pod, [])))
    return { kind: 'spread', text: `its spread over ${spread.term.topologyKey} waits for a domain that takes no pod` };
  if (left.some((node) => slotsAt(node) > 0)) {
    const [term] = [...own.antiAffinity, ...own.affinity];
    const kind = own.antiAffinity.length > 0 ? 'anti-affinity' : 'pod affinity';
    const cause =
      term && term.topologyKey !== WHOLE_CLUSTER
        ? `its ${kind} on ${term.topologyKey}`
        : "a host port or another pod's anti-affinity";
    return { kind: 'terms', text: `${cause} rules out every node${where} that has room` };
  }
  const requests = own.requests.filter(({ resource }) => resource !== 'pods');
  const asked = requests.map(({ resource, amount }) => `${describeAmount(resource, amount)} ${resource}`).join(' and ');
  return { kind: 'room', text: `no node${where} has room for ${asked || 'another pod'}` };
}
