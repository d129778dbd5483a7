import { valueAt } from '../model/collections';
import { describe, type KubeObject } from '../model/object';
import { isCrd } from '../model/scope';
import { hasSyncOption, hookOf, isAppliedServerSide, isSkipped } from '../model/sync-options';
import { templatePathOf } from '../model/workload';
import type { Category, Change } from './change';
import { crdChanges } from './crd';
import { describeField } from './describe-field';
import { diffFields, type FieldChange } from './diff';
import { isEqual } from './equal';
import { isImmutable } from './immutable';
import { importanceOf } from './importance';
import { withoutServerMetadata } from './live';
import { type Definitions, isNoChange } from './no-change';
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

function effectOf(
  change: FieldChange,
  before: KubeObject,
  after: KubeObject,
  { serverSideApply, ignores }: SyncSettings,
): Pick<Change, 'category' | 'summary'> {
  const text = describeField(change);
  if (isSkipped(after)) return { category: 'update', summary: `${text} (Argo CD skips it: apply it by hand)` };
  if (ignores(after, change.fields))
    return { category: 'update', summary: `${text} (not applied: it is in ignoreDifferences)` };
  const refusal = !isRecreated(after) && strategyRefusal(change, before, isAppliedServerSide(after, serverSideApply));
  if (refusal) return { category: 'immutable', summary: `${text} (${refusal})` };
  const category = categoryOf(change, before, after);
  return { category, summary: category === 'delete' ? `deleted and created again, for ${text}` : text };
}

/** What applying `after` over `before` does, a field at a time. */
export function changesTo(
  before: KubeObject,
  after: KubeObject,
  sync = syncSettingsOf(undefined),
  crds: Definitions = [],
): Change[] {
  if (isEqual(before, after)) return [];
  const [earlier, later] = [before, after].map((each) => withSecretsHidden(asStored(withoutServerMetadata(each))));
  const object = describe(after);
  const changes = diffFields(earlier, later, (change) => isNoChange(change, before, after, crds)).map(
    (change): Change => ({
      ...effectOf(change, before, after, sync),
      object,
      field: change.fields.join('.'),
      item: change.item,
      importance: importanceOf(change, after),
    }),
  );
  if (!isCrd(after) || changes.length === 0) return changes;
  const hasSchemaChanged = changes.some(({ importance }) => importance === 'detail');
  return [...crdChanges(before, after, hasSchemaChanged), ...changes];
}
