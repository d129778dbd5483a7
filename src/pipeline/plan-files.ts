import { runRules } from '../checks/run';
import { ValidatedObjects } from '../checks/validated-objects';
import type { ManifestFile } from '../files/manifest-file';
import { groupBy } from '../model/collections';
import type { KubeObject } from '../model/object';
import { isNode } from '../placement/nodes';
import type { Plan } from '../plan/change';
import { compareSides, type Side } from '../plan/compare';
import { mergeChanges } from '../plan/merge';
import { ownerOfFile } from './inspect-files';

export function sideOf(components: Side['components'], evidence: readonly KubeObject[]): Side {
  const subject = new ValidatedObjects({ objects: [...components.values()].flat(), evidence });
  // Nodes describe the cluster, and are not applied to it.
  const applied = new Map(
    Array.from(components, ([name, objects]) => [name, objects.filter((object) => !isNode(object))]),
  );
  return { components: applied, placement: subject.placement, findings: runRules(subject) };
}

/** Compares two sets of anyone's files. Two copies of dist are compared an environment at a time. */
export function planFiles(
  before: readonly ManifestFile[],
  after: readonly ManifestFile[],
  evidence: readonly KubeObject[],
): Plan {
  const isDist = [...before, ...after].every((file) => ownerOfFile(file));
  const environmentsIn = (files: readonly ManifestFile[]) =>
    groupBy(files, (file) => (isDist ? ownerOfFile(file)?.environment : undefined));
  const [earlier, later] = [environmentsIn(before), environmentsIn(after)];
  const side = (files: readonly ManifestFile[] = []): Side => {
    const components = groupBy(files, (file) => (isDist && ownerOfFile(file)?.component) || '');
    return sideOf(
      new Map(Array.from(components, ([name, own]) => [name, own.flatMap(({ objects }) => objects)])),
      evidence,
    );
  };
  const names = new Set([...earlier.keys(), ...later.keys()]);
  return mergeChanges(
    Array.from(names, (environment) => ({
      environment,
      changes: compareSides(side(earlier.get(environment)), side(later.get(environment))),
    })),
  );
}
