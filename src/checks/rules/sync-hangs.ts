import { CLAIM } from '../../model/claims';
import { groupBy, remember, valueAt } from '../../model/collections';
import { SYNC_WAVE } from '../../model/keys';
import type { PersistentVolumeClaimSpec } from '../../model/kubernetes.generated';
import { describe, groupKindOf, type KubeObject, nameOf, namespaceOf, specOf } from '../../model/object';
import type { ObjectIndex } from '../../model/object-index';
import { hookOf } from '../../model/sync-options';
import { compareSteps, describeStep, hasOrdinaryStep, type SyncStep, syncStepOf } from '../../model/sync-order';
import type { Workload } from '../../model/workload';
import { isDefaultClass } from '../../placement/claims';
import { STORAGE_CLASS } from '../../references/of-objects';
import type { Reference } from '../../references/reference';
import { appliedWorkloadsOf, referencesOf, targetsOf } from '../derived';
import { withoutRepeats } from '../group';
import type { BuiltInRule, ClusterContext, Violation } from '../rule';

/** Waves order objects only within one Application, which is a component, or all of anyone's YAML. */
class Order {
  private members?: ReadonlyMap<string, readonly KubeObject[]>;
  private readonly lastObjects = new Map<string, KubeObject>();

  constructor(private readonly context: ClusterContext) {}

  /** Whether `other` is of the same Application as `object`, and comes later. */
  isAfter(object: KubeObject, other: KubeObject): boolean {
    const [own, step] = [syncStepOf(object), syncStepOf(other)];
    if (!own || !step || compareSteps(step, own) <= 0) return false;
    return this.context.index.isSent(other) && this.applicationOf(object) === this.applicationOf(other);
  }

  /** Argo CD does not wait for the last step. */
  hasLaterStep(object: KubeObject): boolean {
    const application = this.applicationOf(object);
    this.members ??= groupBy(this.context.objects, (each) => this.applicationOf(each));
    const last = remember(this.lastObjects, application, () =>
      (this.members?.get(application) ?? []).reduce(
        (latest, each) => (this.isAfter(latest, each) ? each : latest),
        object,
      ),
    );
    return this.isAfter(object, last);
  }

  private applicationOf(object: KubeObject): string {
    const { environment, component } = this.context.originOf(object) ?? {};
    return `${environment}/${component}`;
  }
}

const stepNameOf = (object: KubeObject): string => describeStep(syncStepOf(object) as SyncStep);

/** Whether Argo CD holds the next step until its pods are ready, or have ended. */
function waitsForPods(context: ClusterContext, workload: Workload): boolean {
  const { kind, object } = workload;
  const updatesOnDelete = kind === 'DaemonSet' && valueAt(object, ['spec', 'updateStrategy', 'type']) === 'OnDelete';
  return kind !== 'CronJob' && !updatesOnDelete && context.placement.wantedBy(workload) > 0;
}

function neededLater(reference: Reference, sources: readonly KubeObject[], order: Order): Violation | undefined {
  const { from: object, field, slack } = reference;
  const [source] = sources;
  if (!source || slack === 'optional' || !sources.every((each) => order.isAfter(object, each))) return undefined;
  const { phase, wave } = syncStepOf(object) as SyncStep;
  const isOtherPhase = syncStepOf(source)?.phase !== phase;
  return {
    severity: slack ? 'warning' : 'error',
    object,
    field,
    message: `The first sync never ends: Argo CD waits for this in ${stepNameOf(object)}, and it needs ${describe(source)}, which comes only in ${stepNameOf(source)}.`,
    remedy: isOtherPhase
      ? `Make ${describe(source)} ${phase === 'Sync' ? 'an ordinary object' : `a ${phase} hook`} of wave ${wave} or earlier${hookOf(object) && phase === 'PreSync' ? ', or make this a Sync hook' : ''}.`
      : `Give ${describe(source)} the annotation ${SYNC_WAVE}: "${wave}", or move this to a later wave.`,
  };
}

function hasVolume(claim: KubeObject, index: ObjectIndex, order: Order): boolean {
  const classOf = (object: KubeObject): unknown => valueAt(object, ['spec', 'storageClassName']);
  return index
    .all('/PersistentVolume')
    .some((volume) => classOf(volume) === classOf(claim) && !order.isAfter(claim, volume));
}

