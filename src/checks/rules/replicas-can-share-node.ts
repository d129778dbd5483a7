import { HOSTNAME, INTENT, REQUIRED } from '../../model/keys';
import type { LabelSelector } from '../../model/kubernetes.generated';
import { annotationOf, specOf } from '../../model/object';
import { describeRequirement } from '../../model/selector';
import type { Workload } from '../../model/workload';
import { firstUnmet } from '../../placement/match';
import { type ClusterNode, domainOf } from '../../placement/nodes';
import type { PodSet, Spread } from '../../placement/pod-set';
import { POD_SPEC, withAddition } from '../additions';
import type { BuiltInRule } from '../rule';

/** With a skew of 1, a second pod enters a domain only once every domain has one. */
function keepsOnePerDomain(own: PodSet, spread: Spread): boolean {
  const { maxSkew, minDomains = 1 } = spread.constraint;
  if (maxSkew !== 1 || !spread.term.selects(own)) return false;
  const { maxReplicas } = own.workload;
  if (minDomains >= maxReplicas) return true;
  const { domains } = spread.term;
  const idsOf = (nodes: readonly ClusterNode[]): number => new Set(nodes.map((node) => domainOf(domains, node))).size;
  const counted = idsOf(own.nodesCountedBy(spread));
  return counted > 0 && (counted >= maxReplicas || counted < minDomains || counted > idsOf(own.eligible));
}

function causeOf(own: PodSet, node: ClusterNode | undefined): string {
  const [kept] = own.apart;
  if (kept) return `${node?.name} lacks the label ${kept.topologyKey}, so its anti-affinity does not hold there`;
  for (const term of own.antiAffinity) {
    const unmet = firstUnmet(own.labels, term.requirements ?? []);
    if (unmet)
      return `its anti-affinity selector wants ${describeRequirement(unmet)}, which misses the pod's own labels`;
  }
  if (own.antiAffinity.length > 0)
    return "its anti-affinity has no selector or names other namespaces, so it misses the pod's own labels";
  if (own.spreads.length > 0) return 'its topology spread allows several pods on a node';
  const preferred = own.pod.affinity?.podAntiAffinity?.preferredDuringSchedulingIgnoredDuringExecution;
  return preferred?.length ? 'its anti-affinity is only preferred' : 'it has no required anti-affinity';
}

const KEEP_APART =
  "Require pod anti-affinity on kubernetes.io/hostname against the pod's own labels, with maxUnavailable of at least 1, as HighlyAvailableDeployment does.";

function remedyFor({ object, podLabels }: Workload): string {
  const matchLabels = specOf<{ selector: LabelSelector }>(object).selector?.matchLabels ?? podLabels;
  const term = { labelSelector: { matchLabels }, topologyKey: HOSTNAME };
  return withAddition(KEEP_APART, POD_SPEC, { affinity: { podAntiAffinity: { [REQUIRED]: [term] } } });
}

export const replicasCanShareNode: BuiltInRule = {
  id: 'replicas-can-share-node',
  remedy: KEEP_APART,
  *check({ placement }) {
    const hasNodes = placement.nodes.length > 0;
    for (const own of placement.podSets) {
      const { object, maxReplicas } = own.workload;
      if (maxReplicas < 2 || own.isDaemon || own.isJob || own.hostPorts.length > 0) continue;
      if (own.spreads.some((spread) => keepsOnePerDomain(own, spread))) continue;
      const node = (hasNodes ? own.eligible : []).find(
        (candidate) => !own.isKeptApartAt(candidate) && own.slotsAt(candidate) > 1,
      );
      if (hasNodes ? !node : own.apart.length > 0) continue;
      const dependsOnNodes =
        !hasNodes && own.spreads.some(({ term, constraint }) => constraint.maxSkew === 1 && term.selects(own));
      if (dependsOnNodes) {
        yield {
          severity: 'unknown',
          object,
          message: 'Its topology spread keeps replicas apart only if the cluster has enough domains.',
        };
        continue;
      }
      const severity = annotationOf(object, INTENT.spread) === undefined ? 'warning' : 'error';
      yield {
        severity,
        object,
        node: node?.name,
        message: `Two replicas can share a node: ${causeOf(own, node)}.`,
        remedy:
          own.apart.length > 0 ? `Give every node the label ${own.apart[0]?.topologyKey}.` : remedyFor(own.workload),
      };
    }
  },
};
