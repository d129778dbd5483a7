import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { remember } from '../model/collections';
import { FleetError } from '../model/error';
import { SYNC_WAVE } from '../model/keys';
import { quote } from '../model/text';

export function apiObjectsAmong(constructs: readonly IConstruct[]): ApiObject[] {
  return constructs.filter((construct) => ApiObject.isApiObject(construct));
}

/**
 * Puts each object in a later wave than everything that it, or a construct around it, depends on.
 * Only objects that depend on something are in the result.
 */
export function wavesOf(
  constructs: readonly IConstruct[],
  ownWaveOf: (object: ApiObject) => string | undefined,
): Map<ApiObject, number> {
  const prerequisites = new Map<ApiObject, ApiObject[]>();
  for (const { node } of constructs) {
    for (const target of node.dependencies) {
      if (target.node.root !== node.root) {
        throw new FleetError(
          `${node.path} depends on ${target.node.path} in another component. Sync waves order objects within one Application: put both in one component.`,
        );
      }
      const targets = apiObjectsAmong(target.node.findAll());
      for (const source of apiObjectsAmong(node.findAll())) {
        if (!targets.includes(source)) remember(prerequisites, source, () => []).push(...targets);
      }
    }
  }

  const waves = new Map<ApiObject, number>();
  const visiting = new Set<ApiObject>();
  function waveOf(object: ApiObject): number {
    const own = ownWaveOf(object);
    const before = prerequisites.get(object);
    if (!before?.length) return Number(own ?? 0);
    return remember(waves, object, () => {
      if (visiting.has(object)) {
        throw new FleetError(
          `These depend on each other in a circle: ${[...visiting, object].map(({ node }) => node.path).join(' -> ')}. Remove one addDependency.`,
        );
      }
      visiting.add(object);
      const earliest = before.reduce((latest, other) => Math.max(latest, waveOf(other)), -Infinity) + 1;
      visiting.delete(object);
      if (Number(own) < earliest) {
        throw new FleetError(
          `${object.node.path} has ${SYNC_WAVE} ${quote(own)}, but its dependencies need ${earliest} or later. Remove the annotation.`,
        );
      }
      return Number(own ?? earliest);
    });
  }
  for (const object of prerequisites.keys()) waveOf(object);
  return waves;
}
