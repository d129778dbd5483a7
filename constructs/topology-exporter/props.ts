import { type ClusterFacts, inspectCluster, isAtLeast } from '../../src/model/cluster';
import { DURATION } from '../../src/model/duration';
import type { ResourceRequirements, Toleration } from '../../src/model/kubernetes.generated';
import type { FieldPath } from '../../src/model/object';
import { inspectChoice, type Report } from '../../src/model/problem';
import { quote } from '../../src/model/text';
import type { NamespaceProps } from '../support/manifest';

export const VERBOSITY = { Normal: 2, Debug: 4, Trace: 6, TraceAll: 8 } as const;

const CHOICES = {
  topologyManagerPolicy: ['none', 'best-effort', 'restricted', 'single-numa-node'],
  topologyManagerScope: ['container', 'pod'],
  podsFingerprinting: ['EnabledExclusiveResources', 'Enabled', 'Disabled'],
  infoRefreshMode: ['Periodic', 'Events', 'PeriodicAndEvents'],
  infoRefreshPause: ['Disabled', 'Enabled'],
} as const;

type Choice<Option extends keyof typeof CHOICES> = (typeof CHOICES)[Option][number];

/** One pool's exporter. The options are those of a NUMAResourcesOperator node group. */
export interface NodeGroup {
  readonly poolName: string;
  /**
   * Must equal the setting of the pool's kubelets. Required on OpenShift and HyperShift.
   * @default - read from the kubelet's configuration file
   */
  readonly topologyManagerPolicy?: Choice<'topologyManagerPolicy'>;
  /** @default - `container`, as in the kubelet, when a policy is given */
  readonly topologyManagerScope?: Choice<'topologyManagerScope'>;
  /** @default 'EnabledExclusiveResources' */
  readonly podsFingerprinting?: Choice<'podsFingerprinting'>;
  /**
   * Events need a container runtime hook that touches /run/rte/notify, which is not installed here.
   * On OpenShift they also need `seLinuxType`.
   * @default 'Periodic'
   */
  readonly infoRefreshMode?: Choice<'infoRefreshMode'>;
  /** @default '10s' */
  readonly infoRefreshPeriod?: string;
  /** @default 'Disabled' */
  readonly infoRefreshPause?: Choice<'infoRefreshPause'>;
  /** Added to those that the pool implies. */
  readonly tolerations?: readonly Toleration[];
}

export interface ResourceTopologyExporterProps extends NamespaceProps {
  readonly cluster: ClusterFacts;
  readonly nodeGroups: readonly NodeGroup[];
  /**
   * Each DaemonSet is called `<name>-<pool>`.
   * @default 'topology-exporter'
   */
  readonly name?: string;
  /** @default 'topology-exporter' */
  readonly namespace?: string;
  /** @default - the community image, v0.24.0 */
  readonly image?: string;
  /** @default - requests of 10m and 64Mi */
  readonly resources?: ResourceRequirements;
  /** @default 'Normal' */
  readonly logLevel?: keyof typeof VERBOSITY;
  /** Globs of pods that the exporter ignores. */
  readonly podExcludes?: readonly { readonly namespace: string; readonly name: string }[];
  /** Resources that are not reported, by node name or `*`. */
  readonly resourceExcludes?: Readonly<Record<string, readonly string[]>>;
  /**
   * Serves Prometheus metrics over HTTP on port 2112.
   * @default false
   */
  readonly metrics?: boolean;
  /**
   * Turn this off when the NUMA Resources Operator, or another exporter, owns the CRD.
   * @default true
   */
  readonly createCrd?: boolean;
  /**
   * Required up to OpenShift 4.17, where the type comes from an SELinux policy that you install.
   * @default 'container_device_plugin_t'
   */
  readonly seLinuxType?: string;
  /** Allows the NUMA Resources Operator's namespace, where it overwrites objects. */
  readonly allowOperatorOwnedNames?: boolean;
}

export const watchesEvents = ({ infoRefreshMode = 'Periodic' }: NodeGroup): boolean => infoRefreshMode !== 'Periodic';

function inspectNodeGroup(group: NodeGroup, cluster: ClusterFacts, path: FieldPath, report: Report): void {
  for (const [option, choices] of Object.entries(CHOICES)) {
    const value = group[option as keyof typeof CHOICES];
    if (value !== undefined) inspectChoice(value, choices, [...path, option], report);
  }
  if (!group.topologyManagerPolicy && (cluster?.platform !== 'kubernetes' || group.topologyManagerScope)) {
    report(
      [...path, 'topologyManagerPolicy'],
      `is required: give the kubelets' setting, one of ${CHOICES.topologyManagerPolicy.join(', ')}`,
    );
  }
  const period = group.infoRefreshPeriod;
  if (period !== undefined && (!DURATION.test(period) || period.startsWith('-'))) {
    report([...path, 'infoRefreshPeriod'], `is ${quote(period)}, but must be a duration such as 10s`);
  }
}

export function inspectExporter(props: ResourceTopologyExporterProps, report: Report): void {
  const { cluster, nodeGroups = [] } = props;
  inspectCluster(cluster, report);
  inspectChoice(props.logLevel ?? 'Normal', Object.keys(VERBOSITY), ['logLevel'], report);
  if (nodeGroups.length === 0) report(['nodeGroups'], 'must name at least one pool');
  nodeGroups.forEach((group, index) => {
    inspectNodeGroup(group, cluster, ['nodeGroups', index], report);
    if (watchesEvents(group) && cluster?.platform !== 'kubernetes' && !props.seLinuxType) {
      report(
        ['nodeGroups', index, 'infoRefreshMode'],
        `is ${quote(group.infoRefreshMode)}, and the exporter exits if SELinux keeps it from creating /run/rte/notify: ` +
          'use Periodic, or set seLinuxType to a type that may write there',
      );
    }
    if (nodeGroups.findIndex(({ poolName }) => poolName === group.poolName) < index) {
      report(['nodeGroups', index, 'poolName'], `repeats ${quote(group.poolName)}, and a pool takes one exporter`);
    }
  });
  if (props.namespace === 'openshift-numaresources' && !props.allowOperatorOwnedNames) {
    report(['namespace'], 'belongs to the NUMA Resources Operator: choose another, or set allowOperatorOwnedNames');
  }
  if (cluster && cluster.platform !== 'kubernetes' && !isAtLeast(cluster, 31) && !props.seLinuxType) {
    report(
      ['seLinuxType'],
      'is required up to OpenShift 4.17: install the exporter\'s SELinux policy and set "rte.process"',
    );
  }
}
