import { describe, expect, onTestFinished, test } from 'vitest';
import { application, RELEASE } from '../harness/argo-cd';
import { minimalCrd } from '../harness/crds';
import { Delivery } from '../harness/delivery';
import { throughout, until } from '../harness/until';
import { container, deployment, edited, nodes, object, workload } from '../support/objects';

/** Ten retries take about four minutes. */
const RETRY_SECONDS = 420;

async function started() {
  const delivery = await Delivery.start();
  onTestFinished(() => delivery.cluster.stop());
  return { delivery, client: delivery.cluster.client, argoCd: delivery.argoCd, project: delivery.project };
}

describe(`Argo CD ${RELEASE}, with no version set`, () => {
  test("an example bootstraps, its Pods are in the resource tree, and the OAuthClient's secret is not shown", async () => {
    const { delivery, client, argoCd, project } = await started();
    await delivery.useExample('dev');
    await project.synth();
    project.commit();
    await delivery.applyRoot();
    await delivery.synced();
    for (const [name, namespace] of [
      ['dev--console', 'fleet-console'],
      ['dev--topology-exporter', 'topology-exporter'],
    ]) {
      const pods = (await delivery.cluster.settled(namespace)).map(({ metadata }) => metadata.name);
      expect(pods.length).toBeGreaterThan(0);
      await until(`the pods of ${name} in its tree`, () => {
        const shown = argoCd.shown(name, 'resources-tree').nodes.map((node) => node.name);
        return pods.every((pod) => shown.includes(pod));
      });
    }

    // As docs/console.md says, but with the mark that an earlier release's Application has left on it.
    await client.kubectl(['apply', '-l', 'cdk8s-fleet/by-hand', '-f', project.path('dist/dev/console/manifests.yaml')]);
    const oauthClient = object('oauth.openshift.io/v1', 'OAuthClient', 'fleet-console.fleet-console', {}, {});
    await client.patch(oauthClient, {
      secret: 'hunter2',
      metadata: {
        labels: { 'app.kubernetes.io/instance': 'dev--console' },
        annotations: {
          'argocd.argoproj.io/tracking-id':
            'dev--console:oauth.openshift.io/OAuthClient:fleet-console/fleet-console.fleet-console',
        },
      },
    });
    await argoCd.refreshed();
    await delivery.synced();
    expect(JSON.stringify(argoCd.shown('dev--console', 'managed-resources'))).not.toContain('hunter2');
    // The API serves the live manifest of a node only if that has a uid.
    expect(
      argoCd.shown('dev--console', 'resources-tree').nodes.filter(({ kind, uid }) => kind === 'OAuthClient' && uid),
    ).toEqual([]);
    expect((await client.get(oauthClient)).secret).toBe('hunter2');
  });

  test('under server-side apply, ordinary objects reach Synced, a refused change shows, and its fix gets through', {
    timeout: (RETRY_SECONDS + 240) * 1000,
  }, async () => {
    const { delivery, client, argoCd } = await started();
    await delivery.cluster.addInventory(nodes(1));
    const port = {
      type: 'object',
      properties: { name: { type: 'string' }, protocol: { type: 'string', default: 'TCP' } },
    };
    const crd = edited(
      minimalCrd(['example.com/v1', 'Widget', 'widgets', 'Namespaced']),
      'spec.versions.0.schema.openAPIV3Schema',
      {
        type: 'object',
        properties: { spec: { type: 'object', properties: { ports: { type: 'array', items: port } } } },
      },
    );
    const claim = {
      metadata: { name: 'data' },
      spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    };
    const web = (image, strategy = undefined) =>
      deployment(
        'web',
        1,
        container({
          image,
          ports: [{ containerPort: 80 }],
          env: [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
        }),
        { strategy },
      );
    const push = (each) =>
      delivery.push(
        {
          main: {
            app: [
              object('v1', 'Namespace', 'demo', {}, {}),
              each,
              object('v1', 'Service', 'web', { spec: { ports: [{ port: 80 }] } }),
            ],
            data: [
              workload('StatefulSet', 'db', {}, { replicas: 0, volumeClaimTemplates: [claim] }),
              object('networking.k8s.io/v1', 'NetworkPolicy', 'db', {
                spec: { podSelector: {}, ingress: [{ ports: [{ port: 80 }] }] },
              }),
            ],
            custom: [crd, object('example.com/v1', 'Widget', 'one', { spec: { ports: [{ name: 'a' }] } })],
          },
        },
        { syncPolicy: { serverSideApply: true } },
      );
    await push(web('a:1'));
    await delivery.applyRoot();
    await delivery.synced();
    await argoCd.refreshed();
    await delivery.synced();

    await push(web('a:1', { type: 'Recreate' }));
    const status = async () => (await client.get(application('main--app'))).status;
    await until('the error', async () => (await status()).operationState.message.includes('rollingUpdate: Forbidden'));
    await throughout(30, async () => expect((await status()).sync.status).toBe('OutOfSync'));

    await push(web('a:2'));
    await delivery.synced(RETRY_SECONDS);
    expect((await client.get(web())).spec.template.spec.containers[0].image).toBe('a:2');
  });
});
