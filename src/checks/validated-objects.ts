import { type ClusterFacts, poolsOf } from '../model/cluster';
import type { KubeObject } from '../model/object';
import { Placement } from '../placement/placement';
import { type SchemaProblem, schemaProblemsOf } from './schema/built-in';

/** One cluster's objects, and what else is known about it. */
export interface ClusterObjects {
  readonly objects: readonly KubeObject[];
  readonly evidence?: readonly KubeObject[];
  readonly cluster?: ClusterFacts;
}

/** Sets aside the objects whose shape is wrong, so that nothing after it has to guard against them. */
export class ValidatedObjects {
  readonly schemaProblems = new Map<KubeObject, readonly SchemaProblem[]>();
  readonly wellFormed: readonly KubeObject[];
  readonly malformed: KubeObject[] = [];
  readonly placement: Placement;

  constructor(readonly input: ClusterObjects) {
    const { objects, evidence, cluster } = input;
    this.wellFormed = objects.filter((object) => {
      const problems = schemaProblemsOf(object);
      if (problems.length > 0) this.schemaProblems.set(object, problems);
      const isWellFormed = problems.every(({ unknownField }) => unknownField);
      if (!isWellFormed) this.malformed.push(object);
      return isWellFormed;
    });
    this.placement = new Placement(this.wellFormed, evidence, cluster && poolsOf(cluster));
  }
}
