import fc from 'fast-check';
import { node, workload } from './objects';

const sometimes = (arbitrary, oneIn = 3) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
const pick = fc.constantFrom;
const APPS = ['a', 'b', 'c'];

const NODE = fc.record({
  zone: pick('x', 'x', 'y', 'y', 'z', undefined),
  tier: pick('gold', 'silver'),
  cpu: pick('2', '3500m', '8'),
  taint: sometimes(pick('NoSchedule', 'NoExecute', 'PreferNoSchedule'), 6),
  unschedulable: sometimes(fc.constant(true), 12),
});

const TERM = fc.record({
  app: pick('self', 'self', 'self', ...APPS),
  key: pick('host', 'host', 'zone'),
  perRevision: sometimes(fc.constant(true), 5),
});

const WORKLOAD = fc.record({
  kind: pick('Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'DaemonSet'),
  replicas: fc.integer({ min: 1, max: 4 }),
  cpu: sometimes(pick('500m', '1', '1500m', '3'), 2),
  hostPort: sometimes(pick(80, 81), 7),
  tier: sometimes(pick('gold', 'silver'), 5),
  tolerates: fc.boolean(),
  anti: sometimes(fc.array(TERM, { minLength: 1, maxLength: 2 }), 2),
  affinity: sometimes(TERM, 7),
  spreads: sometimes(
    fc.uniqueArray(
      fc.record({
        term: TERM,
        maxSkew: pick(1, 1, 2),
        minDomains: sometimes(pick(2, 3), 5),
        nodeTaintsPolicy: sometimes(pick('Honor')),
        nodeAffinityPolicy: sometimes(pick('Ignore'), 5),
      }),
      {
        minLength: 1,
        selector: ({ term }) => term.key,
      },
    ),
    4,
  ),
  strategy: pick(
    undefined,
    { type: 'Recreate' },
    ...[
      [1, 0],
      [2, 0],
      [0, 1],
      [1, 1],
    ].map(([maxSurge, maxUnavailable]) => ({ rollingUpdate: { maxSurge, maxUnavailable } })),
  ),
});

export const RECIPE = fc.record({
  nodes: fc.array(NODE, { minLength: 1, maxLength: 5 }),
  workloads: fc.array(WORKLOAD, { minLength: 1, maxLength: 3 }),
});

/** Names and label keys carry the case's id, so that many cases can share one real cluster. */
export function caseOf(recipe, id) {
  const label = (key) => `${id}.example.com/${key}`;
  const nodes = recipe.nodes.map(({ zone, tier, cpu, taint, unschedulable }, index) =>
    node(
      `${id}-n${index}`,
      { [label('host')]: `n${index}`, [label('tier')]: tier, case: id, ...(zone && { [label('zone')]: zone }) },
      { allocatable: { cpu }, unschedulable, taints: taint && [{ key: 'dedicated', effect: taint }] },
    ),
  );
  const workloads = recipe.workloads.map((each, index) => {
    const name = APPS[index];
    const termOf = ({ app, key, perRevision }) => ({
      labelSelector: { matchLabels: { app: app === 'self' ? name : app } },
      topologyKey: label(key),
      matchLabelKeys: perRevision && ['pod-template-hash'],
    });
    const required = (terms) => terms && { requiredDuringSchedulingIgnoredDuringExecution: terms.map(termOf) };
    const pod = {
      nodeSelector: { case: id, ...(each.tier && { [label('tier')]: each.tier }) },
      tolerations: each.tolerates ? [{ key: 'dedicated', operator: 'Exists' }] : undefined,
      affinity: { podAntiAffinity: required(each.anti), podAffinity: required(each.affinity && [each.affinity]) },
      topologySpreadConstraints: each.spreads?.map(({ term, ...rest }) => ({
        ...termOf(term),
        ...rest,
        whenUnsatisfiable: 'DoNotSchedule',
      })),
      containers: [
        {
          name: 'main',
          image: 'example.com/main:1',
          resources: { requests: { cpu: each.cpu } },
          ports: each.hostPort && [{ containerPort: 80, hostPort: each.hostPort }],
        },
      ],
    };
    const spec = {
      Deployment: { replicas: each.replicas, strategy: each.strategy },
      StatefulSet: { replicas: each.replicas, podManagementPolicy: 'Parallel' },
    }[each.kind];
    return workload(each.kind, name, pod, spec, { namespace: id });
  });
  return JSON.parse(JSON.stringify({ id, nodes, workloads }));
}
