import { Construct } from 'constructs';
import { inspectCluster } from '../../src/model/cluster';
import type { Report } from '../../src/model/problem';
import { addConfigMap, addManifest } from '../support/manifest';
import { checkProps, onBehalfOf } from '../support/props';
import { autoscalerArgs, settingsOf } from './args';
import {
  clusterAutoscalerResource,
  inspectForOpenShift,
  inspectMachineSets,
  MACHINE_API_NAMESPACE,
  machineAutoscalerResource,
} from './openshift';
import type { ClusterAutoscalerProps } from './props';
import { addSelfManagedAutoscaler } from './self-managed';

function inspectAutoscaler(
  { cluster, options, priorities, machineSets, deployment }: ClusterAutoscalerProps,
  report: Report,
): void {
  inspectCluster(cluster, report);
  if (cluster?.platform === 'hypershift') {
    report(
      ['cluster', 'platform'],
      'is hypershift, which runs its own autoscaler: set spec.autoscaling on the HostedCluster',
    );
  }
  if (cluster?.platform === 'openshift' && deployment)
    report(['deployment'], 'belongs to the operator on OpenShift: leave it out');
  if (cluster?.platform === 'kubernetes' && machineSets)
    report(['machineSets'], 'exist only on OpenShift: use options.nodes');
  const ranks = Object.entries(priorities ?? {});
  const usesPriorities = options?.expander?.includes('priority') ?? false;
  if (usesPriorities && ranks.length === 0)
    report(['priorities'], 'must be given, or the priority expander does nothing');
  if (!usesPriorities && ranks.length > 0)
    report(['priorities'], 'have no effect unless options.expander includes "priority"');
  for (const [rank, patterns] of ranks) {
    if (!/^-?\d+$/.test(rank) || patterns.length === 0)
      report(['priorities', rank], 'must be a whole number with at least one pattern');
  }
}

/** The autoscaler wants integer keys, which JSON cannot have. */
function prioritiesText(priorities: NonNullable<ClusterAutoscalerProps['priorities']>): string {
  return Object.entries(priorities)
    .sort(([left], [right]) => Number(right) - Number(left))
    .map(([rank, patterns]) => `${rank}: ${JSON.stringify(patterns)}\n`)
    .join('');
}

/**
 * The cluster autoscaler, with options that keep `false` and `0` (Bugzilla 1854907).
 * OpenShift gets its operator's resources, and plain Kubernetes a Deployment.
 */
export class ClusterAutoscaler extends Construct {
  constructor(scope: Construct, id: string, props: ClusterAutoscalerProps) {
    super(scope, id);
    checkProps(this, (report) => inspectAutoscaler(props, report));
    const namespace =
      props.cluster.platform === 'openshift' ? this.addResources(props) : addSelfManagedAutoscaler(this, props);
    if (props.options?.expander?.includes('priority')) {
      addConfigMap(this, namespace, 'cluster-autoscaler-priority-expander', {
        priorities: prioritiesText(props.priorities ?? {}),
      });
    }
  }

  private addResources({ cluster, options = {}, machineSets = [] }: ClusterAutoscalerProps): string {
    const settings = onBehalfOf(this, () => settingsOf(options));
    checkProps(this, (report) => {
      inspectForOpenShift(settings, options, cluster, report);
      inspectMachineSets(machineSets, report);
    });
    // The operator turns the resource into flags, so what would stop the autoscaler is refused here too.
    onBehalfOf(this, () => autoscalerArgs(options, cluster.kubernetesVersion));
    addManifest(this, clusterAutoscalerResource(settings));
    for (const limits of machineSets) addManifest(this, machineAutoscalerResource(limits));
    return MACHINE_API_NAMESPACE;
  }
}
