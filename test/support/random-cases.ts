import fc from 'fast-check';
import {
  claim,
  claiming,
  HOSTNAME,
  LOCAL,
  mounting,
  node,
  object,
  priorityClass,
  storageClass,
  volume,
  workload,
  ZONAL,
  ZONE,
} from './objects';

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

const VOLUME = fc.record({
  /** A volume that exists is on the node, or in the zone, of this index. */
  kind: pick('zonal', 'zonal', 'local', 'immediate', 'bound zone', 'bound node'),
  at: fc.nat(4),
  isLimited: sometimes(fc.constant(true), 5),
  isForOnePod: sometimes(fc.constant(true), 6),
  /** Of a Deployment: it mounts the first workload's claim, if that has one. */
  isBorrowed: sometimes(fc.constant(true), 4),
});

const WORKLOAD = {
  priority: sometimes(pick(100, 200), 4),
  volume: sometimes(VOLUME, 4),
  isOrdered: fc.boolean(),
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
};

/** Crowded, and with terms that often cannot all be met. */
export const RECIPE = fc.record({
  nodes: fc.array(NODE, { minLength: 1, maxLength: 5 }),
  workloads: fc.array(fc.record(WORKLOAD), { minLength: 1, maxLength: 3 }),
});

const SPREAD = fc.record({ term: TERM, maxSkew: pick(1, 1, 1, 2), nodeTaintsPolicy: sometimes(pick('Honor'), 2) });

