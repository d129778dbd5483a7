import { valueAt } from '../model/collections';
import { describe, type KubeObject } from '../model/object';
import { hasSyncOption, hookOf, isAppliedServerSide, isSkipped } from '../model/sync-options';
import { templatePathOf } from '../model/workload';
import type { Category, Change } from './change';
import { isOnlySpelling } from './defaults';
import { describeField } from './describe-field';
import { diffFields, type FieldChange, isEqual } from './diff';
import { isImmutable } from './immutable';
import { withSecretsHidden } from './secrets';
import { strategyRefusal } from './strategy';
import { type SyncSettings, syncSettingsOf } from './sync-settings';

const ROLLING_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];

/** Argo CD deletes such an object and creates it again, so nothing in it is immutable. */
function isRecreated(object: KubeObject): boolean {
  return hookOf(object) !== undefined || hasSyncOption(object, 'Force=true');
}

function restarts({ fields }: FieldChange, object: KubeObject): boolean {
  if (object.kind === 'Pod') return fields.at(-1) === 'image';
  return (
    ROLLING_KINDS.includes(object.kind) &&
    fields[0] === 'spec' &&
    fields[1] === 'template' &&
    valueAt(object, ['spec', 'updateStrategy', 'type']) !== 'OnDelete' &&
    valueAt(object, ['spec', 'paused']) !== true &&
    valueAt(object, ['spec', 'replicas']) !== 0
  );
}

function categoryOf(change: FieldChange, before: KubeObject, after: KubeObject): Category {
  if (isOnlySpelling(change, after)) return 'update';
  if (!isImmutable(change, before, after)) return restarts(change, after) ? 'restart' : 'update';
  if (!isRecreated(after)) return 'immutable';
  return templatePathOf(after) ? 'restart' : 'delete';
}

/** The server folds a Secret's `stringData` into its `data`, and ignores `status`. */
function asStored({ status: _, stringData, ...object }: KubeObject): KubeObject {
  if (object.kind !== 'Secret' || !stringData) return { ...object, stringData };
  const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(String(text)).toString('base64')]);
  return { ...object, data: { ...(object.data as object), ...Object.fromEntries(encoded) } };
}

/** What applying `after` over `before` does, a field at a time. */
export function changesTo(
  before: KubeObject,
  after: KubeObject,
  { serverSideApply, ignores }: SyncSettings = syncSettingsOf(undefined),
): Change[] {
  if (isEqual(before, after)) return [];
  return diffFields(withSecretsHidden(asStored(before)), withSecretsHidden(asStored(after))).map((change) => {
    const object = describe(after);
    if (isSkipped(after))
      return { category: 'update', object, summary: `${describeField(change)} (Argo CD skips it: apply it by hand)` };
    if (ignores(after, change.fields))
      return {
        category: 'update',
        object,
        summary: `${describeField(change)} (not applied: it is in ignoreDifferences)`,
      };
    const refusal = !isRecreated(after) && strategyRefusal(change, before, isAppliedServerSide(after, serverSideApply));
    if (refusal) return { category: 'immutable', object, summary: `${describeField(change)} (${refusal})` };
    const category = categoryOf(change, before, after);
    return {
      category,
      object,
      summary: `${category === 'delete' ? 'deleted and created again, for ' : ''}${describeField(change)}`,
    };
  });
}
