import { isPlatformNamespace } from '../model/names';
import { groupKindOf, isKind, type KubeObject, nameOf } from '../model/object';
import type { RenderedComponents } from '../release/build';
import type { Grant } from './project';

/** What an imported component asks of its Application and its project, beyond what its objects show. */
export interface ImportSettings {
  readonly namespace?: string;
  readonly createsNamespace: boolean;
  readonly grants: readonly Grant[];
}

/** By component. `objects` are those of the whole environment. */
export function importSettingsOf(
  { built, scopes }: RenderedComponents,
  objects: readonly KubeObject[],
): Map<string, ImportSettings> {
  const settings = new Map<string, ImportSettings>();
  for (const { component, objects: own } of built) {
    if (typeof component.source === 'function') continue;
    const { namespace, createNamespace } = component.source;
    const isRendered = objects.some((object) => isKind(object, '', 'Namespace') && nameOf(object) === namespace);
    const createsNamespace =
      namespace !== undefined && own.length > 0 && (createNamespace ?? !(isRendered || isPlatformNamespace(namespace)));
    // It was given a namespace in case it needs one, so that says nothing of its scope.
    const undescribed = own.filter((object) => scopes.isNamespaced(object) === undefined);
    const grants = [
      ...(namespace === undefined ? [] : [`namespace:${namespace}`]),
      ...(createsNamespace ? ['cluster-kind:/Namespace'] : []),
      ...undescribed.map((object) => `cluster-kind:${groupKindOf(object)}`),
    ];
    settings.set(component.name, { namespace, createsNamespace, grants });
  }
  return settings;
}
