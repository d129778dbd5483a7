import { check } from 'cdk8s-fleet';
import { expect } from 'vitest';
import { object } from './objects';

/** Each finding of one rule, as `severity: message remedy`. */
export const finder =
  (rule) =>
  (objects, options = undefined) =>
    check(objects.flat(), options)
      .filter((finding) => finding.rule === rule)
      .map(({ severity, message, remedy }) => `${severity}: ${message} ${remedy}`);
export const one = (pattern) => [expect.stringMatching(pattern)];

export const namespace = (labels = undefined, annotations = undefined, name = 'demo') =>
  object('v1', 'Namespace', name, {}, { labels, annotations });
export const enforcing = (level, version = undefined) => ({
  'pod-security.kubernetes.io/enforce': level,
  ...(version && { 'pod-security.kubernetes.io/enforce-version': version }),
});
export const quota = (hard, rest = {}, name = 'cap') =>
  object('v1', 'ResourceQuota', name, { spec: { hard, ...rest } });
export const limitRange = (limits, name = 'bounds') => object('v1', 'LimitRange', name, { spec: { limits } });
export const account = (name) => object('v1', 'ServiceAccount', name);
export const configMap = (name, data = { key: 'value' }) => object('v1', 'ConfigMap', name, { data });
export const service = (name, selector, ports = [{ port: 80 }]) =>
  object('v1', 'Service', name, { spec: { selector, ports } });
export const claim = (name, storageClassName = undefined, storage = '1Gi') =>
  object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, storageClassName },
  });
export const storageClass = (name, volumeBindingMode) =>
  object(
    'storage.k8s.io/v1',
    'StorageClass',
    name,
    { provisioner: 'kubernetes.io/no-provisioner', volumeBindingMode },
    {},
  );
export const mounting = (claimName) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });
export const autoscaler = (name, minReplicas = 2, maxReplicas = 4) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', name, {
    spec: { minReplicas, maxReplicas, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name } },
  });
export const rbac = (kind, name, fields) =>
  object('rbac.authorization.k8s.io/v1', kind, name, fields, kind.startsWith('Cluster') ? {} : undefined);
export const binding = (kind, name, subject = { kind: 'ServiceAccount', name: 'default', namespace: 'demo' }) =>
  rbac('RoleBinding', 'grant', { roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name }, subjects: [subject] });
export const podWebhook = (fields = {}) =>
  object(
    'admissionregistration.k8s.io/v1',
    'ValidatingWebhookConfiguration',
    'guard',
    {
      webhooks: [
        {
          name: 'guard.example.com',
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
          clientConfig: { service: { name: 'guard', namespace: 'demo' } },
          rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
          ...fields,
        },
      ],
    },
    {},
  );

export const annotated = (target, annotations) => ({
  ...target,
  metadata: { ...target.metadata, annotations: { ...target.metadata.annotations, ...annotations } },
});
export const inWave = (wave, target) => annotated(target, { 'argocd.argoproj.io/sync-wave': `${wave}` });
export const helmHook = (phases, target) => annotated(target, { 'helm.sh/hook': phases });

/** The same objects in another namespace. */
export const movedTo = (name, objects) => JSON.parse(JSON.stringify(objects).replaceAll('"demo"', `"${name}"`));
