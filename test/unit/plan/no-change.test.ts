import { plan } from 'cdk8s-fleet';
import { describe, expect, test } from 'vitest';
import { budget, claim, deployment, edited, job, object, statefulSet } from '../../support/objects';

const summaries = (before, after) =>
  plan([before].flat(), [after].flat())
    .changes.filter(({ category }) => category !== 'finding')
    .map(({ category, summary }) => `${category} ${summary}`);

const POD = 'spec.template.spec';
const web = deployment('web', 1, { volumes: [{ name: 'a' }] });
const service = object('v1', 'Service', 'web', { spec: { ports: [{ port: 80 }] } });
const policy = object('networking.k8s.io/v1', 'NetworkPolicy', 'a', {
  spec: { ingress: [{ from: [{ podSelector: { matchLabels: { a: 'b' } } }] }] },
});
const issuer = object('example.com/v1', 'Issuer', 'a', { spec: { name: 'a' } });

/** How many changes there are from unset to the value, and back. */
function counts(source, path, value) {
  const [unset, set] = [edited(source, path, undefined), edited(source, path, value)];
  return [summaries(unset, set).length, summaries(set, unset).length];
}

test.each([
  [web, 'metadata.annotations', {}],
  [web, `${POD}.affinity`, { nodeAffinity: {} }],
  [web, `${POD}.tolerations`, []],
  [web, `${POD}.containers.0.resources`, { limits: {} }],
  [web, 'spec.strategy', { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%' } }],
  [statefulSet('db', 1), 'spec.updateStrategy', { type: 'RollingUpdate', rollingUpdate: { partition: 0 } }],
  [service, 'spec.selector', {}],
  [service, 'spec.ports.0.targetPort', 80],
  [policy, 'spec.podSelector', {}],
  [policy, 'spec.policyTypes', ['Ingress']],
  [issuer, 'spec.resources', {}],
])('case %#: $1 as $2 is the same as unset', (...row) => {
  expect(counts(...row)).toEqual([0, 0]);
});

test.each([
  [web, `${POD}.volumes.0.emptyDir`, {}],
  [web, `${POD}.containers.0.imagePullPolicy`, 'Always'],
  [web, `${POD}.enableServiceLinks`, true],
  [budget('a', 'web', {}), 'spec.selector', { matchLabels: {} }],
  [policy, 'spec.egress', [{}]],
  [policy, 'spec.ingress.0.from.0.namespaceSelector', {}],
  [service, 'spec.ports.0.targetPort', 81],
  [service, 'spec.ports.0.nodePort', 30_080],
  [claim('data'), 'spec.storageClassName', 'fast'],
  [object('v1', 'ConfigMap', 'a', { data: {} }), 'data.protocol', 'TCP'],
  [issuer, 'spec.selfSigned', {}],
  [issuer, 'spec.readOnly', false],
])('case %#: $1 as $2 is a change', (...row) => {
  expect(counts(...row)).toEqual([1, 1]);
});

test("a custom resource has its CRD's defaults", () => {
  const mode = { type: 'object', properties: { spec: { properties: { mode: { default: 'safe' } } } } };
  const spec = {
    group: 'example.com',
    names: { kind: 'Issuer' },
    versions: [{ name: 'v1', schema: { openAPIV3Schema: mode } }],
  };
  const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'issuers.example.com', { spec }, {});
  const to = (value) => summaries([crd, issuer], [crd, edited(issuer, 'spec.mode', value)]);
  expect([to('safe'), to('fast')]).toEqual([[], ['update spec.mode: unset → fast']]);
});

describe('a dump of a cluster', () => {
  const dumped = (source, metadata = {}) => ({ ...source, metadata: { ...source.metadata, uid: 'u', ...metadata } });

  test("a Job's generated selector and labels, and what controllers own, are no change", () => {
    const labels = { 'batch.kubernetes.io/controller-uid': 'u', 'job-name': 'once' };
    const live = job('once', {}, { selector: { matchLabels: labels }, backoffLimit: 6, completions: 1 });
    const pod = object('v1', 'Pod', 'once-x', { spec: live.spec.template.spec });
    const dump = [
      dumped(edited(live, 'spec.template.metadata', { labels }), { labels }),
      dumped(pod, { ownerReferences: [{ kind: 'Job', name: 'once', controller: true }] }),
    ];
    expect([summaries(dump, job('once')), summaries(job('once'), dump)]).toEqual([[], []]);
  });

  test('a real change still shows, and so does the removal of what was applied', () => {
    const fast = claim('data', { storageClassName: 'fast' });
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(fast) };
    expect([
      summaries(dumped(fast), claim('data', { storageClassName: 'slow' })),
      summaries(dumped(fast, { annotations }), claim('data')),
    ]).toEqual([['immutable spec.storageClassName: fast → slow'], ['immutable spec.storageClassName: fast → unset']]);
  });
});

describe('namespaces', () => {
  const within = (namespace, source = deployment('web', 2)) => edited(source, 'metadata.namespace', namespace);

  test('one that is spelled out leaves the object, and its findings, as they were', () => {
    expect(plan([within(undefined)], [within('shop', deployment('web', 3))]).changes).toMatchObject([
      { object: 'Deployment/shop/web', summary: expect.stringContaining('--namespace') },
      { object: 'Deployment/shop/web', summary: 'spec.replicas: 2 → 3' },
    ]);
    expect(summaries(within(undefined, service), within('default', service))).toEqual([]);
  });

  test('one that changes is a deletion', () => {
    expect(summaries(within('a'), within('b'))).toEqual(['delete deleted', 'create created']);
  });
});
