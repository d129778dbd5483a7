import { Document, isMap, visit } from 'yaml';
import { compareText, groupBy, isRecord, uniqueBy } from '../model/collections';
import { describe, type KubeObject, namespaceOf } from '../model/object';
import { podSpecOf } from '../model/running-pods';
import { controllerOf } from '../model/workload';
import { looksTyped } from '../yaml/write';
import { essentialsOf } from './essentials';
import { sccGrantsIn } from './scc-grants';

const HEADER = '# Written by `cdk8s-fleet inventory`. Run it again when nodes or pools change.\n';

/** An empty selector selects everything, and an absent one nothing. */
const MEANT_EMPTY = /^(?:s|labelS|namespaceS)elector$/;

function withoutEmpty(value: unknown, key = ''): unknown {
  if (Array.isArray(value))
    return value.length > 0 ? value.map((item) => (isRecord(item) ? (withoutEmpty(item) ?? {}) : item)) : undefined;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value)
    .map(([name, field]) => [name, withoutEmpty(field, name)])
    .filter(([, field]) => field !== undefined);
  return entries.length > 0 || MEANT_EMPTY.test(key) ? Object.fromEntries(entries) : undefined;
}

/** Numbers the pods whose names are random, so that a restart changes nothing. */
function withStableNames(objects: readonly KubeObject[]): KubeObject[] {
  const byController = groupBy(objects, (object) => {
    const controller = controllerOf(object);
    const isRandom = controller && ['ReplicaSet', 'ReplicationController', 'DaemonSet'].includes(controller.kind);
    return isRandom ? `${namespaceOf(object)}/${controller.name}` : undefined;
  });
  const nodeOf = (pod: KubeObject): string => podSpecOf(pod).nodeName ?? '';
  return [...byController].flatMap(([key, pods]) =>
    key === undefined
      ? pods
      : pods
          .sort((left, right) => compareText(nodeOf(left), nodeOf(right)))
          .map((pod, index) => ({
            ...pod,
            metadata: { ...pod.metadata, name: `${controllerOf(pod)?.name}-${index}` },
          })),
  );
}

function textOf(essentials: object): string {
  const document = new Document(withoutEmpty(essentials), { sortMapEntries: true, aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && looksTyped(scalar.value)) scalar.type = 'QUOTE_DOUBLE';
    },
    Seq(_, list) {
      // One line for each taint or expression.
      for (const item of list.items) if (isMap(item)) item.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}

/** What placement needs of a cluster, as Kubernetes objects in a fixed order. */
export function inventoryText(objects: readonly KubeObject[]): string {
  const unique = uniqueBy(objects, describe);
  const kept = [...withStableNames(unique.flatMap((object) => essentialsOf(object) ?? [])), ...sccGrantsIn(unique)];
  return (
    HEADER +
    kept
      .sort((left, right) => compareText(describe(left), describe(right)))
      .map(textOf)
      .join('---\n')
  );
}
