import { autoscalerArgs, ClusterAutoscaler, check } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { FLAGS } from '../../../src/model/autoscaler/flags';
import { container, deployment, KUBERNETES, nodes, OPENSHIFT, ofKind, podOf, rendered } from '../../support/objects';

const build = (cluster, props) => rendered((chart) => new ClusterAutoscaler(chart, 'ca', { cluster, ...props }));

test('every boolean option is tri-state', () => {
  const booleans = Object.entries(FLAGS).filter(([, { type }]) => type === 'boolean');
  expect(booleans.length).toBeGreaterThan(45);
  for (const [flag, { since = 28 }] of booleans) {
    const option = flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    expect([undefined, true, false].map((value) => autoscalerArgs({ [option]: value }, `1.${since}`))).toEqual([
      [],
      [`--${flag}=true`],
      [`--${flag}=false`],
    ]);
  }
});

test('zero is written, and lists repeat or join as the flag needs', () => {
  expect(
    autoscalerArgs(
      {
        maxNodesTotal: 0,
        nodes: ['0:2:a', '1:2:b'],
        expander: ['priority', 'random'],
        gpuTotal: [{ type: 'a100', min: 0, max: 4 }],
        balancingIgnoreLabel: [],
      },
      '1.31',
    ),
  ).toEqual([
    '--expander=priority,random',
    '--gpu-total=a100:0:4',
    '--max-nodes-total=0',
    '--nodes=0:2:a',
    '--nodes=1:2:b',
  ]);
});

test.each([
  [{ parallelDrain: true }, [], 'removed in autoscaler 1.32'],
  [{ salvoScaleUp: true }, [], 'needs autoscaler 1.36'],
  [{ skipNodesWithLocalStorage: 'false' }, [], 'must be true or false'],
  [{ skipNodes: true }, [], 'no option "skipNodes"'],
  [{ scaleDownEnabled: false }, ['--scale_down_enabled'], 'as an option does'],
  [{}, ['--scale-down-enabled', 'false'], 'two arguments'],
])('refuses %o with %o', (options, extra, message) =>
  expect(() => autoscalerArgs(options, '1.33', extra)).toThrow(message),
);

test('an extra argument may be one that the table lacks', () => {
  expect(autoscalerArgs({}, '1.33', ['--fork-only=1'])).toEqual(['--fork-only=1']);
});

test("on OpenShift it renders only the operator's resources, which mean the same as the flags", () => {
  const cluster = { ...OPENSHIFT, kubernetesVersion: '1.34' };
  const options = {
    skipNodesWithLocalStorage: false,
    expendablePodsPriorityCutoff: 0,
    expander: ['least-waste'],
    coresTotal: { min: 0, max: 8 },
    scaleDownUtilizationThreshold: 0.4,
    cordonNodeBeforeTerminating: false,
  };
  const objects = build(cluster, { options, machineSets: [{ name: 'a', minReplicas: 0, maxReplicas: 2 }] });
  expect(objects.map(({ spec }) => spec)).toMatchObject([
    {
      skipNodesWithLocalStorage: false,
      podPriorityThreshold: 0,
      expanders: ['LeastWaste'],
      resourceLimits: { cores: { min: 0, max: 8 } },
      scaleDown: { enabled: true, utilizationThreshold: '0.4', cordonNodeBeforeTerminating: 'Disabled' },
    },
    { minReplicas: 0, maxReplicas: 2, scaleTargetRef: { kind: 'MachineSet', name: 'a' } },
  ]);
  const operand = deployment(
    'cluster-autoscaler-default',
    1,
    container({
      command: ['cluster-autoscaler'],
      args: autoscalerArgs({ ...options, scaleDownEnabled: true }, '1.34'),
    }),
  );
  expect(check([...nodes(1), ...objects, operand])).toEqual([]);
});

test.each([
  [{ skipNodesWithSystemPods: false }, 'has no field'],
  [{ newPodScaleUpDelay: '1m' }, 'before Kubernetes 1.33'],
  [{ scaleDownEnabled: false, scaleDownUnneededTime: '5m' }, 'is dropped by the operator'],
  [{ expander: ['most-pods'] }, 'can name only'],
  [{ scaleDownUtilizationThreshold: 1 }, 'between 0 and 1'],
  [{ scaleDownDelayAfterAdd: '0' }, 'needs a unit'],
  [{ expander: ['priority'] }, 'priorities must be given'],
])('OpenShift refuses %o', (options, message) => expect(() => build(OPENSHIFT, { options })).toThrow(message));

test('elsewhere the lease, the rights and the priorities share one namespace, and priorities have integer keys', () => {
  const objects = build(KUBERNETES, {
    options: { cloudProvider: 'clusterapi', expander: ['priority'] },
    priorities: { 10: ['.*'], 50: ['spot: \\d+'] },
    deployment: { namespace: 'scaling' },
  });
  expect(podOf(ofKind(objects, 'Deployment')[0]).containers[0].args).toContain('--namespace=scaling');
  expect(new Set(objects.map(({ metadata }) => metadata.namespace))).toEqual(new Set([undefined, 'scaling']));
  expect(parse(ofKind(objects, 'ConfigMap')[0].data.priorities, { mapAsMap: true })).toEqual(
    new Map([
      [50, ['spot: \\d+']],
      [10, ['.*']],
    ]),
  );
  expect(check([...nodes(1), ...objects])).toEqual([]);
});

test('a hosted cluster, and a missing provider, are refused', () => {
  expect(() => build({ ...OPENSHIFT, platform: 'hypershift' }, {})).toThrow('HostedCluster');
  expect(() => build(KUBERNETES, {})).toThrow('cloudProvider is required');
});

test.each([
  [
    '1.33',
    { cloudProvider: 'clusterapi' },
    ['list infrastructure.cluster.x-k8s.io/*', 'update cluster.x-k8s.io/machinesets/scale'],
  ],
  [
    '1.34',
    { capacityBufferControllerEnabled: true },
    ['update autoscaling.x-k8s.io/capacitybuffers/status', 'watch apps/deployments', 'watch /podtemplates'],
  ],
  [
    '1.35',
    { capacityBufferPodInjectionEnabled: true },
    ['watch autoscaling.x-k8s.io/capacitybuffers', 'watch /resourcequotas'],
  ],
  [
    '1.36',
    { capacityQuotasEnabled: true },
    ['watch autoscaling.x-k8s.io/capacityquotas', 'patch autoscaling.x-k8s.io/capacityquotas/status'],
  ],
])('on %s, %o brings the rights that it needs', (kubernetesVersion, options, needed) => {
  const rightsWith = (more) =>
    ofKind(
      build({ ...KUBERNETES, kubernetesVersion }, { options: { cloudProvider: 'gce', ...more } }),
      'ClusterRole',
    )[0].rules.flatMap(({ verbs, apiGroups, resources }) =>
      verbs.flatMap((verb) => resources.map((each) => `${verb} ${apiGroups}/${each}`)),
    );
  expect(rightsWith(options)).toEqual(expect.arrayContaining(needed));
  expect(rightsWith({}).filter((right) => needed.includes(right))).toEqual([]);
});

test('a missing limit is named as missing', () => {
  expect(() => build(OPENSHIFT, { machineSets: [{ name: 'a' }] })).toThrow(
    /minReplicas is undefined.*maxReplicas is undefined, but must be a whole number of at least 1/,
  );
});
