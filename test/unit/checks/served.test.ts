import { readFileSync } from 'node:fs';
import { check } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { minimalCrd } from '../../harness/crds';
import { finder, one } from '../../support/admission-objects';
import { container, deployment, edited, KUBERNETES, OPENSHIFT, object } from '../../support/objects';
import { CHECKOUT, parseYaml } from '../../support/project';

const found = finder('invalid-object');
const on = (kubernetesVersion, apiVersions = undefined) => ({
  cluster: { ...KUBERNETES, kubernetesVersion, apiVersions },
});
const bare = (apiVersion, kind) => object(apiVersion, kind, 'x', {}, {});
const flowSchema = (version) => bare(`flowcontrol.apiserver.k8s.io/${version}`, 'FlowSchema');
const sleeping = deployment('web', 1, container({ lifecycle: { preStop: { sleep: { seconds: 5 } } } }));

test('each object of versions-gone has one error', () => {
  const findings = check(parseYaml(readFileSync(`${CHECKOUT}/test/fixtures/reports/versions-gone.yaml`, 'utf8')));
  expect(findings.map(({ severity }) => severity)).toEqual(Array(11).fill('error'));
  expect(new Set(findings.map((finding) => finding.object)).size).toBe(11);
});

test.each([
  [flowSchema('v1beta3'), '1.31', '1.32', /not served from Kubernetes 1.32 on. Use flowcontrol.apiserver.k8s.io\/v1\./],
  [flowSchema('v1beta3'), '1.26', '1.25', /served from Kubernetes 1.26 on, and the cluster runs 1.25.*v1beta2/],
  [flowSchema('v1'), '1.29', '1.28', /served from Kubernetes 1.29 on/],
  [bare('autoscaling/v2beta2', 'HorizontalPodAutoscaler'), '1.25', '1.26', /Use autoscaling\/v2\./],
  [sleeping, '1.29', '1.28', /containers\[0\].lifecycle.preStop.sleep is known from Kubernetes 1.29/],
  [
    deployment('web', 1, { initContainers: [{ name: 'a', image: 'a', restartPolicy: 'Always' }] }),
    '1.28',
    '1.27',
    /restartPolicy/,
  ],
])('$apiVersion $kind is fine on one release and an error on the next', (each, fine, refused, pattern) => {
  expect(found([each], on(fine))).toEqual([]);
  expect(found([each], on(refused))).toEqual(one(/^error/));
  expect(found([each], on(refused))).toEqual(one(pattern));
});

test("a newer field is found deep in a CRD's schema, and not where it is null", () => {
  const schema = {
    type: 'object',
    properties: { a: { type: 'string', 'x-kubernetes-validations': [{ rule: 'true', reason: 'FieldValueInvalid' }] } },
  };
  const crd = edited(
    minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Namespaced']),
    'spec.versions.0.schema.openAPIV3Schema',
    schema,
  );
  expect(found([crd], on('1.27'))).toEqual(
    one(/properties.a.x-kubernetes-validations\[0\].reason is known from Kubernetes 1.28/),
  );
  expect(found([deployment('web', 1, { resources: null })], on('1.31'))).toEqual([]);
});

test.each([
  ['apps/v1', 'Widget'],
  ['app/v1', 'Deployment'],
  ['core/v1', 'ConfigMap'],
  ['rbac.authorisation.k8s.io/v1', 'Role'],
  ['networking.k8s.io/v1alpha9', 'Ingress'],
])('%s has no %s', (apiVersion, kind) =>
  expect(found([bare(apiVersion, kind)], on('1.31'))).toEqual(one(/^error: No Kubernetes/)),
);

test('custom kinds that resemble built-in ones pass', () => {
  const objects = [
    bare('serving.knative.dev/v1', 'Service'),
    bare('crd.projectcalico.org/v1', 'NetworkPolicy'),
    bare('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler'),
  ];
  expect(found(objects, on('1.31'))).toEqual([]);
});

test('what needs a flag, or may be newer than the table, is a warning until it is declared', () => {
  const beta = bare('networking.k8s.io/v1beta1', 'ServiceCIDR');
  expect(found([beta], on('1.31'))).toEqual(one(/^warning.*flag/));
  expect(found([beta], on('1.31', ['networking.k8s.io/v1beta1']))).toEqual([]);
  expect(found([bare('admissionregistration.k8s.io/v1', 'MutatingAdmissionPolicy')], on('1.36'))).toEqual(
    one(/^warning/),
  );
  expect(found([flowSchema('v1beta3')])).toEqual(one(/^warning/));
});

test('a Route needs OpenShift, its CRD or a declaration', () => {
  const route = object('route.openshift.io/v1', 'Route', 'web');
  expect(found([route], on('1.31'))).toEqual(one(/^error.*plain Kubernetes.*Ingress/));
  expect(found([route], { cluster: OPENSHIFT })).toEqual([]);
  expect(found([route])).toEqual([]);
  expect(found([route], on('1.31', ['route.openshift.io/v1/Route']))).toEqual([]);
  expect(found([route, minimalCrd(['route.openshift.io/v1', 'Route', 'routes', 'Namespaced'])], on('1.31'))).toEqual(
    [],
  );
});
