import type { Construct } from 'constructs';
import type { ClusterFacts } from '../../src/model/cluster';
import { addManifest } from './manifest';
import type { Account } from './rbac';

/** More than any cluster runs: the quota only has to exist. */
const MAX_PODS = '99999';

/** GKE admits a pod of a `system-*-critical` class outside `kube-system` only under a quota for that class. */
export function addPriorityQuota(
  scope: Construct,
  { name, namespace }: Account,
  priorityClass: 'system-cluster-critical' | 'system-node-critical',
  { platform }: ClusterFacts,
): void {
  if (platform !== 'kubernetes' || namespace === 'kube-system') return;
  addManifest(scope, {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: `${name}-critical-pods`, namespace },
    spec: {
      hard: { pods: MAX_PODS },
      scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: [priorityClass] }] },
    },
  });
}
