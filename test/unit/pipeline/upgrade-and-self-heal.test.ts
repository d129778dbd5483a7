import { render } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { configMap } from '../../support/admission-objects';
import { environment, holding } from '../../support/fleets';
import { object } from '../../support/objects';
import { testProject } from '../../support/project';
import { IGNORED, LOOP_CASES } from '../../support/sync-cases';

test.each([
  [{}, ['error']],
  [{ syncPolicy: { selfHeal: false } }, ['warning']],
  [{ ignoreDifferences: IGNORED }, []],
])("sync-loop follows a component's Application under %j", (argocd, severities) => {
  const environments = [environment('one', { web: holding(...LOOP_CASES.replicas(false)) })];
  const { findings } = render({ repoUrl: 'https://git.example.com/a.git', environments, argocd });
  expect(findings.filter(({ rule }) => rule === 'sync-loop').map(({ severity }) => severity)).toEqual(severities);
});

test.each([[[]], [[configMap('new')]]])(
  'raising the version makes plan show what the upgrade breaks',
  async (added) => {
    const old = object('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', 'old', {}, {});
    const project = testProject().withFleet({ a: { b: [old] } });
    await project.synth();
    project.commit();
    project.withFleet({ a: { b: [old, ...added] } }, { each: { cluster: { kubernetesVersion: '1.32' } } });
    expect((await project.run('plan')).output).toMatch(/new error invalid-object.*not served from Kubernetes 1.32 on/);
  },
);
