import type { KubeObject } from '../../src/model/object';

export const TOPOLOGY_GROUP = 'topology.node.k8s.io';
export const TOPOLOGY_RESOURCE = 'noderesourcetopologies';

const text = { type: 'string' };
const quantity = { anyOf: [{ type: 'integer' }, text], 'x-kubernetes-int-or-string': true };

function listOf(required: Record<string, object>, optional: Record<string, object> = {}): object {
  return {
    type: 'array',
    items: { type: 'object', required: Object.keys(required), properties: { ...required, ...optional } },
  };
}

const attributes = listOf({ name: text, value: text });
const zones = listOf(
  { name: text, type: text },
  {
    parent: text,
    attributes,
    costs: listOf({ name: text, value: { type: 'integer', format: 'int64' } }),
    resources: listOf({ name: text, capacity: quantity, allocatable: quantity, available: quantity }),
  },
);

function version(name: string, storage: boolean, fields: object): object {
  const properties = {
    apiVersion: text,
    kind: text,
    metadata: { type: 'object' },
    topologyPolicies: { type: 'array', items: text },
    zones,
    ...fields,
  };
  return {
    name,
    served: true,
    storage,
    schema: { openAPIV3Schema: { type: 'object', required: ['zones'], properties } },
  };
}

export const NODE_RESOURCE_TOPOLOGY_CRD: KubeObject = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: {
    name: `${TOPOLOGY_RESOURCE}.${TOPOLOGY_GROUP}`,
    // The API server demands this of every group under k8s.io.
    annotations: { 'api-approved.kubernetes.io': 'https://github.com/kubernetes/enhancements/pull/1870' },
  },
  spec: {
    group: TOPOLOGY_GROUP,
    scope: 'Cluster',
    names: {
      kind: 'NodeResourceTopology',
      listKind: 'NodeResourceTopologyList',
      plural: TOPOLOGY_RESOURCE,
      singular: 'noderesourcetopology',
      shortNames: ['node-res-topo'],
    },
    versions: [version('v1alpha1', false, {}), version('v1alpha2', true, { attributes })],
  },
};
