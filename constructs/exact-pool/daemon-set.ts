import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { type ClusterFacts, inspectCluster } from '../../src/model/cluster';
import { valueAt, withValueAt } from '../../src/model/collections';
import { INTENT } from '../../src/model/keys';
import type { PodSpec } from '../../src/model/kubernetes.generated';
import { withAnnotations } from '../../src/model/object';
import { type Constraints, constrain } from '../scheduling/merge';
import { poolConstraints } from '../scheduling/pool-constraints';
import { addManifest, amend } from '../support/manifest';
import { harden, inspectWorkload, selectorAndTemplate, type WorkloadProps } from '../support/pod';
import { checkProps, onBehalfOf, refuse } from '../support/props';

export interface PoolTarget {
  readonly cluster: ClusterFacts;
  /** One of the cluster's pools, or several. On HyperShift, the name of a NodePool. */
  readonly pool: string | readonly string[];
}

export interface ExactPoolDaemonSetProps extends WorkloadProps, PoolTarget {
  readonly annotations?: Readonly<Record<string, string>>;
  /**
   * How many nodes may be without the pod during an update.
   * @default '25%'
   */
  readonly maxUnavailable?: number | `${number}%`;
}

function resolveTarget(
  construct: Construct,
  { cluster, pool }: PoolTarget,
): [Constraints, intent: Record<string, string>] {
  const pools = [...new Set([pool].flat())].sort();
  checkProps(construct, (report) => {
    inspectCluster(cluster, report);
    if (pools.length === 0) report(['pool'], 'must name at least one pool');
  });
  return [onBehalfOf(construct, () => poolConstraints(pools, cluster)), { [INTENT.pool]: pools.join(',') }];
}

/** A DaemonSet with one pod on each node of a pool, and none on nodes that only look as if they belonged to it. */
export class ExactPoolDaemonSet extends Construct {
  readonly daemonSet: ApiObject;

  constructor(scope: Construct, id: string, props: ExactPoolDaemonSetProps) {
    super(scope, id);
    const { name, namespace, maxUnavailable = '25%' } = props;
    checkProps(this, (report) => {
      inspectWorkload(props, report);
      if (!(Number.parseInt(String(maxUnavailable), 10) > 0))
        report(['maxUnavailable'], 'must be above 0, or no update could start');
    });
    const [constraints, intent] = resolveTarget(this, props);
    const pod = onBehalfOf(this, () => constrain(harden(props, props.cluster), constraints));
    this.daemonSet = addManifest(this, {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata: { name, namespace, annotations: { ...props.annotations, ...intent } },
      spec: {
        ...selectorAndTemplate(props, pod),
        updateStrategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable } },
      },
    });
  }
}

/** Confines the DaemonSets at or under `scope`, such as included YAML, to a pool. They keep their own constraints. */
export function confineToPool(scope: Construct, target: PoolTarget): void {
  const [constraints, intent] = resolveTarget(scope, target);
  const daemonSets = scope.node
    .findAll()
    .filter((child): child is ApiObject => child instanceof ApiObject && child.kind === 'DaemonSet');
  if (daemonSets.length === 0)
    refuse(scope, 'it holds no DaemonSet. Call confineToPool after the DaemonSet is created.');
  const podPath = ['spec', 'template', 'spec'];
  for (const daemonSet of daemonSets) {
    amend(daemonSet, (manifest) => {
      const pod = constrain((valueAt(manifest, podPath) ?? {}) as PodSpec, constraints);
      return withAnnotations(withValueAt(manifest, podPath, pod), intent);
    });
  }
}
