import { isDeepStrictEqual } from 'node:util';
import { FleetError } from '../../src/model/error';
import { PREFERRED, REQUIRED } from '../../src/model/keys';
import type { Affinity, NodeSelector, PodAffinity, PodSpec } from '../../src/model/kubernetes.generated';
import type { Labels } from '../../src/model/object';
import { LABEL_OPERATORS, labelRequirements } from '../../src/model/selector';
import { quote } from '../../src/model/text';
import { termOf } from './terms';

export type Constraints = Pick<PodSpec, 'affinity' | 'nodeSelector' | 'tolerations' | 'priorityClassName'>;

function union<Item>(own: readonly Item[] | undefined, added: readonly Item[] | undefined): Item[] | undefined {
  const items = [...(own ?? []), ...(added ?? [])].filter(
    (item, index, all) => all.findIndex((other) => isDeepStrictEqual(item, other)) === index,
  );
  return items.length > 0 ? items : undefined;
}

function ifAnySet<Fields extends object>(fields: Fields): Fields | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}

export function agree(what: string, own: string | undefined, added: string | undefined): string | undefined {
  if (own !== undefined && added !== undefined && own !== added) {
    throw new FleetError(`its ${what} is ${quote(own)}, but has to be ${quote(added)}. Remove its own value.`);
  }
  return own ?? added;
}

/** Terms are alternatives, so requiring two selectors takes every pairing of their terms. */
function both(own: NodeSelector | undefined, added: NodeSelector | undefined): NodeSelector | undefined {
  if (!own || !added) return own ?? added;
  // An empty term matches no node, and must not start to when it is paired.
  const [left = [], right = []] = [own, added].map(({ nodeSelectorTerms }) =>
    nodeSelectorTerms.filter((term) => term.matchExpressions?.length || term.matchFields?.length),
  );
  const pairings = left.flatMap((one) =>
    right.map((other) => ({
      matchExpressions: union(one.matchExpressions, other.matchExpressions),
      matchFields: union(one.matchFields, other.matchFields),
    })),
  );
  return { nodeSelectorTerms: union(pairings, []) ?? [] };
}

function mergePodTerms(own: PodAffinity | undefined, added: PodAffinity | undefined): PodAffinity | undefined {
  return ifAnySet({
    [REQUIRED]: union(own?.[REQUIRED], added?.[REQUIRED]),
    [PREFERRED]: union(own?.[PREFERRED], added?.[PREFERRED]),
  });
}

function mergeAffinity(own: Affinity | undefined, added: Affinity | undefined): Affinity | undefined {
  return ifAnySet({
    nodeAffinity: ifAnySet({
      requiredDuringSchedulingIgnoredDuringExecution: both(
        own?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
        added?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
      ),
      preferredDuringSchedulingIgnoredDuringExecution: union(
        own?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution,
        added?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution,
      ),
    }),
    podAffinity: mergePodTerms(own?.podAffinity, added?.podAffinity),
    podAntiAffinity: mergePodTerms(own?.podAntiAffinity, added?.podAntiAffinity),
  });
}

function canMatchSomeNode(nodeSelector: Labels, { nodeSelectorTerms }: NodeSelector): boolean {
  const isLabelOperator = (operator: string): boolean => LABEL_OPERATORS.some((known) => known === operator);
  return nodeSelectorTerms.some(({ matchExpressions = [] }) =>
    termOf([
      ...labelRequirements(nodeSelector),
      ...matchExpressions.filter(({ operator }) => isLabelOperator(operator)),
    ]),
  );
}

/** A pod that keeps its own constraints and also meets the added ones. Throws if they contradict each other. */
export function constrain(pod: PodSpec, added: Constraints): PodSpec {
  const nodeSelector = { ...pod.nodeSelector, ...added.nodeSelector };
  for (const key of Object.keys(pod.nodeSelector ?? {})) {
    agree(`nodeSelector ${key}`, pod.nodeSelector?.[key], nodeSelector[key]);
  }
  const affinity = mergeAffinity(pod.affinity, added.affinity);
  const required = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  if (required && !canMatchSomeNode(nodeSelector, required)) {
    throw new FleetError(
      'its own nodeSelector or required node affinity contradicts the one that it has to follow, so no node could take it. Remove its own.',
    );
  }
  return {
    ...pod,
    affinity,
    nodeSelector: ifAnySet(nodeSelector),
    tolerations: union(pod.tolerations, added.tolerations),
    priorityClassName: agree('priorityClassName', pod.priorityClassName, added.priorityClassName),
  };
}
