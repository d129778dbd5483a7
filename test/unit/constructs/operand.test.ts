import { ApiObject } from 'cdk8s';
import { ControlPlaneOperand, check, inheritControlPlane, place } from 'cdk8s-fleet';
import { k8s } from 'cdk8s-plus-28';
import { expect, test } from 'vitest';
import {
  avoiding,
  deployment,
  edited,
  job,
  node,
  object,
  ofKind,
  POD,
  podOf,
  rendered,
  term,
} from '../../support/objects';

const H = 'hypershift.openshift.io';
const NAMESPACE = 'clusters-a-b';
const spec = {
  nodeSelector: { role: 'hosting' },
  tolerations: [{ key: 'own', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 60 }],
  labels: { team: 'a' },
};
const hostedCluster = object(`${H}/v1beta1`, 'HostedCluster', 'a.b', { spec }, { namespace: 'clusters' });
const NODES = [
  node('general'),
  node(
    'hosting',
    { role: 'hosting' },
    {
      taints: [
        { key: 'own', effect: 'NoExecute' },
        { key: `${H}/cluster`, value: NAMESPACE, effect: 'NoSchedule' },
      ],
    },
  ),
];

const inNamespace = (each) => edited(each, 'metadata.namespace', NAMESPACE);
const operand = (controlPlane, props = {}) =>
  rendered((chart) => new ControlPlaneOperand(chart, 'x', { name: 'x', controlPlane, pod: POD, ...props }));
const inherited = (manifest, options = undefined) =>
  rendered((chart) => inheritControlPlane(new ApiObject(chart, 'x', manifest), hostedCluster, options))[0];
const templateOf = (objects) => ofKind(objects, 'Deployment')[0].spec.template;

test('every source gives the same scheduling', () => {
  const expected = templateOf(operand({ namespace: NAMESPACE, ...spec }));
  expect(expected.metadata.labels).toMatchObject({ [`${H}/hosted-control-plane`]: NAMESPACE, team: 'a' });
  expect(templateOf(operand(hostedCluster))).toEqual(expected);
  expect(
    templateOf(operand(object(`${H}/v1beta1`, 'HostedControlPlane', 'b', { spec }, { namespace: NAMESPACE }))),
  ).toEqual(expected);
  const operator = inherited(inNamespace(deployment('operator', 1, avoiding(term('operator')))));
  expect(templateOf(operand(operator)).spec).toEqual(expected.spec);
});

test('it lands with the control plane, and satisfies the rule', () => {
  const objects = [...NODES, hostedCluster, ...operand(hostedCluster)];
  expect([place(objects).workloads[0].nodes, check(objects)]).toEqual([['hosting'], []]);
});

test("a neighbour that does not inherit is found by the operand's own record", () => {
  expect(check([...NODES, ...operand(hostedCluster), inNamespace(deployment('bare', 1))])).toMatchObject([
    { rule: 'operand-scheduling', object: `Deployment/${NAMESPACE}/bare` },
  ]);
});

test('the priority class annotation is honoured', () => {
  const annotated = edited(hostedCluster, 'metadata.annotations', { [`${H}/control-plane-priority-class`]: 'custom' });
  expect(templateOf(operand(annotated)).spec.priorityClassName).toBe('custom');
});

test('an existing workload keeps its own constraints and labels', () => {
  const own = {
    nodeSelector: { arch: 'arm' },
    tolerations: [{ key: 'mine', operator: 'Exists' }],
    ...avoiding(term('x')),
  };
  const result = inherited(edited(inNamespace(deployment('x', 1, own)), 'spec.template.metadata.labels.team', 'mine'));
  expect(podOf(result)).toMatchObject({
    nodeSelector: { arch: 'arm', role: 'hosting' },
    affinity: own.affinity,
    tolerations: expect.arrayContaining([...own.tolerations, ...spec.tolerations]),
  });
  expect(result.spec.template.metadata.labels.team).toBe('mine');
  expect(podOf(inherited(inNamespace(job('once')))).priorityClassName).toBe('hypershift-control-plane');
});

test('a typed class of cdk8s-plus does not drop what it inherits', () => {
  const [result] = rendered((chart) =>
    inheritControlPlane(new k8s.KubeDeployment(chart, 'x', inNamespace(deployment('x', 1))), hostedCluster),
  );
  expect(check([...NODES, hostedCluster, result])).toEqual([]);
});

test('a conflict is an error that names both values', () => {
  const critical = inNamespace(deployment('x', 1, { priorityClassName: 'system-cluster-critical' }));
  expect(() => inherited(inNamespace(deployment('x', 1, { nodeSelector: { role: 'infra' } })))).toThrow(
    'test/x: its nodeSelector role is "infra", but has to be "hosting"',
  );
  expect(() => inherited(deployment('x', 1))).toThrow('its namespace is "demo"');
  expect(() => inherited(critical)).toThrow('priorityClassName');
  expect(podOf(inherited(critical, { replacePriorityClass: true })).priorityClassName).toBe('hypershift-control-plane');
});

test("a stock operand's name needs an opt-in, and the Namespace is never rendered", () => {
  expect(() => operand(hostedCluster, { name: 'csi-snapshot-controller' })).toThrow('allowOperatorOwnedNames');
  expect(
    operand(hostedCluster, { name: 'csi-snapshot-controller', allowOperatorOwnedNames: true }).map(({ kind }) => kind),
  ).toEqual(['ServiceAccount', 'Deployment']);
});
