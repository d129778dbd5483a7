import { APP_NAME } from '../../src/model/keys';
import type { KubeObject } from '../../src/model/object';
import { COMPONENT_LABEL, SENTINEL } from '../../src/reclaimer/settings';
import { type Account, clusterWideName } from '../support/rbac';

const API = 'admissionregistration.k8s.io/v1';
const NODE_OF_CALLER = 'authentication.kubernetes.io/node-name';

/** RBAC can only allow deleting every pod of the namespace. This narrows it to the sentinel on the caller's own node. */
export function deletionPolicy(account: Account): KubeObject[] {
  const name = clusterWideName(account);
  const hasLabel = (key: string, value: string): string =>
    `'${key}' in oldObject.metadata.labels && oldObject.metadata.labels['${key}'] == '${value}'`;
  const expression = [
    'has(oldObject.metadata.labels) && has(oldObject.spec.nodeName) && has(request.userInfo.extra)',
    hasLabel(APP_NAME, account.name),
    hasLabel(COMPONENT_LABEL, SENTINEL),
    `'${NODE_OF_CALLER}' in request.userInfo.extra && request.userInfo.extra['${NODE_OF_CALLER}'][0] == oldObject.spec.nodeName`,
  ].join(' &&\n');
  return [
    {
      apiVersion: API,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name },
      spec: {
        failurePolicy: 'Fail',
        matchConstraints: {
          // Should the policy ever break, it then blocks nothing outside this namespace.
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': account.namespace } },
          resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['DELETE'], resources: ['pods'] }],
        },
        matchConditions: [
          {
            name: 'is-agent',
            expression: `request.userInfo.username == 'system:serviceaccount:${account.namespace}:${account.name}'`,
          },
        ],
        validations: [
          {
            expression,
            reason: 'Forbidden',
            message: 'the CPU reclaimer may delete only the sentinel on its own node',
          },
        ],
      },
    },
    {
      apiVersion: API,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  ];
}
