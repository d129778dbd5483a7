import { valueAt } from '../model/collections';
import { groupOf, type KubeObject, nameOf, specOf } from '../model/object';

interface Ignored {
  readonly group?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
  readonly jsonPointers?: readonly string[];
}

interface ApplicationSpec {
  readonly syncPolicy: {
    readonly automated?: { readonly enabled?: boolean; readonly prune?: boolean };
    readonly syncOptions?: readonly string[];
  };
  readonly ignoreDifferences: readonly Ignored[];
}

/** What an Application does with a change. */
export interface SyncSettings {
  readonly isAutomated: boolean;
  /** A sync by hand may prune. */
  readonly prunes: boolean;
  readonly serverSideApply: boolean;
  /** It has the finalizer, so its objects are deleted with it. */
  readonly cascades: boolean;
  readonly revision?: string;
  /** Whether a sync leaves this field of an existing object alone. */
  ignores(object: KubeObject, fields: readonly string[]): boolean;
}

/** Anyone's YAML has no Application, and is taken to be applied and pruned at once. */
const AT_ONCE: Partial<ApplicationSpec> = { syncPolicy: { automated: { prune: true } } };

function covers(
  { group = '', kind, name, namespace, jsonPointers = [] }: Ignored,
  object: KubeObject,
  fields: readonly string[],
): boolean {
  const path = `/${fields.map((field) => field.replaceAll('~', '~0').replaceAll('/', '~1')).join('/')}/`;
  return (
    [groupOf(object), '*'].includes(group) &&
    [object.kind, '*'].includes(kind ?? '') &&
    (!name || name === nameOf(object)) &&
    (!namespace || namespace === object.metadata?.namespace) &&
    jsonPointers.some((pointer) => path.startsWith(`${pointer}/`))
  );
}

export function syncSettingsOf(application: KubeObject | undefined): SyncSettings {
  const { syncPolicy, ignoreDifferences = [] } = application ? specOf<ApplicationSpec>(application) : AT_ONCE;
  const { automated, syncOptions = [] } = syncPolicy ?? {};
  const isAutomated = automated !== undefined && automated.enabled !== false;
  const ignored = syncOptions.includes('RespectIgnoreDifferences=true') ? ignoreDifferences : [];
  return {
    isAutomated,
    prunes: (!isAutomated || automated.prune === true) && !syncOptions.includes('Prune=false'),
    serverSideApply: syncOptions.includes('ServerSideApply=true'),
    cascades:
      application?.metadata?.finalizers?.some((each) => each.startsWith('resources-finalizer.argocd.argoproj.io')) ??
      false,
    revision: valueAt(application, ['spec', 'source', 'targetRevision'])?.toString(),
    ignores: (object, fields) => ignored.some((each) => covers(each, object, fields)),
  };
}
