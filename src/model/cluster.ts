import { uniqueBy } from './collections';
import { roleLabel } from './keys';
import type { LabelSelector, Taint } from './kubernetes.generated';
import { inspectChoice, inspectWholeNumber, type Report } from './problem';
import { quote } from './text';
import { minorOf } from './version';

/** `hypershift` is a hosted cluster. Its management cluster is plain `openshift`. */
export const PLATFORMS = ['openshift', 'hypershift', 'kubernetes'] as const;
export type Platform = (typeof PLATFORMS)[number];

/** How many control-plane nodes take pods in each topology. An arbiter takes none. */
const CONTROL_PLANE_NODES = {
  HighlyAvailable: 3,
  HighlyAvailableArbiter: 2,
  DualReplica: 2,
  SingleReplica: 1,
  External: 0,
} as const;

export type Topology = keyof typeof CONTROL_PLANE_NODES;
export const TOPOLOGIES = Object.keys(CONTROL_PLANE_NODES) as Topology[];

/** A MachineConfigPool, or any named set of nodes. */
export interface Pool {
  readonly name: string;
  /** As in a MachineConfigPool. An absent or empty selector matches no node. */
  readonly nodeSelector?: LabelSelector | null;
  /** Taints on the pool's nodes, which its DaemonSets tolerate. Those of masters and arbiters are known. */
  readonly taints?: readonly Taint[];
  /**
   * How many of its nodes an upgrade drains at once, for `survive`. The inventory's MachineConfigPool comes first.
   * @default 1
   */
  readonly maxUnavailable?: number | `${number}%`;
}

/** What is declared about a cluster. These facts alone decide what constructs render. */
export interface ClusterFacts {
  readonly platform: Platform;
  /** Such as `1.31`, which is OpenShift 4.18. */
  readonly kubernetesVersion: string;
  /**
   * Every pool of the cluster, also those that get no DaemonSet.
   * @default - `master` and `worker` on OpenShift
   */
  readonly pools?: readonly Pool[];
  /**
   * OpenShift's `controlPlaneTopology`.
   * @default - `External` on HyperShift, otherwise `HighlyAvailable`
   */
  readonly topology?: Topology;
  /**
   * OpenShift's `infrastructureTopology`. It matters only under `External`.
   * @default - `SingleReplica` on HyperShift, otherwise `HighlyAvailable`
   */
  readonly infrastructureTopology?: 'HighlyAvailable' | 'SingleReplica';
  /** @default - 3, 2, 1 or 0, as the topology implies */
  readonly controlPlaneNodes?: number;
  /** For charts: what the cluster serves through operators that its environment does not render, as `group/version/Kind`. */
  readonly apiVersions?: readonly string[];
}

export interface Cluster extends ClusterFacts {
  /** The API server's URL, as Argo CD knows it. */
  readonly server: string;
}

/** The pool of the nodes labelled `node-role.kubernetes.io/<name>`. */
export function rolePool(name: string, options: Pick<Pool, 'taints' | 'maxUnavailable'> = {}): Pool {
  return { name, nodeSelector: { matchLabels: { [roleLabel(name)]: '' } }, ...options };
}

export function topologyOf(cluster: ClusterFacts): Topology {
  return cluster.topology ?? (cluster.platform === 'hypershift' ? 'External' : 'HighlyAvailable');
}

export function controlPlaneNodesOf(cluster: ClusterFacts): number {
  return cluster.controlPlaneNodes ?? CONTROL_PLANE_NODES[topologyOf(cluster)];
}

export function poolsOf(cluster: ClusterFacts): readonly Pool[] {
  if (cluster.pools) return cluster.pools;
  if (cluster.platform !== 'openshift') return [];
  const arbiter = cluster.topology === 'HighlyAvailableArbiter' ? ['arbiter'] : [];
  return ['master', 'worker', ...arbiter].map((name) => rolePool(name));
}

export function isAtLeast(cluster: ClusterFacts, minor: number): boolean {
  return (minorOf(cluster.kubernetesVersion) ?? 0) >= minor;
}

/** Equal for two spellings of one API server's URL. */
export function serverKeyOf(server: string): string {
  return server.toLowerCase().replace(/(?::443)?\/*$/, '');
}

/** What environments on one server say together: every pool that any declares, and the newest version. */
export function mergeFacts([first, ...rest]: readonly ClusterFacts[]): ClusterFacts | undefined {
  if (!first || rest.length === 0) return first;
  const all = [first, ...rest].sort(
    (left, right) => (minorOf(left.kubernetesVersion) ?? 0) - (minorOf(right.kubernetesVersion) ?? 0),
  );
  const declared = all.flatMap(({ pools }) => pools ?? []);
  return Object.assign({}, ...all, declared.length > 0 && { pools: uniqueBy(declared, ({ name }) => name) });
}

/** The one test of a cluster's facts, for a fleet, a construct and `check` alike. */
export function inspectCluster(cluster: ClusterFacts | undefined, report: Report): void {
  const {
    platform,
    kubernetesVersion,
    topology,
    infrastructureTopology,
    controlPlaneNodes,
    pools = [],
    apiVersions = [],
  } = cluster ?? {};
  inspectChoice(platform, PLATFORMS, ['cluster', 'platform'], report);
  if (typeof kubernetesVersion !== 'string' || minorOf(kubernetesVersion) === undefined) {
    report(
      ['cluster', 'kubernetesVersion'],
      `is ${quote(kubernetesVersion)}, but must be a version in quotes, such as "1.31"`,
    );
  }
  if (topology !== undefined) inspectChoice(topology, TOPOLOGIES, ['cluster', 'topology'], report);
  if (infrastructureTopology !== undefined) {
    inspectChoice(
      infrastructureTopology,
      ['HighlyAvailable', 'SingleReplica'],
      ['cluster', 'infrastructureTopology'],
      report,
    );
  }
  if (controlPlaneNodes !== undefined)
    inspectWholeNumber(controlPlaneNodes, 0, ['cluster', 'controlPlaneNodes'], report);
  if (!Array.isArray(apiVersions) || !apiVersions.every((each) => /^[a-z0-9.-]+\/v\w+(?:\/\w+)?$/.test(each))) {
    report(
      ['cluster', 'apiVersions'],
      `is ${quote(apiVersions)}, but must be a list such as ["cert-manager.io/v1/Certificate"]`,
    );
  }
  if (!Array.isArray(pools) || pools.some((pool) => typeof pool?.name !== 'string')) {
    report(['cluster', 'pools'], `is ${quote(pools)}, but must be a list of pools, such as [rolePool('worker')]`);
  }
}