/** Mostly installs whole, and has budgets and an event. */
export const EVENT_RECIPE = fc.record({
  nodes: fc.array(
    fc.record({ zone: pick('x', 'y', 'z'), tier: pick('gold', 'gold', 'silver'), cpu: pick('2', '3500m', '4', '8') }),
    {
      minLength: 2,
      maxLength: 4,
    },
  ),
  workloads: fc.array(
    fc.record({
      ...WORKLOAD,
      kind: pick('Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'StatefulSet', 'DaemonSet'),
      replicas: fc.integer({ min: 1, max: 3 }),
      cpu: pick('100m', '500m', '1', '1', '1500m'),
      anti: sometimes(fc.array(TERM, { minLength: 1, maxLength: 1 }), 4),
      affinity: sometimes(TERM, 12),
      spreads: sometimes(fc.uniqueArray(SPREAD, { minLength: 1, selector: ({ term }) => term.key }), 4),
      volume: sometimes(VOLUME, 3),
      budget: pick(
        undefined,
        { maxUnavailable: 1 },
        { maxUnavailable: 1 },
        { maxUnavailable: 2 },
        { minAvailable: '50%' },
        { minAvailable: 1 },
      ),
    }),
    { minLength: 1, maxLength: 3 },
  ),
  /** Which nodes go, counted round. */
  picked: fc.uniqueArray(fc.nat(3), { minLength: 1, maxLength: 2 }),
  event: pick('lose', 'lose', 'drain', 'drain all', 'drain all'),
});

/** The claims of one workload, and what stands behind them. */
function storageOf({ kind, replicas, volume: wanted }, name, id, nodes) {
  if (!wanted || kind === 'DaemonSet') return { objects: [] };
  const className = `${id}-${name}`;
  const labelAt = (key, index) => [key, nodes[index % nodes.length].metadata.labels[key]];
  const fields = {
    ...(wanted.kind === 'immediate' && { volumeBindingMode: 'Immediate' }),
    allowedTopologies: wanted.isLimited && [
      {
        matchLabelExpressions: [
          { key: ZONE, values: [...new Set([0, 1].map((step) => labelAt(ZONE, wanted.at + step)[1]))] },
        ],
      },
    ],
  };
  const accessModes = [wanted.isForOnePod ? 'ReadWriteOncePod' : 'ReadWriteOnce'];
  const isBound = wanted.kind.startsWith('bound');
  const claimsOf = (claimName, index) => {
    const volumeName = isBound ? `${id}-${claimName}` : undefined;
    const spec = { storageClassName: className, accessModes };
    const place = labelAt(wanted.kind === 'bound node' ? HOSTNAME : ZONE, wanted.at + index);
    return [
      claim(claimName, { ...spec, volumeName }, { namespace: id }),
      ...(isBound ? [volume(volumeName, place, spec)] : []),
    ];
  };
  const objects = [storageClass(className, wanted.kind === 'local' ? LOCAL : ZONAL, fields)];
  if (kind === 'Deployment') return { objects: [...objects, ...claimsOf(name, 0)], pod: mounting(name) };
  const existing = Array.from({ length: isBound ? replicas : 0 }, (_, index) =>
    claimsOf(`data-${name}-${index}`, index),
  );
  return { objects: [...objects, ...existing.flat()], spec: claiming(className, { accessModes }) };
}

/** Names and label keys carry the case's id, so that many cases can share one real cluster. */
export function caseOf(recipe, id) {
  const label = (key) => `${id}.example.com/${key}`;
  const nodes = recipe.nodes.map(({ zone, tier, cpu, taint, unschedulable }, index) =>
    node(
      `${id}-n${index}`,
      {
        [label('host')]: `n${index}`,
        [label('tier')]: tier,
        case: id,
        [ZONE]: `${id}-${zone ?? 'none'}`,
        ...(zone && { [label('zone')]: zone }),
      },
      { allocatable: { cpu }, unschedulable, taints: taint && [{ key: 'dedicated', effect: taint }] },
    ),
  );
  const others = [];
  const workloads = recipe.workloads.map((each, index) => {
    const name = APPS[index];
    const [first] = recipe.workloads;
    const borrows =
      index > 0 && each.volume?.isBorrowed && first.volume && [each, first].every(({ kind }) => kind === 'Deployment');
    const storage = borrows ? { objects: [], pod: mounting(APPS[0]) } : storageOf(each, name, id, nodes);
    others.push(...storage.objects);
    if (each.priority) others.push(priorityClass(`${id}-${name}`, each.priority));
    if (each.budget && each.kind !== 'DaemonSet') {
      const spec = { selector: { matchLabels: { app: name } }, ...each.budget };
      others.push(object('policy/v1', 'PodDisruptionBudget', name, { spec }, { namespace: id }));
    }
    const termOf = ({ app, key, perRevision }) => ({
      labelSelector: { matchLabels: { app: app === 'self' ? name : app } },
      topologyKey: label(key),
      matchLabelKeys: perRevision && ['pod-template-hash'],
    });
    const required = (terms) => terms && { requiredDuringSchedulingIgnoredDuringExecution: terms.map(termOf) };
    const pod = {
      ...storage.pod,
      priorityClassName: each.priority && `${id}-${name}`,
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
      StatefulSet: {
        replicas: each.replicas,
        podManagementPolicy: each.isOrdered ? 'OrderedReady' : 'Parallel',
        ...storage.spec,
      },
    }[each.kind];
    return workload(each.kind, name, pod, spec, { namespace: id });
  });
  const names = nodes.map(({ metadata }) => metadata.name);
  const picked = [...new Set(recipe.picked?.map((at) => names[at % names.length]))];
  const event = recipe.event && { [recipe.event.split(' ')[0]]: recipe.event === 'drain all' ? names : picked };
  return JSON.parse(
    JSON.stringify({ id, nodes, workloads, others, objects: [...nodes, ...others, ...workloads], event }),
  );
}

/** So many cases, the same for each seed. */
export function sampleCases(arbitrary, count) {
  const seed = Number(process.env.FLEET_TEST_SEED ?? 1);
  const numRuns = Number(process.env.FLEET_TEST_CASES ?? count);
  const prefix = arbitrary === RECIPE ? 'case' : 'event';
  return fc
    .sample(arbitrary, { seed, numRuns, unbiased: true })
    .map((recipe, index) => caseOf(recipe, `${prefix}${index}`));
}
