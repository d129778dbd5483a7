import { valueAt } from './collections';
import { COMPARE_OPTIONS, HELM_HOOK, HOOK, SYNC_OPTIONS } from './keys';
import { annotationOf, groupKindOf, type KubeObject, withAnnotations } from './object';

/** Kinds whose deletion takes other objects, stored data or a whole cluster with it. */
const PRECIOUS_KINDS = new Set([
  '/Namespace',
  '/PersistentVolume',
  '/PersistentVolumeClaim',
  'apiextensions.k8s.io/CustomResourceDefinition',
  'hypershift.openshift.io/HostedCluster',
  'hypershift.openshift.io/NodePool',
  'project.openshift.io/Project',
  'snapshot.storage.k8s.io/VolumeSnapshot',
  'snapshot.storage.k8s.io/VolumeSnapshotContent',
]);

export function optionsIn(object: KubeObject, annotation: string): string[] {
  return (
    annotationOf(object, annotation)
      ?.split(',')
      .map((option) => option.trim()) ?? []
  );
}

export function hasSyncOption(object: KubeObject, option: string): boolean {
  return optionsIn(object, SYNC_OPTIONS).includes(option);
}

/** The phases in which Argo CD runs the object as a hook, in its words or in Helm's. */
export function hookOf(object: KubeObject): string | undefined {
  const phases = annotationOf(object, HOOK) ?? annotationOf(object, HELM_HOOK);
  // To Argo CD, Helm 2's `crd-install` is an ordinary object.
  return phases === 'Skip' || phases === 'crd-install' ? undefined : phases;
}

/** Argo CD neither applies nor prunes it. */
export function isSkipped(object: KubeObject): boolean {
  return annotationOf(object, HOOK) === 'Skip';
}

/** Whether it is applied server-side, in an Application whose own setting is `byDefault`. */
export function isAppliedServerSide(object: KubeObject, byDefault = false): boolean {
  return (
    hasSyncOption(object, 'ServerSideApply=true') || (byDefault && !hasSyncOption(object, 'ServerSideApply=false'))
  );
}

/** Adds each option of which the object has no setting of its own. */
export function withOptions(object: KubeObject, annotation: string, options: readonly string[]): KubeObject {
  const own = optionsIn(object, annotation);
  const nameIn = (option: string): string | undefined => option.split('=')[0];
  const added = options.filter((option) => !own.some((other) => nameIn(other) === nameIn(option)));
  return withAnnotations(object, { [annotation]: [...own, ...added].join(',') });
}

export function holdsData(object: KubeObject): boolean {
  return (
    PRECIOUS_KINDS.has(groupKindOf(object)) ||
    valueAt(object, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted']) === 'Delete'
  );
}

/** Argo CD then neither prunes the object nor deletes it with its Application. */
export function keepFromDeletion(object: KubeObject): KubeObject {
  const kept = withOptions(object, SYNC_OPTIONS, ['Prune=false', 'Delete=false']);
  // Without this, a kept object would leave its Application OutOfSync for good.
  return hasSyncOption(kept, 'Prune=false') ? withOptions(kept, COMPARE_OPTIONS, ['IgnoreExtraneous']) : kept;
}
