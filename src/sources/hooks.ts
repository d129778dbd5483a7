import { HELM_HOOK, HOOK } from '../model/keys';
import { annotationOf, describe, type KubeObject, withAnnotations } from '../model/object';
import { optionsIn } from '../model/sync-options';
import { listSome } from '../model/text';

/** Argo CD runs these when an Application is deleted, which here happens whenever a component is renamed. */
const ON_DELETE = /^(?:pre-delete|post-delete|PreDelete|PostDelete)$/;
const NEVER_RUN = /^(?:test|test-success|test-failure|pre-rollback|post-rollback)$/;

function withoutPhases(object: KubeObject, annotation: string): KubeObject | undefined {
  const phases = optionsIn(object, annotation);
  const kept = phases.filter((phase) => !ON_DELETE.test(phase) && !NEVER_RUN.test(phase));
  if (kept.length === phases.length) return object;
  if (kept.length > 0) return withAnnotations(object, { [annotation]: kept.join() });
  // Argo CD's own annotation outranks Helm's.
  if (annotation === HOOK || annotationOf(object, HOOK) === undefined) return undefined;
  const { [annotation]: _, ...annotations } = object.metadata?.annotations ?? {};
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/**
 * Drops test hooks and uninstall hooks. A hook that also runs at install keeps that part.
 * In the user's own constructs, a delete hook in Argo CD's words is meant, and stays.
 */
export function withSafeHooks(
  all: readonly KubeObject[],
  origin: 'imported' | 'own',
): { objects: KubeObject[]; notes: string[] } {
  const objects: KubeObject[] = [];
  const dropped: string[] = [];
  for (const object of all) {
    const partly = withoutPhases(object, HELM_HOOK);
    const safe = partly && origin === 'imported' ? withoutPhases(partly, HOOK) : partly;
    if (safe) objects.push(safe);
    else if ([HELM_HOOK, HOOK].some((key) => optionsIn(object, key).some((phase) => ON_DELETE.test(phase))))
      dropped.push(describe(object));
  }
  const note = `uninstall hooks are left out, since Argo CD would run them on a rename: ${listSome(dropped)}.`;
  return { objects, notes: dropped.length > 0 ? [note] : [] };
}
