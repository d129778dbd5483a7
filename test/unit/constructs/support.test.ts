import {
  ClusterAutoscaler,
  Console,
  ControlPlaneOperand,
  CpuReclaimer,
  ExactPoolDaemonSet,
  HighlyAvailableDeployment,
  ResourceTopologyExporter,
  rolePool,
} from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { KUBERNETES, OPENSHIFT, ofKind, POD, podOf, rendered } from '../../support/objects';

const pools = [rolePool('worker')];
const build = (Pattern, facts, props) =>
  rendered((chart) => new Pattern(chart, 'x', { cluster: { ...facts, pools }, ...props }));
const workloadsIn = (objects) => objects.filter(({ spec }) => spec?.template);

test.each([
  [
    Console,
    { host: 'a.example.com', authentication: { type: 'oidc', issuer: 'https://a', clientId: 'a', secretName: 'a' } },
  ],
  [ResourceTopologyExporter, { nodeGroups: [{ poolName: 'worker', topologyManagerPolicy: 'none' }] }],
  [CpuReclaimer, { pools: ['worker'] }],
  [ClusterAutoscaler, { options: { cloudProvider: 'gce' } }],
])('on plain Kubernetes, the critical pods of pattern %# have the quota that GKE asks for', (Pattern, props) => {
  const objects = build(Pattern, KUBERNETES, props);
  const covered = ofKind(objects, 'ResourceQuota').map(
    ({ metadata, spec }) => `${metadata.namespace} ${spec.scopeSelector.matchExpressions[0].values}`,
  );
  const critical = workloadsIn(objects).map((each) => `${each.metadata.namespace} ${podOf(each).priorityClassName}`);
  expect(covered).toEqual([...new Set(critical)]);
  expect(covered).toEqual([expect.stringMatching(/ system-\w+-critical$/)]);
  expect(ofKind(build(Pattern, OPENSHIFT, { ...props, options: {} }), 'ResourceQuota')).toEqual([]);
});

test.each([ExactPoolDaemonSet, HighlyAvailableDeployment, ControlPlaneOperand])(
  "workload construct %# can keep the image's user",
  (Workload) => {
    const props = { name: 'a', namespace: 'a', pool: 'worker', controlPlane: { namespace: 'a' }, pod: POD };
    const userOf = (more) => {
      const { runAsUser, runAsGroup, runAsNonRoot } = podOf(
        workloadsIn(build(Workload, KUBERNETES, { ...props, ...more }))[0],
      ).securityContext;
      return [runAsUser, runAsGroup, runAsNonRoot];
    };
    expect([userOf({}), userOf({ useImageUser: true })]).toEqual([
      [65534, 65534, true],
      [undefined, undefined, true],
    ]);
  },
);
