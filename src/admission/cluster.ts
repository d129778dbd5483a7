/** What decides how a cluster admits things. Declared facts come first, and the nodes stand in for them. */
import type { ClusterFacts } from '../model/cluster';
import { greatest, valueAt } from '../model/collections';
import type { ObjectIndex } from '../model/object-index';
import { minorOf } from '../model/version';

/** The declared minor version or, failing that, the newest kubelet's. */
export function clusterMinorIn(index: ObjectIndex, facts: ClusterFacts | undefined): number | undefined {
  const versionOf = (node: unknown): string => `${valueAt(node, ['status', 'nodeInfo', 'kubeletVersion'])}`;
  return (
    minorOf(facts?.kubernetesVersion) ??
    (greatest(index.ofKind('/Node'), (node) => minorOf(versionOf(node)) ?? 0) || undefined)
  );
}

export function isOpenShift(index: ObjectIndex, facts: ClusterFacts | undefined): boolean {
  if (facts) return facts.platform !== 'kubernetes';
  return (
    index.has('machineconfiguration.openshift.io/MachineConfigPool') ||
    index.has('security.openshift.io/SecurityContextConstraints') ||
    index.ofKind('/Node').some(({ metadata }) => metadata?.labels?.['node.openshift.io/os_id'] !== undefined) ||
    index
      .ofKind('/Namespace')
      .some(({ metadata }) => metadata?.annotations?.['openshift.io/sa.scc.uid-range'] !== undefined)
  );
}
