import { Document, isMap, visit } from 'yaml';
import { compareText, isRecord, uniqueBy, valueAt } from '../model/collections';
import { hostedControlPlaneOf } from '../model/control-plane';
import type { Taint } from '../model/kubernetes.generated';
import { describe, type KubeObject, specOf } from '../model/object';
import { isNode } from '../placement/nodes';
import { isMachineConfigPool } from '../placement/pools';
import { looksTyped } from '../yaml/write';

const HEADER = '# Written by `cdk8s-fleet inventory`. Run it again when nodes or pools change.\n';

/** The autoscaler marks nodes with the time at which it considered them. */
const VOLATILE_TAINT = /^(?:DeletionCandidateOf|ToBeDeletedBy)ClusterAutoscaler$/;

function pick(source: unknown, fields: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(fields.map((field) => [field, valueAt(source, [field])]));
}

function essentialsOf(object: KubeObject): object | undefined {
  const { apiVersion, kind, metadata, spec, status } = object;
  const head = { apiVersion, kind, metadata: pick(metadata, ['name', 'labels']) };
  if (isNode(object)) {
    const { taints, unschedulable } = specOf<{ taints: Taint[]; unschedulable: boolean }>(object);
    const lasting = taints
      ?.filter(({ key }) => !VOLATILE_TAINT.test(key))
      .map((taint) => pick(taint, ['key', 'value', 'effect']));
    const allocatable = valueAt(status, ['allocatable']) ?? valueAt(status, ['capacity']);
    return {
      ...head,
      spec: {
        taints: lasting?.sort((left, right) => compareText(JSON.stringify(left), JSON.stringify(right))),
        unschedulable: unschedulable || undefined,
      },
      status: { allocatable, nodeInfo: pick(valueAt(status, ['nodeInfo']), ['kubeletVersion']) },
    };
  }
  if (isMachineConfigPool(object)) return { ...head, spec: pick(spec, ['nodeSelector']) };
  if (kind === 'PriorityClass' || kind === 'RuntimeClass') {
    return {
      ...head,
      ...pick(object, ['value', 'globalDefault', 'preemptionPolicy', 'handler', 'scheduling', 'overhead']),
    };
  }
  if (!hostedControlPlaneOf(object)) return undefined;
  const annotations = Object.fromEntries(
    Object.entries(metadata?.annotations ?? {}).filter(([key]) => key.endsWith('-priority-class')),
  );
  return {
    apiVersion,
    kind,
    metadata: { ...pick(metadata, ['name', 'namespace']), annotations },
    spec: pick(spec, ['nodeSelector', 'tolerations']),
  };
}

function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value : undefined;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value)
    .map(([key, field]) => [key, withoutEmpty(field)])
    .filter(([, field]) => field !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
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

/** What placement needs of a cluster, as Kubernetes objects in a fixed order, with no addresses and nothing that churns. */
export function inventoryText(objects: readonly KubeObject[]): string {
  const sorted = uniqueBy(objects, describe).sort((left, right) => compareText(describe(left), describe(right)));
  return (
    HEADER +
    sorted
      .flatMap((object) => essentialsOf(object) ?? [])
      .map(textOf)
      .join('---\n')
  );
}
