import { valueAt } from '../model/collections';
import { annotationOf, describe, type KubeObject } from '../model/object';
import { hasSyncOption } from '../model/sync-options';
import { templatePathOf } from '../model/workload';
import type { Category, Change } from './change';
import { isOnlySpelling } from './defaults';
import { describeField } from './describe-field';
import { diffFields, type FieldChange, isEqual } from './diff';
import { isImmutable } from './immutable';
import { withSecretsHidden } from './secrets';

const ROLLING_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];

/** Argo CD deletes such an object and creates it again, so nothing in it is immutable. */
function isRecreated(object: KubeObject): boolean {
  const isHook = ['argocd.argoproj.io/hook', 'helm.sh/hook'].some((key) => annotationOf(object, key) !== undefined);
  return isHook || hasSyncOption(object, 'Force=true');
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
export function changesTo(before: KubeObject, after: KubeObject): Change[] {
  if (isEqual(before, after)) return [];
  return diffFields(withSecretsHidden(asStored(before)), withSecretsHidden(asStored(after))).map((change) => {
    const category = categoryOf(change, before, after);
    return {
      category,
      object: describe(after),
      summary: `${category === 'delete' ? 'deleted and created again, for ' : ''}${describeField(change)}`,
    };
  });
}
