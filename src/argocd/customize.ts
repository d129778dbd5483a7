import { isRecord, valueAt, withoutUndefined } from '../model/collections';
import { FleetError, messageOf } from '../model/error';
import { describe, type KubeObject } from '../model/object';
import { quote } from '../model/text';
import type { ApplicationSettings, Customizer } from './settings';

/** Checks, plans and promotions find an Application, its files and its cluster by these. Each has a setting of its own. */
const FIXED_FIELDS = [
  'apiVersion',
  'kind',
  'metadata.name',
  'metadata.namespace',
  'spec.source.repoURL',
  'spec.source.path',
  'spec.sources',
  'spec.destination.server',
  'spec.destination.name',
  'spec.destination.namespace',
  'spec.destinations.0.server',
];

function applyOne(object: KubeObject, customize: Customizer, owner: Parameters<Customizer>[1]): KubeObject {
  const copy = structuredClone(object);
  const returned = customize(copy, owner);
  if (returned instanceof Promise) throw new FleetError('it is an async function. Make it synchronous.');
  // An assignment in an arrow function returns its value, so only a whole object replaces the copy.
  const result = withoutUndefined(isRecord(returned) && 'apiVersion' in returned ? (returned as KubeObject) : copy);
  for (const field of FIXED_FIELDS) {
    const [before, after] = [object, result].map((each) => valueAt(each, field.split('.')));
    if (before !== after)
      throw new FleetError(
        `it changes ${field} from ${quote(before)} to ${quote(after)}, which only the fleet's settings may do.`,
      );
  }
  return result;
}

/** Runs the `customize` of each level, outermost first. */
export function customized(
  object: KubeObject,
  levels: readonly (ApplicationSettings | undefined)[],
  owner: Parameters<Customizer>[1],
): KubeObject {
  try {
    return levels.reduce(
      (current, level) => (level?.customize ? applyOne(current, level.customize, owner) : current),
      object,
    );
  } catch (error) {
    throw new FleetError(`argocd.customize failed on ${describe(object)}: ${messageOf(error)}`, { cause: error });
  }
}