/** Undefined if the input does not tell. */
function bindsOnFirstUse(claim: KubeObject, index: ObjectIndex): boolean | undefined {
  const { storageClassName, volumeName } = specOf<PersistentVolumeClaimSpec>(claim);
  if (volumeName || storageClassName === '' || index.named(CLAIM, nameOf(claim), namespaceOf(claim)).length > 1)
    return false;
  const classes = storageClassName
    ? index.named(STORAGE_CLASS, storageClassName).slice(0, 1)
    : index.ofKind(STORAGE_CLASS).filter(isDefaultClass);
  const modes = new Set(classes.map(({ volumeBindingMode }) => volumeBindingMode === 'WaitForFirstConsumer'));
  return modes.size === 1 ? modes.has(true) : undefined;
}

function* unboundClaims(context: ClusterContext, order: Order): Iterable<Violation> {
  const { index } = context;
  const keyOf = (namespace: unknown, name: unknown): string => `${namespace}/${name}`;
  const uses = groupBy(
    referencesOf(context).filter(({ groupKind, from }) => groupKind === CLAIM && from.kind !== 'CronJob'),
    ({ namespace, name }) => keyOf(namespace, name),
  );
  // A volume that is reserved for a claim binds it at once.
  const reserved = new Set(
    index.ofKind('/PersistentVolume').map((volume) => {
      const claim = valueAt(volume, ['spec', 'claimRef']);
      return keyOf(valueAt(claim, ['namespace']), valueAt(claim, ['name']));
    }),
  );
  for (const object of index.ofKind(CLAIM).filter(index.isSent)) {
    const key = keyOf(namespaceOf(object), nameOf(object));
    const users = (uses.get(key) ?? []).map(({ from }) => from);
    const waits = bindsOnFirstUse(object, index);
    if (waits === false || reserved.has(key) || !users.every((user) => order.isAfter(object, user))) continue;
    const [first] = users.sort((left, right) =>
      compareSteps(syncStepOf(left) as SyncStep, syncStepOf(right) as SyncStep),
    );
    const awaited = `Argo CD waits in ${stepNameOf(object)} for this claim, which binds only when a pod uses it`;
    if (first) {
      yield {
        severity: waits ? 'error' : 'unknown',
        object,
        message: `${waits ? 'The' : 'If its StorageClass, which is not in the input, is WaitForFirstConsumer, the'} first sync never ends: ${awaited}, and ${describe(first)} comes only in ${stepNameOf(first)}.`,
        remedy: `Put the claim in ${stepNameOf(first)} too.`,
      };
    } else if (waits && order.hasLaterStep(object)) {
      yield {
        severity: 'warning',
        object,
        message: `The first sync can hang: ${awaited}, and no pod that the sync starts does.`,
        remedy: 'Put the claim in the last wave.',
      };
    }
  }
}

export const syncHangs: BuiltInRule = {
  id: 'sync-hangs',
  remedy: 'Apply what is needed no later than what needs it.',
  *check(context) {
    if (context.objects.every(hasOrdinaryStep)) return;
    const [index, order] = [context.index, new Order(context)];
    const tooEarly = referencesOf(context)
      .map((reference) => neededLater(reference, targetsOf(context).sourcesOf(reference), order))
      .filter((violation) => violation !== undefined);
    if (tooEarly.length > 0) {
      const workloads = new Map(appliedWorkloadsOf(context).map((workload) => [workload.object, workload]));
      const isAwaited = (object: KubeObject): boolean => {
        const workload = workloads.get(object);
        if (workload) return waitsForPods(context, workload);
        // These too are not healthy until what they name exists. A claim can do without its class if it has a volume.
        return (
          object.kind === 'HorizontalPodAutoscaler' ||
          (groupKindOf(object) === CLAIM && !hasVolume(object, index, order))
        );
      };
      yield* withoutRepeats(tooEarly.filter(({ object }) => object && isAwaited(object)));
    }
    if (index.has(CLAIM)) yield* unboundClaims(context, order);
  },
};
