/// <reference path="./program.d.ts" />
import { Construct } from 'constructs';
import program from '#reclaimer-program';
import { type ClusterFacts, inspectCluster, isAtLeast } from '../../src/model/cluster';
import { contentHash } from '../../src/model/hash';
import { APP_NAME, INTENT, NOTE_METADATA } from '../../src/model/keys';
import type { PodSpec } from '../../src/model/kubernetes.generated';
import { isPlatformNamespace } from '../../src/model/names';
import type { Labels } from '../../src/model/object';
import { COMPONENT_LABEL, DEFAULT_SETTINGS, SENTINEL, type Settings } from '../../src/reclaimer/settings';
import { ExactPoolDaemonSet, type ExactPoolDaemonSetProps } from '../exact-pool/daemon-set';
import { allowEmpty } from '../support/empty';
import { addConfigMap, addManifest, addNamespace, CONFIG_HASH, type NamespaceProps } from '../support/manifest';
import { addPriorityQuota } from '../support/priority-quota';
import { checkProps, inspectCount, inspectIdentity } from '../support/props';
import { addServiceAccount, allow } from '../support/rbac';
import { alerts, podMonitor } from './monitoring';
import { agentPod, PROGRAM_FILE, sentinelPod } from './pods';
import { deletionPolicy } from './policy';

export interface CpuReclaimerProps extends NamespaceProps, Partial<Settings> {
  readonly cluster: ClusterFacts;
  /** The pools whose kubelets run the static CPU manager. */
  readonly pools: readonly string[];
  /**
   * It must hold nothing else, because the agent may delete pods in it.
   * @default 'cpu-reclaimer'
   */
  readonly namespace?: string;
  /** @default - the stock Node 22 and pause images */
  readonly images?: { readonly agent?: string; readonly sentinel?: string };
  /** Renders the agent on a cluster of 1.32 or later, some of whose kubelets are older. */
  readonly olderKubeletsRemain?: boolean;
  /** For the Prometheus operator. `labels` go on both objects. */
  readonly monitoring?: { readonly podMonitor?: boolean; readonly alerts?: boolean; readonly labels?: Labels };
}

/** Rendered names stay as they were first released. A new program restarts the agent through its pod annotation. */
const PROGRAM_SUFFIX = '2f653e6eb4';

/** An agent that gives back the exclusive CPUs which kubelets 1.22 to 1.31 leak (OCPBUGS-46428). */
export class CpuReclaimer extends Construct {
  constructor(scope: Construct, id: string, props: CpuReclaimerProps) {
    super(scope, id);
    const { cluster, pools, images, monitoring, name = 'cpu-reclaimer', namespace = 'cpu-reclaimer' } = props;
    const {
      dryRun = DEFAULT_SETTINGS.dryRun,
      holdOffSeconds = DEFAULT_SETTINGS.holdOffSeconds,
      unseenGraceSeconds = DEFAULT_SETTINGS.unseenGraceSeconds,
    } = props;
    const account = { name, namespace };
    checkProps(this, (report) => {
      inspectCluster(cluster, report);
      inspectIdentity(account, report);
      inspectCount(holdOffSeconds, 10, 'holdOffSeconds', report);
      inspectCount(unseenGraceSeconds, 0, 'unseenGraceSeconds', report);
      if (!pools?.length) report(['pools'], 'must name at least one pool');
      if (isPlatformNamespace(namespace))
        report(['namespace'], `is "${namespace}", whose pods the agent could then delete: give it one of its own`);
    });
    if (isAtLeast(cluster, 32) && !props.olderKubeletsRemain) {
      this.node.addMetadata(
        NOTE_METADATA,
        `the CPU reclaimer renders nothing, because kubelets of ${cluster.kubernetesVersion} do not leak. Keep this component until Argo CD ` +
          'has pruned the agent, or set olderKubeletsRemain.',
      );
      allowEmpty(this);
      return;
    }

    addNamespace(this, namespace, 'restricted', props);
    addPriorityQuota(this, account, 'system-node-critical', cluster);
    addServiceAccount(this, account, {
      clusterWide: [allow(['list', 'watch'], '', ['pods']), allow(['get'], '', ['nodes'])],
      inNamespace: dryRun ? [] : [allow(['delete'], '', ['pods'])],
    });
    if (isAtLeast(cluster, 30)) for (const manifest of deletionPolicy(account)) addManifest(this, manifest);
    const configMap = `${name}-${PROGRAM_SUFFIX}`;
    addConfigMap(this, namespace, configMap, { [PROGRAM_FILE]: program });

    const labelsOf = (component: string): Labels => ({ [APP_NAME]: name, [COMPONENT_LABEL]: component });
    const addDaemonSet = (
      component: string,
      pod: PodSpec,
      more?: Pick<ExactPoolDaemonSetProps, 'annotations' | 'podAnnotations'>,
    ): unknown =>
      new ExactPoolDaemonSet(this, component, {
        cluster,
        pool: pools,
        name: `${name}-${component}`,
        namespace,
        selectorLabels: labelsOf(component),
        ...more,
        pod,
      });
    const settings = { name, dryRun, holdOffSeconds, unseenGraceSeconds };
    addDaemonSet('agent', agentPod(settings, images?.agent ?? 'docker.io/library/node:22-alpine', configMap), {
      annotations: { [INTENT.cpuReclaimer]: dryRun ? 'dry-run' : 'active' },
      podAnnotations: { [CONFIG_HASH]: contentHash(program) },
    });
    addDaemonSet(SENTINEL, sentinelPod(images?.sentinel ?? 'registry.k8s.io/pause:3.10'));
    if (monitoring?.podMonitor) addManifest(this, podMonitor(account, labelsOf('agent'), monitoring.labels));
    if (monitoring?.alerts) addManifest(this, alerts(account, monitoring.labels));
  }
}
