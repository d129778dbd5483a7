import { oncePerFrozen } from '../model/frozen';
import type { KubeObject } from '../model/object';
import { type SchemaProblem, schemaProblemsOf } from './schema/built-in';

const problemsOf = oncePerFrozen(schemaProblemsOf);

/** Sets aside the objects whose shape is wrong, so that nothing after it has to guard against them. */
export class ValidatedObjects {
  readonly schemaProblems = new Map<KubeObject, readonly SchemaProblem[]>();
  readonly wellFormed: readonly KubeObject[];
  readonly malformed: KubeObject[] = [];

  constructor(objects: readonly KubeObject[]) {
    this.wellFormed = objects.filter((object) => {
      const problems = problemsOf(object);
      if (problems.length > 0) this.schemaProblems.set(object, problems);
      const isWellFormed = problems.every(({ unknownField }) => unknownField);
      if (!isWellFormed) this.malformed.push(object);
      return isWellFormed;
    });
  }
}
